#include "wordkiln/train/resume.h"

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/formats/model_file.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/model/language_model.h"
#include "wordkiln/options/config.h"

namespace wordkiln {
namespace {

bool same_entries(const Vocabulary& first, const Vocabulary& second) {
  bool same = first.size() == second.size();
  for (size_t id = 0; same && id < first.size(); ++id) same = first[id] == second[id];
  return same;
}

bool same_tree(const Model& checkpoint, const Model& model) {
  if (!model.tensors.contains(kTreeTensor)) return true;
  const auto then = checkpoint.tensor(kTreeTensor).list<uint32_t>();
  const auto now = model.tensor(kTreeTensor).list<uint32_t>();
  return std::equal(then.begin(), then.end(), now.begin(), now.end());
}

std::vector<std::string> file_names(std::vector<std::string> paths) {
  for (std::string& path : paths) path.erase(0, path.rfind('/') + 1);
  return paths;
}

bool has_checkpoint(const Options& options) {
  return !options.output.empty() && file_exists(checkpoint_path(options));
}

// An option that is still to be chosen from the data matches any value.
void require_same_options(const Options& saved, const Options& options) {
  std::string listed;
  for (const auto& [key, then, now] : differences(saved, options)) {
    if (now == "auto") continue;
    listed += fmt::format("{}{} was {} and is now {}", listed.empty() ? "" : ", ", key, quote(then),
                          quote(now));
  }
  if (listed.empty()) return;
  throw UsageError("{}: cannot resume with other options: {}; restore them, or drop $resume",
                   printable(checkpoint_path(options)), listed);
}

}  // namespace

std::string checkpoint_path(const Options& options) { return options.output + ".ckpt"; }

std::optional<Model> find_checkpoint(const Options& options) {
  if (!options.resume || !has_checkpoint(options)) return std::nullopt;
  const std::string path = checkpoint_path(options);
  Model checkpoint = load_wk(path);
  if (!has_state(checkpoint)) {
    throw Error("{}: this is a finished model, not a checkpoint; use $init to train it further",
                printable(path));
  }
  return checkpoint;
}

void check_before_reading(const Options& options, Progress& progress) {
  if (!has_checkpoint(options)) return;
  const std::string path = checkpoint_path(options);
  if (!options.resume) {
    progress.warn(
        message("starting afresh, and {} will be lost; to go on from it, stop now and add $resume",
                printable(path)));
  } else if (options.init.empty()) {  // or else `init` may still supply some options
    require_same_options(find_checkpoint(options).value().options, options);
  }
}

TrainerState take_state(Model& checkpoint, const Model& model, const Plan& plan,
                        uint64_t total_steps) {
  const Options& options = model.options;
  require_same_options(checkpoint.options, options);
  TrainerState state = detach_state(checkpoint);
  const auto require_same = [&](bool same, const char* what) {
    if (same) return;
    throw Error("{}: cannot resume: {} differs from the checkpoint's; restore it, or drop $resume",
                printable(checkpoint_path(options)), what);
  };
  require_same(checkpoint.facts[kInputHashFact] == model.facts.at(kInputHashFact) &&
                   state.total_steps == total_steps && state.chunks_done < plan.chunk_steps.size(),
               "the input data");
  require_same(same_entries(checkpoint.words, model.words), "the vocabulary");
  require_same(same_tree(checkpoint, model), "the tree");
  // The best epoch so far was judged on those files.
  require_same(
      plan.patience == 0 || file_names(checkpoint.options.valid) == file_names(options.valid),
      "`valid`");
  for (const Table& table : plan.tables) {
    require_same(checkpoint.tensor(table.name).shape ==
                     std::vector{table.weights.rows(), table.weights.cols()},
                 "the model's shape");
  }
  return state;
}

}  // namespace wordkiln
