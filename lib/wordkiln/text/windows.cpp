#include "wordkiln/text/windows.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wordkiln/options/options.h"

namespace wordkiln {
namespace {

// Neighbours share a radius. That changes no word's chance of any radius, and it lets the CPU
// predict the length of every loop over a context.
constexpr size_t kWindowsPerRadius = 16;

}  // namespace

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

Window span_of(std::span<const Window> windows) {
  Window all = windows.front();
  for (const Window& window : windows) {
    all.begin = std::min(all.begin, window.begin);
    all.end = std::max(all.end, window.end);
  }
  return all;
}

void ChunkWindows::load(size_t chunk, Random& shared_random) {
  const Corpus::Chunk& place = settings_.corpus->chunk_at(chunk);
  const auto ids = settings_.corpus->ids.subspan(place.begin, place.end - place.begin);
  if (words_.size() < ids.size()) {
    words_.resize(ids.size());
    steps_.resize(ids.size());
    windows_.resize(ids.size());
  }
  count_ = taken_ = 0;

  Random random(shared_random.next());  // a local one stays in a register
  const uint32_t* keep = settings_.keep.data();
  const uint32_t last = settings_.keep.size() - 1;
  uint32_t kept = 0;
  uint32_t steps = 0;
  uint32_t record_begin = 0;
  for (const uint32_t id : ids) {
    if (id == Corpus::kRecordEnd) {
      add_windows(record_begin, kept, shared_random);
      record_begin = kept;
      continue;
    }
    words_[kept] = id;
    steps_[kept] = steps++;
    kept += (random.next() >> 33) < keep[std::min(id, last)]
                ? 1
                : 0;  // a branch here could not be predicted
  }
  add_windows(record_begin, kept, shared_random);
}

void ChunkWindows::add_windows(uint32_t record_begin, uint32_t record_end, Random& random) {
  if (record_end - record_begin < 2) return;
  const size_t widest = settings_.radius;
  for (uint32_t centre = record_begin; centre < record_end; ++centre) {
    if (count_ % kWindowsPerRadius == 0) {
      radius_ = widest == kWholeRecord ? widest : 1 + random.below(widest);
    }
    const uint32_t before = std::min<size_t>(radius_, centre - record_begin);
    const uint32_t after = std::min<size_t>(radius_, record_end - centre - 1);
    windows_[count_++] = {centre - before, centre, centre + after + 1};
  }
}

std::span<const Window> ChunkWindows::take(size_t count) {
  const std::span<const Window> next(windows_.data() + taken_, std::min(count, count_ - taken_));
  taken_ += next.size();
  return next;
}

}  // namespace wordkiln
