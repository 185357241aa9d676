#include "wordkiln/tune/holdout.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/base/random.h"

namespace wordkiln {

Holdout hold_out(const Source& input, Reading reading, uint64_t seed, const Context& context) {
  constexpr uint64_t kHoldOneIn = 7;
  constexpr size_t kMostHeld = 10'000;
  constexpr size_t kLongestHeld = 16 << 10;

  const Source all = cached(input);
  const auto held = std::make_shared<std::vector<uint64_t>>();  // an even sample of the candidates
  Random random(seed);
  uint64_t count = 0;
  uint64_t candidates = 0;
  size_t bytes = 0;
  const auto stream = all->open(reading, context);
  for (Record record; stream->next(record);) {
    bytes +=
        record.text.size() + (record.tokens.size() + record.features.size()) * sizeof(uint64_t);
    if (record.continued) continue;
    const bool is_short = std::exchange(bytes, 0) <= kLongestHeld;
    if (random.below(kHoldOneIn) == 0 && is_short) {
      const uint64_t slot = ++candidates <= kMostHeld ? held->size() : random.below(candidates);
      if (candidates <= kMostHeld) held->emplace_back();
      if (slot < held->size()) (*held)[slot] = count;
    }
    ++count;
  }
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
