#include <algorithm>

#include "wordkiln/encoders/bag.h"
#include "wordkiln/encoders/crowding.h"
#include "wordkiln/encoders/window_encoders.h"

namespace wordkiln {
namespace {

// A block's windows come from far apart. Neighbours overlap, so in one block they would push a
// word away from the same few negatives several times, and need many more of them.
class Cbow final : public BagEncoder {
 public:
  Cbow(const WindowEncoding& encoding, RowAccess& input)
      : BagEncoder(input, Share::whole, encoding.rates),
        encoding_(encoding),
        chunk_(encoding.windows) {}

  void start(const ChunkVisit& visit, Random& random) override {
    chunk_.load(visit.chunk, visit.epoch, visit.first_step, random);
    chunk_.interleave(encoding_.limits.examples, 1);
  }

  bool next(Block& block, Random& random, PrefetchQueue& queue) override {
    const auto windows = chunk_.take(encoding_.limits.examples, random);
    if (windows.empty()) return false;
    block.step = chunk_.step();
    add_contexts(windows, block.inputs);
    add_targets(windows, block.targets);
    block.weights.resize(windows.size(), crowding_.weight(block.inputs, 1, encoding_));
    prefetch(newest_words(windows), queue);
    return true;
  }

 private:
  void add_contexts(std::span<const Window> windows, IdGroups& inputs) const {
    inputs.offsets.resize(windows.size() + 1);
    size_t count = 0;
    for (size_t i = 0; i < windows.size(); ++i) {
      inputs.offsets[i + 1] = count += windows[i].context_size();
    }
    inputs.ids.resize(count + kContextSlack);
    uint32_t* end = inputs.ids.data();
    for (const Window window : windows) end = copy_context(chunk_.words().data(), window, end);
    inputs.ids.resize(count);
    weigh_as_means(inputs);
  }

  void add_targets(std::span<const Window> windows, IdGroups& targets) const {
    targets.ids.resize(windows.size());
    for (size_t i = 0; i < windows.size(); ++i) targets.ids[i] = chunk_.words()[windows[i].centre];
    one_id_each(targets);
  }

  // Each window is one word on from one of the last block's, so only one word can be new to it.
  std::span<const uint32_t> newest_words(std::span<const Window> windows) {
    const std::span<const uint32_t> words = chunk_.words();
    const size_t reach = std::min(encoding_.windows.radius, words.size());
    newest_.resize(windows.size());
    for (size_t i = 0; i < windows.size(); ++i) {
      newest_[i] = words[std::min(windows[i].centre + reach, words.size() - 1)];
    }
    return newest_;
  }

  const WindowEncoding& encoding_;
  ChunkWindows chunk_;
  Crowding crowding_;
  std::vector<uint32_t> newest_;
};

}  // namespace

std::unique_ptr<Encoder> make_cbow(const WindowEncoding& encoding, RowAccess& input) {
  return std::make_unique<Cbow>(encoding, input);
}

}  // namespace wordkiln
