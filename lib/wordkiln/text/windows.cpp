#include "wordkiln/text/windows.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wordkiln/base/memory.h"
#include "wordkiln/options/options.h"

namespace wordkiln {

std::vector<uint32_t> keep_thresholds(std::span<const uint64_t> counts, double subsample) {
  const auto total = static_cast<double>(std::reduce(counts.begin(), counts.end()));
  std::vector<uint32_t> thresholds;
  thresholds.reserve(counts.size());
  for (const uint64_t count : counts) {
    const double rarity = subsample == 0 || count == 0 ? 1 : subsample * total / count;
    thresholds.push_back(std::ceil(std::min(1.0, std::sqrt(rarity) + rarity) * 0x1p31));
  }
  while (thresholds.size() > 1 && thresholds.back() == thresholds[thresholds.size() - 2]) {
    thresholds.pop_back();
  }
  return thresholds;
}

KeptShares kept_shares(std::span<const uint64_t> counts, std::span<const uint32_t> keep) {
  double top = 0;
  double total = 0;
  for (size_t id = 0; id < counts.size(); ++id) {
    const double kept =
        static_cast<double>(counts[id]) * keep[std::min(id, keep.size() - 1)] * 0x1p-31;
    top = std::max(top, kept);
    total += kept;
  }
  return {total / static_cast<double>(std::reduce(counts.begin(), counts.end())), top / total};
}

void ChunkWindows::load(size_t chunk, uint64_t first_step, Random& shared_random) {
  const Corpus::Chunk& place = settings_.corpus->chunk_at(chunk);
  const auto ids = settings_.corpus->ids.subspan(place.begin, place.end - place.begin);
  if (steps_.size() < ids.size()) {
    words_.resize(ids.size() + kContextSlack);
    steps_.resize(ids.size());
    windows_.resize(ids.size());
  }
  count_ = taken_ = 0;
  first_step_ = first_step;

  Random random(shared_random.next());  // a local one stays in a register
  const uint32_t* keep = settings_.keep.data();
  const uint32_t last = settings_.keep.size() - 1;
  uint32_t kept = 0;
  uint32_t steps = 0;
  uint32_t record_begin = 0;
  for (const uint32_t id : ids) {
    if (id == Corpus::kRecordEnd) {
      kept = record_begin = end_record(record_begin, kept);
      continue;
    }
    words_[kept] = id;
    steps_[kept] = steps++;
    const bool keeps = (random.next() >> 33) < keep[std::min(id, last)];
    kept += static_cast<uint32_t>(keeps);  // a branch here could not be predicted
  }
  end_record(record_begin, kept);
}

uint32_t ChunkWindows::end_record(uint32_t begin, uint32_t end) {
  if (end - begin < 2) return begin;
  for (uint32_t centre = begin; centre < end; ++centre) windows_[centre] = {begin, centre, end};
  count_ = end;
  return end;
}

void ChunkWindows::interleave(size_t count) {
  const size_t stride = divide_up(count_, count);
  reordered_.resize(windows_.size());
  Window* next = reordered_.data();
  for (size_t first = 0; first < stride; ++first) {
    for (size_t at = first; at < count_; at += stride) *next++ = windows_[at];
  }
  windows_.swap(reordered_);
}

std::span<const Window> ChunkWindows::take(size_t count, Random& random) {
  const std::span<Window> next(windows_.data() + taken_, std::min(count, count_ - taken_));
  if (next.empty()) return {};
  step_ = first_step_ + steps_[taken_];
  taken_ += next.size();
  if (settings_.radius == kWholeRecord) return next;
  const auto radius = static_cast<uint32_t>(1 + random.below(settings_.radius));
  for (Window& window : next) {
    window.begin = window.centre - std::min(radius, window.centre - window.begin);
    window.end = window.centre + 1 + std::min(radius, window.end - window.centre - 1);
  }
  return next;
}

}  // namespace wordkiln
