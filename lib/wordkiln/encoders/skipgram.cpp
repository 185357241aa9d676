#include <algorithm>

#include "wordkiln/encoders/bag.h"
#include "wordkiln/encoders/window_encoders.h"

namespace wordkiln {
namespace {

// Contexts with more words than the limit are dealt out over several passes, a block each.
class SkipGram final : public BagEncoder {
 public:
  SkipGram(const WindowEncoding& encoding, RowAccess& input)
      : BagEncoder(input, Share::whole), encoding_(encoding), chunk_(encoding.windows) {}

  void start(const ChunkVisit& visit, Random& random) override {
    chunk_.load(visit.chunk, random);
    first_step_ = visit.first_step;
    pass_ = passes_ = 0;
  }

  bool next(Block& block, Random& /*random*/, PrefetchQueue& queue) override {
    if (pass_ == passes_ && !take_windows()) return false;
    block.step = first_step_ + chunk_.steps_before(windows_.front());
    add_examples(block);
    const Window all = span_of(windows_);
    block.target_pool = {chunk_.words() + all.begin, chunk_.words() + all.end};
    ++pass_;
    prefetch(block, queue);
    return true;
  }

 private:
  bool take_windows() {
    windows_ = chunk_.take(encoding_.limits.examples);
    size_t widest = 0;
    for (const Window& window : windows_) widest = std::max(widest, window.context_size());
    passes_ = divide_up(widest, encoding_.limits.targets);
    pass_ = 0;
    return !windows_.empty();
  }

  void add_examples(Block& block) const {
    const uint32_t* words = chunk_.words();
    std::vector<uint32_t>& targets = block.targets.ids;
    targets.resize(windows_.size() * encoding_.limits.targets);
    size_t count = 0;
    for (const Window window : windows_) {  // a copy, which the stores below cannot alias
      if (window.context_size() <= pass_) continue;
      for (size_t at = window.begin + pass_; at + 1 < window.end; at += passes_) {
        targets[count++] = words[at + (at >= window.centre ? 1 : 0)];
      }
      block.targets.offsets.push_back(count);
      encoding_.add_rows(words[window.centre], block.inputs);
      end_mean(block.inputs);
    }
    targets.resize(count);
    block.weights.resize(block.targets.size(), 1);
  }

  const WindowEncoding& encoding_;
  ChunkWindows chunk_;
  uint64_t first_step_ = 0;
  std::span<const Window> windows_;
  size_t pass_ = 0;
  size_t passes_ = 0;
};

}  // namespace

std::unique_ptr<Encoder> make_skipgram(const WindowEncoding& encoding, RowAccess& input) {
  return std::make_unique<SkipGram>(encoding, input);
}

}  // namespace wordkiln
