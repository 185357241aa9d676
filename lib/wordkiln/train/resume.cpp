#include "wordkiln/train/resume.h"

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/formats/wk_file.h"
#include "wordkiln/io/paths.h"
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

std::string checkpoint_path(const Options& options) {
  return options.output.empty() ? "" : options.output + ".ckpt";
}

std::optional<Model> find_checkpoint(const Options& options) {
  return options.resume ? load_checkpoint(checkpoint_path(options)) : std::nullopt;
}

std::optional<Model> load_checkpoint(const std::string& path) {
  if (!file_exists(path)) return std::nullopt;
  Model checkpoint = load_wk(path);
  if (!has_state(checkpoint)) {
    throw Error("{}: this is a finished model, not a checkpoint; use $init to train it further",
                printable(path));
  }
  return checkpoint;
}

void check_before_reading(const Options& options, bool has_initial_model, const Context& context) {
  const std::string path = checkpoint_path(options);
  if (!file_exists(path)) return;
  if (!options.resume) {
    context.warn(
        message("starting afresh, and {} will be lost; to go on from it, stop now and add $resume",
                printable(path)));
  } else if (!has_initial_model) {  // or else `init` may still supply some options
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
  require_same(checkpoint.metadata[kInputHashKey] == model.metadata.at(kInputHashKey) &&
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
