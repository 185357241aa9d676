#include "wordkiln/text/windows.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wordkiln/base/memory.h"
#include "wordkiln/options/choices.h"
#include "wordkiln/text/pieces.h"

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

std::vector<double> kept_counts(std::span<const uint64_t> counts, std::span<const uint32_t> keep) {
  std::vector<double> kept(counts.size());
  for (size_t id = 0; id < counts.size(); ++id) {
    kept[id] = static_cast<double>(counts[id]) * keep[std::min(id, keep.size() - 1)] * 0x1p-31;
  }
  return kept;
}

void ChunkWindows::load(size_t chunk, size_t epoch, uint64_t first_step, Random& random) {
  const Corpus& corpus = *settings_.corpus;
  const Corpus::Chunk& place = corpus.chunk_at(chunk);
  count_ = taken_ = 0;
  first_step_ = first_step;
  steps_ = place.words;
  for (size_t piece = 0; piece < settings_.pieces; ++piece) {
    add_piece(piece_of(corpus, place, {piece, settings_.pieces, epoch}), random);
  }
}

void ChunkWindows::add_piece(std::span<const uint32_t> ids, Random& shared_random) {
  if (const size_t most = count_ + ids.size(); windows_.size() < most) {
    words_.resize(most + kContextSlack);
    windows_.resize(most);
  }
  Random random(shared_random.next());  // a local one stays in a register
  const uint32_t* keep = settings_.keep.data();
  const uint32_t last = settings_.keep.size() - 1;
  uint32_t kept = count_;
  uint32_t record_begin = kept;
  for (const uint32_t id : ids) {
    if (id == Corpus::kRecordEnd) {
      kept = record_begin = end_record(record_begin, kept);
      continue;
    }
    words_[kept] = id;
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

void ChunkWindows::interleave(size_t count, size_t run) {
  const size_t stride = round_up(divide_up(count_, divide_up(count, run)), run);
  reordered_.resize(windows_.size());
  Window* next = reordered_.data();
  for (size_t first = 0; first < stride; first += run) {
    for (size_t start = first; start < count_; start += stride) {
      for (size_t at = start; at < std::min(start + run, count_); ++at) *next++ = windows_[at];
    }
  }
  windows_.swap(reordered_);
}

std::span<const Window> ChunkWindows::take(size_t count, size_t radius) {
  const std::span<Window> next(windows_.data() + taken_, std::min(count, count_ - taken_));
  if (next.empty()) return {};
  step_ = first_step_ + steps_ * taken_ / count_;
  taken_ += next.size();
  const auto reach = static_cast<uint32_t>(std::min(radius, count_));
  for (Window& window : next) {
    window.begin = window.centre - std::min(reach, window.centre - window.begin);
    window.end = window.centre + 1 + std::min(reach, window.end - window.centre - 1);
  }
  return next;
}

std::span<const Window> ChunkWindows::take(size_t count, Random& random) {
  const size_t most = settings_.radius;
  return take(count, most == kWholeRecord || !settings_.shrinks ? most : 1 + random.below(most));
}

}  // namespace wordkiln
