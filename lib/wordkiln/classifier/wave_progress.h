#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>

#include "wordkiln/base/quiet_progress.h"

namespace wordkiln {

// Shows the runs of a wave of trials as one stage.
class WaveProgress final : public QuietProgress {
 public:
  WaveProgress(const Context& outer, std::atomic<uint64_t>& done, uint64_t total)
      : QuietProgress(outer), done_(done), total_(total) {}

  void update(const Status& status) override {
    if (status.done < seen_) return;
    const uint64_t done = done_ += status.done - std::exchange(seen_, status.done);
    outer().update({"trials",
                    std::min(static_cast<double>(done) / static_cast<double>(total_), 1.0), done,
                    "records"});
  }

 private:
  std::atomic<uint64_t>& done_;
  uint64_t total_;
  uint64_t seen_ = 0;
};

}  // namespace wordkiln
