#include "wordkiln/encoders/bag.h"
#include "wordkiln/encoders/window_encoders.h"

namespace wordkiln {
namespace {

class Cbow final : public BagEncoder {
 public:
  Cbow(const WindowEncoding& encoding, RowAccess& input)
      : BagEncoder(input, Share::whole), encoding_(encoding), chunk_(encoding.windows) {}

  void start(const ChunkVisit& visit, Random& random) override {
    chunk_.load(visit.chunk, random);
    first_step_ = visit.first_step;
  }

  bool next(Block& block, Random& /*random*/, PrefetchQueue& queue) override {
    const auto windows = chunk_.take(encoding_.limits.examples);
    if (windows.empty()) return false;
    block.step = first_step_ + chunk_.steps_before(windows.front());
    const uint32_t* words = chunk_.words();
    IdGroups& inputs = block.inputs;
    for (const Window& window : windows) {
      inputs.offsets.push_back(inputs.offsets.back() + window.context_size());
      block.targets.ids.push_back(words[window.centre]);
      block.targets.end_group();
    }
    inputs.ids.resize(inputs.offsets.back());
    inputs.values.resize(inputs.offsets.back());
    uint32_t* id = inputs.ids.data();
    float* value = inputs.values.data();
    for (const Window window : windows) {  // a copy, which the stores below cannot alias
      const float share = 1 / static_cast<float>(window.context_size());
      for (size_t at = window.begin; at + 1 < window.end; ++at) {
        *id++ = words[at + (at >= window.centre ? 1 : 0)];
        *value++ = share;
      }
    }
    block.weights.resize(windows.size(), 1);
    const Window all = span_of(windows);
    prefetch({words + all.begin, words + all.end}, queue);
    return true;
  }

 private:
  const WindowEncoding& encoding_;
  ChunkWindows chunk_;
  uint64_t first_step_ = 0;
};

}  // namespace

std::unique_ptr<Encoder> make_cbow(const WindowEncoding& encoding, RowAccess& input) {
  return std::make_unique<Cbow>(encoding, input);
}

}  // namespace wordkiln
