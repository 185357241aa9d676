#pragma once

#include <fstream>
#include <optional>
#include <string>
#include <string_view>

#include "wordkiln/base/context.h"
#include "wordkiln/filter/outputs.h"
#include "wordkiln/filter/steps.h"

namespace wordkiln {

// Changes when the file does. It is empty for a pipe.
std::string version_of(const std::string& path);

// What a run keeps beside its output folder: for each input, the verdicts of each read before the
// last, and then its tally. Each is marked with the `basis` that it was made from, and counts only
// if that is unchanged. Nothing is shared between inputs, so several jobs may fill one folder.
class RunState {
 public:
  // Every rank makes one. If there is no place for it, it is temporary.
  RunState(const std::string& output, const Steps& steps, const FilterOptions& options,
           const Context& context);
  RunState(const RunState&) = delete;
  ~RunState();

  bool existed() const { return existed_; }

  void forget(const FilterFile& file) const;
  // Throws UsageError if the file's output was made by other models, rules or options.
  void refuse_changes(const FilterFile& file) const;

  void save_tally(const FilterFile& file, std::string_view basis, std::string_view tally) const;
  std::optional<std::string> load_tally(const FilterFile& file, std::string_view basis) const;

  // Where the verdicts up to `step` go. They follow a `header`.
  std::string verdicts_path(const FilterFile& file, size_t step) const;
  std::string header(std::string_view basis) const;
  bool is_current(const std::string& path, std::string_view basis) const;

 private:
  std::string tally_path(const FilterFile& file) const;

  std::string folder_;  // empty if none is needed
  bool existed_ = false;
  bool is_temporary_ = false;
  std::string settings_;  // a digest
};

class VerdictReader {
 public:
  VerdictReader(const std::string& path, const Steps& steps);
  // False at the end.
  bool next(Verdict verdict);

 private:
  std::string path_;
  size_t steps_;
  std::ifstream file_;
};

}  // namespace wordkiln
