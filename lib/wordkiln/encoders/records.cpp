#include "wordkiln/encoders/records.h"

#include <algorithm>

#include "wordkiln/base/permutation.h"
#include "wordkiln/encoders/bag.h"
#include "wordkiln/encoders/node_problems.h"
#include "wordkiln/encoders/visit_chunks.h"

namespace wordkiln {
namespace {

constexpr size_t kLookAhead = 2;
constexpr uint32_t kNoRow = UINT32_MAX;

// Makes blocks from a part of a shuffled list of visits.
class VisitEncoder : public BagEncoder {
 public:
  bool next(Block& block, Random& random, PrefetchQueue& queue) final {
    if (done_ == turns_.size()) return false;
    block.step = step_after(done_);
    for (; done_ < turns_.size() && block.size() < encoding_.block_size; ++done_) {
      encoding_.examples->prefetch_place(example_after(2 * kLookAhead));
      encoding_.examples->prefetch(example_after(kLookAhead));
      const Example example = (*encoding_.examples)[turns_[done_].example];
      featurizer_.weigh(example.terms, block.inputs);
      if (encoding_.dropout > 0) drop_features(block.inputs, random);
      block.weights.push_back(turns_[done_].weight);
      finish_example(example, block, random);
      block.targets.end_group();
    }
    prefetch(block, queue);
    return true;
  }

 protected:
  VisitEncoder(const RecordEncoding& encoding, RowAccess& table)
      : BagEncoder(table, Share::weighted, encoding.rates),
        encoding_(encoding),
        featurizer_(*encoding.space, encoding.pooled_weight) {}

  // The shuffle depends on the epoch and on `stream`, so all chunks of a list agree on it.
  void start_on(std::span<const Visit> visits, size_t epoch, uint64_t stream, size_t first,
                size_t count) {
    const Permutation order(visits.size(), Random(Random(encoding_.seed, stream).next(), epoch));
    turns_.resize(count);
    for (size_t i = 0; i < count; ++i) turns_[i] = visits[order[first + i]];
    done_ = 0;
  }

  // Keeps those features of the last group for which keep(id, value) holds; it may change both.
  template <class Keep>
  static void filter_last_group(IdGroups& vectors, const Keep& keep) {
    size_t kept = vectors.offsets[vectors.size() - 1];
    for (size_t e = kept; e < vectors.ids.size(); ++e) {  // without a branch, which would be random
      vectors.ids[kept] = vectors.ids[e];
      vectors.values[kept] = vectors.values[e];
      kept += keep(vectors.ids[kept], vectors.values[kept]) ? 1 : 0;
    }
    vectors.ids.resize(kept);
    vectors.values.resize(kept);
    vectors.offsets.back() = kept;
  }

 private:
  virtual uint64_t step_after(size_t turns) const = 0;
  // The example's features are the last group of the inputs. Appends its targets, and may change
  // its weight.
  virtual void finish_example(const Example& example, Block& block, Random& random) = 0;

  uint32_t example_after(size_t turns) const {
    return turns_[std::min(done_ + turns, turns_.size() - 1)].example;
  }

  void drop_features(IdGroups& vectors, Random& random) const {
    const auto boost = static_cast<float>(1 / (1 - encoding_.dropout));
    const auto dropped_below = static_cast<uint64_t>(encoding_.dropout * 0x1p64);
    Random draws = random;  // a copy can stay in a register
    filter_last_group(vectors, [&, bias = encoding_.space->bias_id()](uint32_t id, float& value) {
      if (id == bias) return true;
      value *= boost;
      return draws.next() >= dropped_below;
    });
    random = draws;
  }

  const RecordEncoding& encoding_;
  Featurizer featurizer_;
  std::vector<Visit> turns_;
  size_t done_ = 0;
};

class RecordEncoder final : public VisitEncoder {
 public:
  RecordEncoder(const RecordEncoding& encoding, std::span<const Visit> visits, RowAccess& table)
      : VisitEncoder(encoding, table), visits_(visits), draws_labels_(encoding.draws_labels) {}

  void start(const ChunkVisit& visit, Random& /*random*/) override {
    const size_t size = visits_per_chunk(visits_.size());
    const size_t first = visit.chunk * size;
    start_on(visits_, visit.epoch, 0, first, std::min(size, visits_.size() - first));
    first_step_ = visit.first_step;
  }

 private:
  uint64_t step_after(size_t turns) const override { return first_step_ + turns; }

  void finish_example(const Example& example, Block& block, Random& random) override {
    if (draws_labels_ && !example.value_bits.empty()) return draw_label(example, block, random);
    block.targets.ids.insert(block.targets.ids.end(), example.labels.begin(), example.labels.end());
    for (size_t k = 0; k < example.value_bits.size(); ++k)
      block.targets.values.push_back(example.value(k));
  }

  static void draw_label(const Example& example, Block& block, Random& random) {
    float total = 0;
    uint32_t& drawn = block.targets.ids.emplace_back();
    for (size_t k = 0; k < example.labels.size(); ++k) {
      total += example.value(k);
      if (random.uniform() * total <= example.value(k)) drawn = example.labels[k];
    }
    block.weights.back() *= total;
  }

  std::span<const Visit> visits_;
  bool draws_labels_;
  uint64_t first_step_ = 0;
};

class NodeEncoder final : public VisitEncoder {
 public:
  NodeEncoder(const RecordEncoding& encoding, const NodeProblems& problems, RowAccess& table)
      : VisitEncoder(encoding, table),
        problems_(problems),
        row_of_(encoding.space->size() + 1, kNoRow) {}

  void start(const ChunkVisit& visit, Random& /*random*/) override {
    const auto [node, first, size] = problems_.chunks[visit.chunk];
    start_on(problems_.visits[node], visit.epoch, node, first, size);
    first_step_ = visit.first_step;

    const IdGroups& rows = problems_.rows;
    for (const uint32_t feature : rows[std::exchange(node_, node)]) row_of_[feature] = kNoRow;
    for (size_t row = rows.offsets[node]; row < rows.offsets[node + 1]; ++row) {
      row_of_[rows.ids[row]] = row;
    }
  }

 private:
  uint64_t step_after(size_t turns) const override { return first_step_ + turns / problems_.stops; }

  void finish_example(const Example& example, Block& block, Random& /*random*/) override {
    filter_last_group(block.inputs, [&](uint32_t& id, float /*value*/) {
      id = row_of_[id];
      return id != kNoRow;
    });
    children_.clear();
    for (size_t k = 0; k < example.labels.size(); ++k) {
      uint32_t node = problems_.tree->leaf(example.labels[k]);
      while (node != 0 && problems_.tree->parent(node) != node_)
        node = problems_.tree->parent(node);
      if (node != 0)
        children_.emplace_back(node - problems_.tree->first_child(node_), example.value(k));
    }
    std::sort(children_.begin(), children_.end());

    // A node's share is the sum of its labels', up to 1. Its children's are parts of that.
    float reached = 0;
    for (const auto& [child, share] : children_) reached += share;
    reached = node_ == 0 || children_.empty() ? 1 : std::min(reached, 1.0F);
    block.weights.back() *= reached;
    IdGroups& targets = block.targets;
    for (const auto& [child, share] : children_) {
      if (targets.ids.size() == targets.offsets.back() || targets.ids.back() != child) {
        targets.ids.push_back(child);
        targets.values.push_back(0);
      }
      targets.values.back() = std::min(targets.values.back() + share / reached, 1.0F);
    }
  }

  const NodeProblems& problems_;
  std::vector<uint32_t> row_of_;  // for each feature, at `node_`
  uint32_t node_ = 0;
  uint64_t first_step_ = 0;
  std::vector<std::pair<uint32_t, float>> children_;  // with the share of a label below
};

}  // namespace

std::unique_ptr<Encoder> make_record_encoder(const RecordEncoding& encoding,
                                             std::span<const Visit> visits, RowAccess& table) {
  return std::make_unique<RecordEncoder>(encoding, visits, table);
}

std::unique_ptr<Encoder> make_node_encoder(const RecordEncoding& encoding,
                                           const NodeProblems& problems, RowAccess& table) {
  return std::make_unique<NodeEncoder>(encoding, problems, table);
}

}  // namespace wordkiln
