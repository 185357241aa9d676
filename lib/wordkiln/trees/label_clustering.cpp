#include "wordkiln/trees/label_clustering.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wordkiln/base/random.h"
#include "wordkiln/base/threads.h"

namespace wordkiln {
namespace {

// More of either makes clustering slower and no better.
constexpr size_t kExamplesPerCentroid = 200;
constexpr size_t kFeaturesPerCentroid = 250;
constexpr size_t kRounds = 6;

struct Entry {
  uint32_t id;
  float value;
};

// Adds up sparse vectors.
class SparseSum {
 public:
  explicit SparseSum(size_t features) : values_(features) {}

  void add(const IdGroups& vectors, size_t group) {
    for (size_t e = vectors.offsets[group]; e < vectors.offsets[group + 1]; ++e) {
      if (values_[vectors.ids[e]] == 0) ids_.push_back(vectors.ids[e]);
      values_[vectors.ids[e]] += vectors.values[e];
    }
  }

  // The entries that are not 0. The sum starts again.
  std::vector<Entry> take() {
    std::vector<Entry> entries;
    for (const uint32_t id : ids_) {
      if (const float value = std::exchange(values_[id], 0); value != 0)
        entries.push_back({id, value});
    }
    ids_.clear();
    return entries;
  }

 private:
  std::vector<float> values_;
  std::vector<uint32_t> ids_;
};

void normalise(std::vector<Entry>& entries) {
  double squares = 0;
  for (const Entry& entry : entries) squares += static_cast<double>(entry.value) * entry.value;
  for (Entry& entry : entries) entry.value = static_cast<float>(entry.value / std::sqrt(squares));
}

std::vector<Entry> centroid_of(const IdGroups& vectors, uint32_t bias_id, SparseSum& sum) {
  for (size_t i = 0; i < vectors.size(); ++i) sum.add(vectors, i);
  std::vector<Entry> entries = sum.take();
  std::erase_if(entries, [=](const Entry& entry) { return entry.id == bias_id; });
  if (entries.size() > kFeaturesPerCentroid) {
    std::nth_element(entries.begin(), entries.begin() + kFeaturesPerCentroid, entries.end(),
                     [](Entry a, Entry b) { return std::abs(a.value) > std::abs(b.value); });
    entries.resize(kFeaturesPerCentroid);
  }
  // The root keeps a label's few most frequent features from deciding alone.
  for (Entry& entry : entries)
    entry.value = std::copysign(std::sqrt(std::abs(entry.value)), entry.value);
  normalise(entries);
  return entries;
}

// Balanced 2-means. Each thread has its own.
class Splitter {
 public:
  Splitter(const IdGroups& centroids, size_t features, const Context& context)
      : centroids_(centroids), context_(context), sum_(features), direction_(features) {}

  // Orders `labels` so that the first `count` are one cluster, and the rest the other.
  void split(std::span<uint32_t> labels, size_t count, Random random) {
    random.shuffle(labels);
    std::vector<std::pair<float, uint32_t>> ranked(labels.size());
    for (size_t round = 0; round < kRounds; ++round) {
      context_.check_stop();
      // Two labels seed the clusters.
      const auto first = centre_of(labels.first(round == 0 ? 1 : count));
      const auto second = centre_of(labels.last(round == 0 ? 1 : labels.size() - count));
      for (const auto [id, value] : first) direction_[id] -= value;
      for (const auto [id, value] : second) direction_[id] += value;
      for (size_t i = 0; i < labels.size(); ++i) ranked[i] = {leaning_of(labels[i]), labels[i]};
      for (const Entry& entry : first) direction_[entry.id] = 0;
      for (const Entry& entry : second) direction_[entry.id] = 0;
      std::sort(ranked.begin(), ranked.end());
      for (size_t i = 0; i < labels.size(); ++i) labels[i] = ranked[i].second;
    }
  }

 private:
  std::vector<Entry> centre_of(std::span<const uint32_t> labels) {
    for (const uint32_t label : labels) sum_.add(centroids_, label);
    std::vector<Entry> centre = sum_.take();
    normalise(centre);
    return centre;
  }

  float leaning_of(uint32_t label) const {
    float sum = 0;
    for (size_t e = centroids_.offsets[label]; e < centroids_.offsets[label + 1]; ++e) {
      sum += centroids_.values[e] * direction_[centroids_.ids[e]];
    }
    return sum;
  }

  const IdGroups& centroids_;
  const Context& context_;
  SparseSum sum_;
  std::vector<float> direction_;  // from the first centre to the second
};

// A range of the ordered labels that is to become `parts` nodes.
struct LabelRange {
  size_t begin;
  size_t size;
  size_t parts;
};

// The same number on each level, as few levels as possible.
size_t children_for(size_t labels, size_t most_children) {
  size_t levels = 1;
  for (size_t reach = most_children; reach < labels; reach *= most_children) ++levels;
  size_t children = 2;
  while (std::pow(children, levels) < static_cast<double>(labels)) ++children;
  return children;
}

// Halves the ranges until each is one node, and returns those in order.
std::vector<LabelRange> divide(std::vector<LabelRange> ranges, std::span<uint32_t> order,
                               std::span<Splitter> splitters, uint64_t seed) {
  const auto first_half = [](const LabelRange& range) {
    return LabelRange{range.begin, range.size * (range.parts / 2) / range.parts, range.parts / 2};
  };
  while (std::any_of(ranges.begin(), ranges.end(),
                     [](const LabelRange& range) { return range.parts > 1; })) {
    parallel_for(ranges.size(), splitters.size(), [&](size_t index, size_t thread) {
      const LabelRange& range = ranges[index];
      if (range.parts == 1 || range.parts == range.size) return;
      splitters[thread].split(order.subspan(range.begin, range.size), first_half(range).size,
                              Random(seed, range.begin * order.size() + range.size));
    });
    for (const LabelRange& range : std::exchange(ranges, {})) {
      const LabelRange half = first_half(range);
      if (half.parts > 0) ranges.push_back(half);
      ranges.push_back({range.begin + half.size, range.size - half.size, range.parts - half.parts});
    }
  }
  return ranges;
}

}  // namespace

IdGroups label_centroids(const Examples& examples, const FeatureSpace& space,
                         std::span<const Visit> visits, size_t labels, const Context& context) {
  std::vector<std::vector<uint32_t>> members(labels);
  for (const Visit& visit : visits) {
    for (const uint32_t label : examples[visit.example].labels) {
      if (members[label].size() < kExamplesPerCentroid) members[label].push_back(visit.example);
    }
  }
  const size_t threads = context.thread_count();
  std::vector<Featurizer> featurizers(threads, Featurizer(space));
  std::vector<SparseSum> sums(threads, SparseSum(space.size() + 1));
  std::vector<std::vector<Entry>> entries(labels);
  parallel_for(labels, threads, [&](size_t label, size_t thread) {
    context.check_stop();
    IdGroups vectors;
    for (const uint32_t i : members[label]) featurizers[thread].weigh(examples[i].terms, vectors);
    entries[label] = centroid_of(vectors, space.bias_id(), sums[thread]);
    entries[label].shrink_to_fit();
  });
  IdGroups centroids;
  for (const std::vector<Entry>& centroid : entries) {
    for (const auto [id, value] : centroid) {
      centroids.ids.push_back(id);
      centroids.values.push_back(value);
    }
    centroids.end_group();
  }
  return centroids;
}

Tree cluster_labels(const IdGroups& centroids, size_t most_children, uint64_t seed,
                    const Context& context) {
  size_t features = 0;
  for (const uint32_t id : centroids.ids) features = std::max<size_t>(features, id + 1);
  std::vector<Splitter> splitters(context.thread_count(), Splitter(centroids, features, context));
  std::vector<uint32_t> order(centroids.size());
  std::iota(order.begin(), order.end(), 0);

  std::vector<uint32_t> first_child{1};
  std::vector<uint32_t> labels;
  for (std::vector<LabelRange> level = {{0, order.size(), 1}}; !level.empty();) {
    std::vector<LabelRange> inner;
    for (const LabelRange& node : level) {
      const size_t children = node.size == 1 ? 0 : children_for(node.size, most_children);
      first_child.push_back(first_child.back() + children);
      labels.push_back(children == 0 ? order[node.begin] : Tree::kInner);
      if (children > 0) inner.push_back({node.begin, node.size, children});
    }
    level = divide(std::move(inner), order, splitters, seed);
  }
  return {std::move(first_child), std::move(labels), order.size()};
}

}  // namespace wordkiln
