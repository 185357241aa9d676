#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace wordkiln {

// Remembers the last few dozen ids, whose rows are still in cache and need no prefetch.
class RecentIds {
 public:
  // Those of `ids` that are not recent, which they then become. Valid until the next call.
  std::span<const uint32_t> newcomers(std::span<const uint32_t> ids) {
    if (newcomers_.size() < ids.size()) newcomers_.resize(ids.size());
    size_t count = 0;
    for (const uint32_t id : ids) {  // without a branch, which could not be predicted
      uint32_t& seen = seen_[id % seen_.size()];
      newcomers_[count] = id;
      count += static_cast<size_t>(seen != id);
      seen = id;
    }
    return {newcomers_.data(), count};
  }

 private:
  std::array<uint32_t, 64> seen_{};
  std::vector<uint32_t> newcomers_;
};

}  // namespace wordkiln
