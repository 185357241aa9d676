#include "wordkiln/encoders/bag.h"
#include "wordkiln/encoders/crowding.h"
#include "wordkiln/encoders/window_encoders.h"

namespace wordkiln {
namespace {

// The examples are all the words under a block's windows.
class SkipGramByTarget final : public BagEncoder {
 public:
  SkipGramByTarget(const WindowEncoding& encoding, RowAccess& input)
      : BagEncoder(input, Share::whole, encoding.rates),
        encoding_(encoding),
        chunk_(encoding.windows) {}

  void start(const ChunkVisit& visit, Random& random) override {
    chunk_.load(visit.chunk, visit.epoch, visit.first_step, random);
  }

  bool next(Block& block, Random& random, PrefetchQueue& queue) override {
    const auto windows = chunk_.take(encoding_.limits.examples, random);
    if (windows.empty()) return false;
    block.step = chunk_.step();
    const auto words = chunk_.words_under(windows);
    block.words.assign(words.begin(), words.end());
    const uint32_t first = windows.front().begin;
    for (const Window window : windows) {
      block.windows.push_back({window.begin - first, window.centre - first, window.end - first});
    }
    encoding_.set_inputs(words, block.inputs);
    block.weights.resize(
        block.inputs.size(),
        crowding_.weight(block.inputs, most_windows_over_a_word(windows), encoding_));
    prefetch(block, queue);
    return true;
  }

 private:
  const WindowEncoding& encoding_;
  ChunkWindows chunk_;
  Crowding crowding_;
};

}  // namespace

std::unique_ptr<Encoder> make_skipgram_by_target(const WindowEncoding& encoding, RowAccess& input) {
  return std::make_unique<SkipGramByTarget>(encoding, input);
}

}  // namespace wordkiln
