#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/core.h>
#include "wordkiln/base/progress.h"

namespace wordkiln {

// The records of one input that `bad_records: skip` has left out.
class SkippedRecords {
 public:
  uint64_t count() const { return count_; }

  // `unit` is what `number` counts, such as "line".
  void add(std::string_view unit, uint64_t number, std::string_view problem) {
    if (count_++ == 0) first_ = fmt::format("{} {}: {}", unit, number, problem);
  }

  // Warns, unless it has already done so for all of them.
  void report(std::string_view input, Progress& progress) {
    if (count_ == reported_) return;
    progress.warn(fmt::format("{}: skipped {} bad record{}, the first on {}", input, count_,
                              count_ == 1 ? "" : "s", first_));
    reported_ = count_;
  }

 private:
  uint64_t count_ = 0;
  uint64_t reported_ = 0;
  std::string first_;
};

}  // namespace wordkiln
