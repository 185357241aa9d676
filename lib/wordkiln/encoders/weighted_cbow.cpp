#include <algorithm>
#include <utility>

#include "wordkiln/base/scratch.h"
#include "wordkiln/encoders/bag.h"
#include "wordkiln/encoders/crowding.h"
#include "wordkiln/encoders/window_encoders.h"

namespace wordkiln {
namespace {

// CBOW in two stages. A block's inputs are the words under its windows, each the mean of its rows;
// an example is then the mean of its context's words, each multiplied by its offset's row. With
// subwords this reads a word's rows once a block, and not once for each window that it is in.
class WeightedCbow final : public BagEncoder {
 public:
  WeightedCbow(const WindowEncoding& encoding, RowAccess& input, RowAccess* positions)
      : BagEncoder(input, Share::whole, encoding.rates),
        encoding_(encoding),
        chunk_(encoding.windows),
        position_table_(positions) {}

  void start(const ChunkVisit& visit, Random& random) override {
    chunk_.load(visit.chunk, visit.epoch, visit.first_step, random);
    untrained_ = nullptr;
  }

  bool next(Block& block, Random& random, PrefetchQueue& queue) override {
    const auto windows = chunk_.take(encoding_.limits.examples, random);
    if (windows.empty()) return false;
    if (untrained_ == nullptr) untrained_ = windows.data();
    block.step = chunk_.step();
    encoding_.set_inputs(chunk_.words_under(windows), block.inputs);
    for (const Window& window : windows) block.targets.ids.push_back(chunk_.words()[window.centre]);
    one_id_each(block.targets);
    block.weights.resize(
        windows.size(),
        crowding_.weight(block.inputs, most_windows_over_a_word(windows), encoding_));
    prefetch(block, queue);
    return true;
  }

  void forward(const Block& block, MatrixView<float> hidden) override {
    windows_ = {std::exchange(untrained_, untrained_ + block.size()), block.size()};
    list_contexts();
    const MatrixView<float> words = scratch_rows(word_storage_, block.inputs.size(), hidden.cols);
    BagEncoder::forward(block, words);
    point_at(words, contexts_.ids, words_);
    if (position_table_ == nullptr) {
      weigh_as_means(contexts_);
      return ops_.combine_groups(hidden, contexts_.offsets, words_.data(), contexts_.values.data());
    }
    position_table_->fetch(places_, block.step, weights_);
    ops_.combine_groups(hidden, contexts_.offsets, words_.data(), weights_.data());
    divide_by_context_sizes(hidden);
  }

  void backward(const Block& block, MatrixView<const float> change) override {
    const MatrixView<float> word_changes =
        zeroed(change_storage_, block.inputs.size(), change.cols);
    point_at(word_changes, contexts_.ids, changed_);
    if (position_table_ == nullptr) {
      std::fill(contexts_.values.begin(), contexts_.values.end(), 1);
      ops_.spread_groups(change, contexts_.offsets, changed_.data(), contexts_.values.data());
    } else {
      ops_.spread_groups(change, contexts_.offsets, changed_.data(), weights_.data());
      update_positions(change);
    }
    BagEncoder::backward(block, word_changes);
  }

 private:
  void list_contexts() {
    size_t count = 0;
    contexts_.offsets.resize(windows_.size() + 1);
    for (size_t i = 0; i < windows_.size(); ++i) {
      contexts_.offsets[i + 1] = count += windows_[i].context_size();
    }
    contexts_.ids.resize(count);
    places_.resize(count);
    const uint32_t first_word = windows_.front().begin;
    const auto radius = static_cast<uint32_t>(encoding_.windows.radius);
    size_t entry = 0;
    for (const Window window : windows_) {
      for (uint32_t at = window.begin; at + 1 < window.end; ++at, ++entry) {
        contexts_.ids[entry] = at + (at >= window.centre ? 1 : 0) - first_word;
        places_[entry] = radius + at - window.centre;
      }
    }
  }

  static void point_at(MatrixView<float> matrix, std::span<const uint32_t> ids,
                       std::vector<float*>& rows) {
    rows.resize(ids.size());
    std::transform(ids.begin(), ids.end(), rows.begin(), [=](uint32_t id) { return matrix[id]; });
  }

  void divide_by_context_sizes(MatrixView<float> examples, float scale = 1) const {
    for (size_t i = 0; i < windows_.size(); ++i) {
      ops_.shrink(examples.row(i), scale / static_cast<float>(windows_[i].context_size()), 0);
    }
  }

  void update_positions(MatrixView<const float> change) {
    const MatrixView<float> scaled = scratch_rows(scaled_storage_, change.rows, change.cols);
    copy_rows(change, scaled);
    divide_by_context_sizes(scaled, kPositionRate);
    ops_.spread_groups(scaled, contexts_.offsets, weights_.data(), words_.data());
  }

  const WindowEncoding& encoding_;
  ChunkWindows chunk_;
  Crowding crowding_;
  RowAccess* position_table_;
  const VectorOps<float>& ops_ = vector_ops<float>();
  const Window* untrained_ = nullptr;  // `next` runs a block ahead of this

  // Of the block in training.
  std::span<const Window> windows_;
  IdGroups contexts_;             // of each example, as places among the block's words
  std::vector<uint32_t> places_;  // of each of those in its window
  std::vector<float*> words_;
  std::vector<float*> weights_;
  std::vector<float*> changed_;

  Matrix<float> word_storage_;
  Matrix<float> change_storage_;
  Matrix<float> scaled_storage_;
};

}  // namespace

std::unique_ptr<Encoder> make_weighted_cbow(const WindowEncoding& encoding, RowAccess& input,
                                            RowAccess* positions) {
  return std::make_unique<WeightedCbow>(encoding, input, positions);
}

}  // namespace wordkiln
