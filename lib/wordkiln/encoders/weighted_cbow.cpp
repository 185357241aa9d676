#include <algorithm>
#include <utility>

#include "wordkiln/base/scratch.h"
#include "wordkiln/encoders/bag.h"
#include "wordkiln/encoders/window_encoders.h"

namespace wordkiln {
namespace {

// Every example of every block adds to the few position rows, so they take much smaller steps.
constexpr float kPositionRate = 0.1F;

// CBOW in two stages. A block's inputs are the words under its windows, each the mean of its rows;
// an example is then the mean of its context's words, each multiplied by its offset's row. With
// subwords this reads a word's rows once a block, and not once for each window that it is in.
class WeightedCbow final : public BagEncoder {
 public:
  WeightedCbow(const WindowEncoding& encoding, RowAccess& input, RowAccess* positions)
      : BagEncoder(input, Share::whole),
        encoding_(encoding),
        chunk_(encoding.windows),
        position_table_(positions) {}

  void start(const ChunkVisit& visit, Random& random) override {
    chunk_.load(visit.chunk, random);
    first_step_ = visit.first_step;
    untrained_ = chunk_.take(0).data();
  }

  bool next(Block& block, Random& /*random*/, PrefetchQueue& queue) override {
    const auto windows = chunk_.take(encoding_.limits.examples);
    if (windows.empty()) return false;
    block.step = first_step_ + chunk_.steps_before(windows.front());
    const Window all = span_of(windows);
    for (size_t at = all.begin; at < all.end; ++at) {
      encoding_.add_rows(chunk_.words()[at], block.inputs);
      end_mean(block.inputs);
    }
    for (const Window& window : windows) {
      block.targets.ids.push_back(chunk_.words()[window.centre]);
      block.targets.end_group();
    }
    block.weights.resize(windows.size(), 1);
    prefetch(block, queue);
    return true;
  }

  void forward(const Block& block, MatrixView<float> hidden) override {
    windows_ = {std::exchange(untrained_, untrained_ + block.size()), block.size()};
    first_word_ = span_of(windows_).begin;
    words_ = zeroed(word_storage_, block.inputs.size(), hidden.cols);
    BagEncoder::forward(block, words_);
    if (position_table_ != nullptr) positions_ = position_table_->fetch_all(block.step);
    for (size_t i = 0; i < windows_.size(); ++i) {
      for_each_context(windows_[i], [&](size_t word, size_t position) {
        add_weighted(hidden.row(i), words_[word], position);
      });
      ops_.shrink(hidden.row(i), 1 / static_cast<float>(windows_[i].context_size()), 0);
    }
  }

  void backward(const Block& block, MatrixView<const float> change) override {
    const MatrixView<float> word_changes = zeroed(change_storage_, words_.rows, change.cols);
    const MatrixView<float> position_changes =
        zeroed(position_storage_, positions_.rows, change.cols);
    scaled_.resize(change.cols);
    for (size_t i = 0; i < windows_.size(); ++i) {
      std::copy_n(change[i], change.cols, scaled_.begin());
      ops_.shrink(scaled_, 1 / static_cast<float>(windows_[i].context_size()), 0);
      for_each_context(windows_[i], [&](size_t word, size_t position) {
        add_weighted(word_changes.row(word), change[i], position);
        if (position_table_ == nullptr) return;
        ops_.add_product(position_changes.row(position), words_[word], scaled_.data());
      });
    }
    for (size_t position = 0; position < positions_.rows; ++position) {
      ops_.add_scaled({positions_[position], change.cols}, kPositionRate,
                      position_changes[position]);
    }
    BagEncoder::backward(block, word_changes);
  }

 private:
  // Calls visit(row of `words_`, row of `positions_`).
  template <class Visit>
  void for_each_context(const Window& window, const Visit& visit) const {
    for (size_t at = window.begin; at + 1 < window.end; ++at) {
      visit(at + (at >= window.centre ? 1 : 0) - first_word_,
            encoding_.windows.radius + at - window.centre);
    }
  }

  void add_weighted(std::span<float> sum, const float* row, size_t position) const {
    if (position_table_ == nullptr) return ops_.add_scaled(sum, 1, row);
    ops_.add_product(sum, row, positions_[position]);
  }

  const WindowEncoding& encoding_;
  ChunkWindows chunk_;
  RowAccess* position_table_;
  const VectorOps<float>& ops_ = vector_ops<float>();
  uint64_t first_step_ = 0;
  const Window* untrained_ = nullptr;  // `next` runs a block ahead of this

  // Of the block in training.
  std::span<const Window> windows_;
  size_t first_word_ = 0;
  MatrixView<float> words_;
  MatrixView<float> positions_;

  Matrix<float> word_storage_;
  Matrix<float> change_storage_;
  Matrix<float> position_storage_;
  std::vector<float> scaled_;
};

}  // namespace

std::unique_ptr<Encoder> make_weighted_cbow(const WindowEncoding& encoding, RowAccess& input,
                                            RowAccess* positions) {
  return std::make_unique<WeightedCbow>(encoding, input, positions);
}

}  // namespace wordkiln
