#include "wordkiln/train/resume.h"

#include <unistd.h>

#include "wordkiln/base/error.h"
#include "wordkiln/formats/checkpoint.h"
#include "wordkiln/formats/model_file.h"
#include "wordkiln/options/config.h"

namespace wordkiln {

std::string checkpoint_path(const Options& options) { return options.output + ".ckpt"; }

std::optional<Model> find_checkpoint(const Options& options) {
  if (!options.resume || options.output.empty()) return std::nullopt;
  const std::string path = checkpoint_path(options);
  if (access(path.c_str(), F_OK) != 0) return std::nullopt;
  Model checkpoint = load_wk(path);
  if (!has_state(checkpoint)) {
    throw Error("{}: this is a finished model, not a checkpoint; use --init to train it further",
                printable(path));
  }
  return checkpoint;
}

void require_same_options(const Model& checkpoint, const Options& options) {
  std::string listed;
  for (const auto& [key, then, now] : differences(checkpoint.options, options)) {
    if (now == "auto") continue;
    listed += fmt::format("{}{} was {} and is now {}", listed.empty() ? "" : ", ", key, quote(then),
                          quote(now));
  }
  if (listed.empty()) return;
  throw UsageError("{}: cannot resume with other options: {}; restore them, or drop --resume",
                   printable(checkpoint_path(options)), listed);
}

}  // namespace wordkiln
