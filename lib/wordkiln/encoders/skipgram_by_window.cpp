#include "wordkiln/encoders/bag.h"
#include "wordkiln/encoders/crowding.h"
#include "wordkiln/encoders/window_encoders.h"

namespace wordkiln {
namespace {

// A block takes short runs of neighbours from all over the visit's text. Neighbours share their
// targets' rows, but those of one topic would all push a shared negative the same way.
constexpr size_t kRun = 4;

class SkipGramByWindow final : public BagEncoder {
 public:
  SkipGramByWindow(const WindowEncoding& encoding, RowAccess& input)
      : BagEncoder(input, Share::whole, encoding.rates),
        encoding_(encoding),
        chunk_(encoding.windows) {}

  void start(const ChunkVisit& visit, Random& random) override {
    chunk_.load(visit.chunk, visit.epoch, visit.first_step, random);
    chunk_.interleave(encoding_.limits.examples, kRun);
  }

  bool next(Block& block, Random& /*random*/, PrefetchQueue& queue) override {
    const auto windows = chunk_.take(encoding_.limits.examples, encoding_.windows.radius);
    if (windows.empty()) return false;
    block.step = chunk_.step();
    add_windows(windows, block);
    encoding_.set_inputs(centres_, block.inputs);
    const size_t targets = encoding_.windows.radius + 1;  // by their weights
    block.weights.resize(windows.size(), crowding_.weight(block.inputs, targets, encoding_));
    prefetch(block, queue);
    return true;
  }

 private:
  // Copies the text under each run, and makes the windows refer to the copy.
  void add_windows(std::span<const Window> windows, Block& block) {
    const uint32_t* text = chunk_.words().data();
    const auto radius = static_cast<uint32_t>(encoding_.windows.radius);
    centres_.resize(windows.size());
    newest_.resize(windows.size());
    block.windows.resize(windows.size());
    for (size_t first = 0, end = 0; first < windows.size(); first = end) {
      while (++end < windows.size() && windows[end - 1].centre + 1 == windows[end].centre) {
      }
      const auto shift = static_cast<uint32_t>(block.words.size()) - windows[first].begin;
      block.words.insert(block.words.end(), text + windows[first].begin,
                         text + windows[end - 1].end);
      for (size_t i = first; i < end; ++i) {
        const Window window = windows[i];
        block.windows[i] = {window.begin + shift, window.centre + shift, window.end + shift};
        centres_[i] = text[window.centre];
        newest_[i] = text[std::min<size_t>(window.centre + radius, chunk_.words().size() - 1)];
      }
    }
    block.target_pool = newest_;
  }

  const WindowEncoding& encoding_;
  ChunkWindows chunk_;
  Crowding crowding_;
  std::vector<uint32_t> centres_;
  // Each run goes on from one of the last block's, so only these targets are not in cache.
  std::vector<uint32_t> newest_;
};

}  // namespace

std::unique_ptr<Encoder> make_skipgram_by_window(const WindowEncoding& encoding, RowAccess& input) {
  return std::make_unique<SkipGramByWindow>(encoding, input);
}

}  // namespace wordkiln
