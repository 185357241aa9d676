#include "wordkiln/encoders/ordered_context.h"

#include <algorithm>
#include <vector>

namespace wordkiln {
namespace {

constexpr size_t kStripes = 32;

class OrderedContext final : public Encoder {
 public:
  OrderedContext(const ContextEncoding& encoding, ContextTables tables)
      : encoding_(encoding), tables_(tables), network_(encoding.shape) {}

  void start(const ChunkVisit& visit, Random& random) override {
    const Corpus::Chunk& chunk = encoding_.corpus->chunk_at(visit.chunk);
    first_step_ = visit.first_step;
    steps_ = chunk.words;
    gather_positions(&chunk - encoding_.corpus->chunks.data());
    // Neighbours share most of their context, and a block of them would push the same rows.
    random.shuffle(positions_);
    taken_ = 0;

    network_.drop(first_step_ < encoding_.dropout_steps ? encoding_.dropout : 0,
                  Random(random.next()));
  }

  bool next(Block& block, Random& /*random*/, PrefetchQueue& queue) override {
    if (taken_ == positions_.size()) return false;
    block.step = first_step_ + steps_ * taken_ / positions_.size();
    const std::span<const uint32_t> ids = encoding_.corpus->ids;
    const size_t end = std::min(taken_ + encoding_.block_size, positions_.size());
    for (; taken_ < end; ++taken_) {
      const uint64_t at = positions_[taken_];
      append_context(ids.first(at), encoding_.shape.window, encoding_.end_word, block.inputs);
      block.targets.ids.push_back(ids[at] == Corpus::kRecordEnd ? encoding_.end_word : ids[at]);
      block.targets.end_group();
      block.weights.push_back(1);
    }
    tables_.words.prefetch(block.inputs.ids, queue);
    return true;
  }

  void forward(const Block& block, MatrixView<float> hidden) override {
    tables_.words.fetch(block.inputs.ids, block.step, word_rows_);
    weights_ = {word_rows_.data(), tables_.layer.fetch_all(block.step),
                tables_.projection.fetch_all(block.step)};
    fill_zeros(hidden);
    network_.forward(block.inputs, {weights_.words, weights_.layer, weights_.projection}, hidden);
  }

  void backward(const Block& block, MatrixView<const float> change) override {
    network_.backward(block.inputs, weights_, change);
  }

 private:
  // The network soon forgets all but its latest text, so a visit takes stripes from all over the
  // corpus in place of one chunk. An epoch's visits still cover each position once.
  void gather_positions(size_t turn) {
    const size_t turns = encoding_.corpus->chunks.size();
    const size_t size = encoding_.corpus->ids.size();
    const size_t stripe = divide_up(size, turns * kStripes);
    positions_.clear();
    for (size_t begin = turn * stripe; begin < size; begin += turns * stripe) {
      for (size_t at = begin; at < std::min(begin + stripe, size); ++at) positions_.push_back(at);
    }
  }

  ContextEncoding encoding_;
  ContextTables tables_;
  ContextNetwork network_;
  std::vector<float*> word_rows_;
  ContextWeights<float> weights_{};

  uint64_t first_step_ = 0;
  uint64_t steps_ = 0;
  std::vector<uint64_t> positions_;  // in the corpus
  size_t taken_ = 0;
};

}  // namespace

std::unique_ptr<Encoder> make_ordered_context(const ContextEncoding& encoding,
                                              ContextTables tables) {
  return std::make_unique<OrderedContext>(encoding, tables);
}

}  // namespace wordkiln
