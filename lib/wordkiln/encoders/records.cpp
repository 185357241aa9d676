#include "wordkiln/encoders/records.h"

#include <algorithm>

#include "wordkiln/base/permutation.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/encoders/bag.h"
#include "wordkiln/kernels/row_index.h"

namespace wordkiln {
namespace {

// Deterministic rounds need many chunks an epoch.
constexpr size_t kChunksPerEpoch = 128;
constexpr size_t kLargestChunk = 1024;
// A node's chunk begins by listing the node's rows, which a longer one makes up for.
constexpr size_t kLargestNodeChunk = 8192;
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

struct CountedFeature {
  uint32_t id;
  uint32_t visits;
};

// For each node, the features of its visits in ascending order.
std::vector<std::vector<CountedFeature>> features_by_node(
    const RecordEncoding& encoding, const std::vector<std::vector<Visit>>& visits,
    const Context& context) {
  const size_t threads = context.thread_count();
  std::vector<Featurizer> featurizers(threads, Featurizer(*encoding.space, encoding.pooled_weight));
  std::vector<std::vector<uint32_t>> counts(threads,
                                            std::vector<uint32_t>(encoding.space->size() + 1));
  std::vector<std::vector<CountedFeature>> features(visits.size());
  parallel_for(visits.size(), threads, [&](size_t node, size_t thread) {
    IdGroups vector;
    std::vector<uint32_t> seen;
    for (const Visit& visit : visits[node]) {
      context.check_stop();
      vector.clear();
      featurizers[thread].weigh((*encoding.examples)[visit.example].terms, vector);
      for (const uint32_t id : vector.ids) {
        if (counts[thread][id]++ == 0) seen.push_back(id);
      }
    }
    std::sort(seen.begin(), seen.end());
    features[node].reserve(seen.size());
    for (const uint32_t id : seen)
      features[node].push_back({id, std::exchange(counts[thread][id], 0)});
  });
  return features;
}

// The fewest visits that a feature needs at a node, for the rows to be at most `most_rows`.
uint32_t least_visits(const std::vector<std::vector<CountedFeature>>& features, size_t most_rows) {
  for (uint32_t least = 1;; least += 1 + least / 4) {
    size_t rows = 0;
    for (const std::vector<CountedFeature>& list : features) {
      for (const CountedFeature& feature : list) rows += feature.visits >= least ? 1 : 0;
    }
    if (rows <= most_rows) return least;
  }
}

}  // namespace

size_t visits_per_chunk(size_t visits) {
  return std::clamp<size_t>(visits / kChunksPerEpoch, 1, kLargestChunk);
}

std::vector<uint64_t> chunk_sizes(size_t visits) {
  const size_t chunk = visits_per_chunk(visits);
  std::vector<uint64_t> sizes(visits / chunk, chunk);
  if (visits % chunk > 0) sizes.push_back(visits % chunk);
  return sizes;
}

std::unique_ptr<Encoder> make_record_encoder(const RecordEncoding& encoding,
                                             std::span<const Visit> visits, RowAccess& table) {
  return std::make_unique<RecordEncoder>(encoding, visits, table);
}

NodeProblems::NodeProblems(const Tree& label_tree, const RecordEncoding& encoding,
                           std::span<const Visit> all_visits, const IdGroups& rivals,
                           size_t most_rows, const Context& context)
    : tree(&label_tree),
      stops(label_tree.depth() + (rivals.ids.size() + all_visits.size() / 2) / all_visits.size()),
      visits(label_tree.size()) {
  std::vector<uint32_t> ancestors;
  for (const Visit& visit : all_visits) {
    ancestors.clear();
    for (const uint32_t label : (*encoding.examples)[visit.example].labels) {
      for (uint32_t node = tree->leaf(label); node != 0;)
        ancestors.push_back(node = tree->parent(node));
    }
    sort_unique(ancestors);
    for (const uint32_t node : ancestors) visits[node].push_back(visit);
  }

  const auto features = features_by_node(encoding, visits, context);
  for (size_t i = 0; i < rivals.size(); ++i) {  // they bring no features of their own
    for (const uint32_t node : rivals[i]) visits[node].push_back(all_visits[i]);
  }
  const uint32_t least = least_visits(features, most_rows);
  const uint32_t bias = encoding.space->bias_id();
  const size_t chunk_size =
      std::clamp<size_t>(all_visits.size() * stops / kChunksPerEpoch, 1, kLargestNodeChunk);
  for (uint32_t node = 0; node < tree->size(); ++node) {
    for (const auto [id, count] : features[node]) {
      if (count >= least && id != bias) rows.ids.push_back(id);
    }
    if (tree->child_count(node) > 0) rows.ids.push_back(bias);
    rows.end_group();
    for (uint32_t first = 0; first < visits[node].size(); first += chunk_size) {
      chunks.push_back(
          {node, first, static_cast<uint32_t>(std::min(chunk_size, visits[node].size() - first))});
    }
  }
}

void NodeProblems::add_rows(std::vector<std::vector<uint32_t>> features) {
  const IdGroups old_rows = std::exchange(rows, {});
  for (size_t node = 0; node < features.size(); ++node) {
    features[node].insert(features[node].end(), old_rows[node].begin(), old_rows[node].end());
    sort_unique(features[node]);
    rows.ids.insert(rows.ids.end(), features[node].begin(), features[node].end());
    rows.end_group();
  }
}

std::unique_ptr<Encoder> make_node_encoder(const RecordEncoding& encoding,
                                           const NodeProblems& problems, RowAccess& table) {
  return std::make_unique<NodeEncoder>(encoding, problems, table);
}

}  // namespace wordkiln
