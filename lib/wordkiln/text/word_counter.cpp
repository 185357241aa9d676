#include "wordkiln/text/word_counter.h"

#include <algorithm>
#include <functional>

namespace wordkiln {

std::span<const uint32_t> WordCounter::add(const WordTally& batch, uint64_t position) {
  if (words_.size() > capacity_ + (kept_ != nullptr ? kept_->size() : 0)) forget_rare_words();
  batch_handles_.clear();
  words_.add(batch, batch_handles_);
  while (handles_.size() < words_.size()) handles_.push_back(new_handle(position));
  if (has_forgotten()) {  // until then each word's handle is its id
    for (uint32_t& entry : batch_handles_) entry = handles_[entry];
  }
  return batch_handles_;
}

std::vector<uint32_t> WordCounter::ids_of_handles(const Vocabulary& vocabulary,
                                                  uint32_t unknown_id) const {
  std::vector<uint32_t> ids(handles_.size() + free_handles_.size(), unknown_id);
  for (size_t entry = 0; entry < words_.size(); ++entry) {
    const uint32_t id = vocabulary.find(words_[entry]);
    if (id != Vocabulary::kAbsent) ids[handles_[entry]] = id;
  }
  return ids;
}

uint32_t WordCounter::new_handle(uint64_t position) {
  if (free_handles_.empty()) return handles_.size();
  const uint32_t handle = free_handles_.back();
  free_handles_.pop_back();
  first_positions_[handle] = position;
  return handle;
}

void WordCounter::forget_rare_words() {
  const size_t survivors = capacity_ / 2;
  std::vector<uint64_t> counts(words_.counts().begin(), words_.counts().end());
  const auto cut = counts.begin() + static_cast<ptrdiff_t>(survivors);
  std::nth_element(counts.begin(), cut, counts.end(), std::greater());
  const uint64_t threshold = *cut;
  size_t ties_to_keep = std::count(counts.begin(), cut, threshold);
  counts = std::vector<uint64_t>();

  first_positions_.resize(handles_.size() + free_handles_.size());
  WordTally remaining;
  for (size_t entry = 0; entry < words_.size(); ++entry) {
    const uint64_t count = words_.counts()[entry];
    const bool kept_tie = count == threshold && ties_to_keep > 0;
    ties_to_keep -= kept_tie ? 1 : 0;
    if (count > threshold || kept_tie ||
        (kept_ != nullptr && kept_->find(words_[entry]) != Vocabulary::kAbsent)) {
      handles_[remaining.add(words_[entry], count)] = handles_[entry];
    } else {
      free_handles_.push_back(handles_[entry]);
    }
  }
  words_ = std::move(remaining);
  handles_.resize(words_.size());
}

const WordTally& counts_of_all(const WordTally& own, const Share& share, WordTally& merged) {
  if (share.count == 1) return own;
  struct Entry {
    uint64_t size;
    uint64_t count;
  };
  std::vector<Entry> entries;
  std::vector<char> bytes;
  for (size_t id = 0; id < own.size(); ++id) {
    entries.push_back({own[id].size(), own.counts()[id]});
    bytes.insert(bytes.end(), own[id].begin(), own[id].end());
  }
  bytes = share.gather(std::move(bytes));
  entries = share.gather(std::move(entries));
  const char* word = bytes.data();
  for (const Entry entry : entries) {
    merged.add({word, entry.size}, entry.count);
    word += entry.size;
  }
  return merged;
}

}  // namespace wordkiln
