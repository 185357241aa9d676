#include "wordkiln/encoders/mean_of_rows.h"

#include <algorithm>

#include "wordkiln/base/permutation.h"
#include "wordkiln/encoders/visit_chunks.h"
#include "wordkiln/kernels/vector_ops.h"

namespace wordkiln {
namespace {

// The fewer rows a text has, the further one step moves their mean. A text below this share of the
// usual length steps as if it had that many.
constexpr float kShortestShare = 0.25;

class MeanEncoder final : public Encoder {
 public:
  MeanEncoder(const MeanEncoding& encoding, RowAccess& table)
      : encoding_(encoding), table_(table) {}

  void start(const ChunkVisit& visit, Random& /*random*/) override {
    const size_t size = visits_per_chunk(encoding_.visits.size());
    order_ = Permutation(encoding_.visits.size(), Random(encoding_.seed, visit.epoch));
    next_ = visit.chunk * size;
    end_ = std::min(next_ + size, encoding_.visits.size());
    step_ = visit.first_step;
  }

  bool next(Block& block, Random& random, PrefetchQueue& queue) override {
    if (next_ == end_) return false;
    block.step = step_;
    for (; next_ < end_ && block.size() < encoding_.block_size; ++next_, ++step_) {
      const Visit visit = encoding_.visits[order_[next_]];
      const Example example = (*encoding_.examples)[visit.example];
      add_inputs(example.terms, block.inputs, random);
      for (const uint32_t label : example.labels)
        block.targets.ids.push_back(encoding_.labels[label]);
      block.targets.end_group();
      const size_t sharers = encoding_.labels_share_weight ? example.labels.size() : 1;
      block.weights.push_back(visit.weight / static_cast<float>(sharers));
    }
    table_.prefetch(block.inputs.ids, queue);
    return true;
  }

  void forward(const Block& block, MatrixView<float> hidden) override {
    shares_.clear();
    for (size_t i = 0; i < block.size(); ++i) {
      const size_t count = block.inputs[i].size();
      shares_.insert(shares_.end(), count, 1 / static_cast<float>(std::max<size_t>(count, 1)));
    }
    table_.fetch(block.inputs.ids, block.step, rows_);
    ops_.combine_groups(hidden, block.inputs.offsets, rows_.data(), shares_.data());
  }

  void backward(const Block& block, MatrixView<const float> change) override {
    ops_.spread_groups(change, block.inputs.offsets, rows_.data(), block.inputs.values.data());
  }

 private:
  // Each row's value is what it gets of the example's change.
  void add_inputs(std::span<const uint32_t> terms, IdGroups& inputs, Random& random) const {
    const size_t first = inputs.ids.size();
    inputs.ids.resize(first + terms.size());
    inputs.values.resize(first + terms.size());
    size_t end = first;
    for (const uint32_t term : terms) {  // without a branch, which would be random
      inputs.ids[end] = encoding_.terms[term].row;
      inputs.values[end] = encoding_.terms[term].gain;
      end += random.uniform() >= encoding_.dropout ? 1 : 0;
    }
    inputs.ids.resize(end);
    inputs.values.resize(end);
    const float share =
        1 / std::max(static_cast<float>(end - first), kShortestShare * encoding_.mean_terms);
    for (size_t e = first; e < end; ++e) inputs.values[e] *= share;
    inputs.end_group();
  }

  const MeanEncoding& encoding_;
  RowAccess& table_;
  const VectorOps<float>& ops_ = vector_ops<float>();
  Permutation order_;
  size_t next_ = 0;
  size_t end_ = 0;
  uint64_t step_ = 0;
  std::vector<float*> rows_;
  std::vector<float> shares_;
};

}  // namespace

std::unique_ptr<Encoder> make_mean_encoder(const MeanEncoding& encoding, RowAccess& table) {
  return std::make_unique<MeanEncoder>(encoding, table);
}

}  // namespace wordkiln
