#include "wordkiln/tune/holdout.h"

#include <xxhash.h>

#include <algorithm>
#include <memory>
#include <queue>
#include <utility>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/base/random.h"

namespace wordkiln {
namespace {

uint64_t hash_of_content(const Record& record, uint64_t seed) {
  uint64_t hash = XXH3_64bits_withSeed(record.text.data(), record.text.size(), seed);
  for (const std::string& token : record.tokens)
    hash = XXH3_64bits_withSeed(token.data(), token.size(), hash);
  return XXH3_64bits_withSeed(record.features.data(),
                              record.features.size() * sizeof(SparseFeature), hash);
}

}  // namespace

Holdout hold_out(const Source& input, Reading reading, uint64_t seed, const Context& context) {
  constexpr uint64_t kHoldOneIn = 7;
  constexpr size_t kMostHeld = 10'000;
  constexpr size_t kLongestHeld = 16 << 10;

  const Source all = cached(input);
  // The records with the lowest keys are held out. Copies of a labelled text share their key.
  std::priority_queue<std::pair<uint64_t, uint64_t>> lowest;  // a key and a record's number
  uint64_t limit = UINT64_MAX / kHoldOneIn;
  Random random(seed);
  uint64_t count = 0;
  size_t bytes = 0;
  const auto stream = all->open(reading, context);
  for (Record record; stream->next(record);) {
    bytes +=
        record.text.size() + (record.tokens.size() + record.features.size()) * sizeof(uint64_t);
    if (record.continued) continue;
    const bool is_short = std::exchange(bytes, 0) <= kLongestHeld;
    const uint64_t key = has_targets(reading) ? hash_of_content(record, seed) : random.next();
    if (key < limit && is_short) lowest.emplace(key, count);
    if (lowest.size() > kMostHeld) limit = lowest.top().first;
    while (!lowest.empty() && lowest.top().first >= limit) lowest.pop();
    ++count;
  }
  const auto held = std::make_shared<std::vector<uint64_t>>();
  for (; !lowest.empty(); lowest.pop()) held->push_back(lowest.top().second);
  if (held->empty() || held->size() == count) {
    throw Error("{}: none of its {} records can be spared to score trials on; give $valid",
                input->name(), count);
  }
  context.note(fmt::format("holding out {} of {} records to score trials on", held->size(), count));
  std::sort(held->begin(), held->end());
  const auto is_held = [held](uint64_t number) {
    return std::binary_search(held->begin(), held->end(), number);
  };
  return {{subset(all, std::not_fn(is_held)), subset(all, is_held)}, all};
}

}  // namespace wordkiln
