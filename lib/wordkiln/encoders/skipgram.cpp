#include <algorithm>

#include "wordkiln/encoders/bag.h"
#include "wordkiln/encoders/crowding.h"
#include "wordkiln/encoders/window_encoders.h"

namespace wordkiln {
namespace {

// Contexts with more words than the limit are dealt out over several passes, a block each.
class SkipGram final : public BagEncoder {
 public:
  SkipGram(const WindowEncoding& encoding, RowAccess& input)
      : BagEncoder(input, Share::whole, encoding.rates),
        encoding_(encoding),
        chunk_(encoding.windows) {}

  void start(const ChunkVisit& visit, Random& random) override {
    chunk_.load(visit.chunk, visit.epoch, visit.first_step, random);
    pass_ = passes_ = 0;
  }

  bool next(Block& block, Random& random, PrefetchQueue& queue) override {
    if (pass_ == passes_ && !take_windows(random)) return false;
    block.step = chunk_.step();
    add_targets(block.targets);
    encoding_.set_inputs(centres_, block.inputs);
    const size_t targets = divide_up(block.targets.ids.size(), centres_.size());
    block.weights.resize(centres_.size(), crowding_.weight(block.inputs, targets, encoding_));
    block.target_pool = chunk_.words_under(windows_);
    ++pass_;
    prefetch(block, queue);
    return true;
  }

 private:
  bool take_windows(Random& random) {
    windows_ = chunk_.take(encoding_.limits.examples, random);
    size_t widest = 0;
    for (const Window& window : windows_) widest = std::max(widest, window.context_size());
    passes_ = divide_up(widest, encoding_.limits.targets);
    pass_ = 0;
    return !windows_.empty();
  }

  // Also lists the words that have any targets in this pass.
  void add_targets(IdGroups& targets) {
    const uint32_t* words = chunk_.words().data();
    contexts_.resize(encoding_.limits.examples * encoding_.limits.targets + kContextSlack);
    centres_.resize(windows_.size());
    targets.offsets.resize(windows_.size() + 1);
    uint32_t* end = contexts_.data();
    size_t examples = 0;
    for (const Window window : windows_) {  // a copy, which the stores below cannot alias
      if (window.context_size() <= pass_) continue;
      end = passes_ == 1 ? copy_context(words, window, end) : deal_context(window, end);
      centres_[examples] = words[window.centre];
      targets.offsets[++examples] = end - contexts_.data();
    }
    centres_.resize(examples);
    targets.offsets.resize(examples + 1);
    targets.ids.assign(contexts_.data(), end);
  }

  uint32_t* deal_context(Window window, uint32_t* out) const {
    for (size_t at = window.begin + pass_; at + 1 < window.end; at += passes_) {
      *out++ = chunk_.words()[at + (at >= window.centre ? 1 : 0)];
    }
    return out;
  }

  const WindowEncoding& encoding_;
  ChunkWindows chunk_;
  Crowding crowding_;
  std::span<const Window> windows_;
  size_t pass_ = 0;
  size_t passes_ = 0;
  std::vector<uint32_t> centres_;
  std::vector<uint32_t> contexts_;
};

}  // namespace

std::unique_ptr<Encoder> make_skipgram(const WindowEncoding& encoding, RowAccess& input) {
  return std::make_unique<SkipGram>(encoding, input);
}

}  // namespace wordkiln
