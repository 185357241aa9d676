#include "wordkiln/text/label_tree.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wordkiln/base/error.h"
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
  Splitter(const IdGroups& centroids, size_t features)
      : centroids_(centroids), sum_(features), direction_(features) {}

  // Orders `labels` so that the first `count` are one cluster, and the rest the other.
  void split(std::span<uint32_t> labels, size_t count, Random random) {
    random.shuffle(labels);
    std::vector<std::pair<float, uint32_t>> ranked(labels.size());
    for (size_t round = 0; round < kRounds; ++round) {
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
  SparseSum sum_;
  std::vector<float> direction_;  // from the first centre to the second
};

// A run of the ordered labels that is to become `parts` nodes.
struct Run {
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

// Halves the runs until each is one node, and returns those in order.
std::vector<Run> divide(std::vector<Run> runs, std::span<uint32_t> order,
                        std::span<Splitter> splitters, uint64_t seed) {
  const auto first_half = [](const Run& run) {
    return Run{run.begin, run.size * (run.parts / 2) / run.parts, run.parts / 2};
  };
  while (std::any_of(runs.begin(), runs.end(), [](const Run& run) { return run.parts > 1; })) {
    parallel_for(runs.size(), splitters.size(), [&](size_t index, size_t thread) {
      const Run& run = runs[index];
      if (run.parts == 1 || run.parts == run.size) return;
      splitters[thread].split(order.subspan(run.begin, run.size), first_half(run).size,
                              Random(seed, run.begin * order.size() + run.size));
    });
    for (const Run& run : std::exchange(runs, {})) {
      const Run half = first_half(run);
      if (half.parts > 0) runs.push_back(half);
      runs.push_back({run.begin + half.size, run.size - half.size, run.parts - half.parts});
    }
  }
  return runs;
}

}  // namespace

size_t LabelTree::width() const {
  size_t most = 0;
  for (size_t node = 0; node < size(); ++node) most = std::max(most, child_count(node));
  return most;
}

size_t LabelTree::depth() const {
  const std::vector<uint32_t> parent = parents();
  size_t steps = 0;
  for (size_t node = size() - 1; node != 0; node = parent[node]) ++steps;
  return steps;
}

std::vector<uint32_t> LabelTree::parents() const {
  std::vector<uint32_t> parent(size());
  for (size_t node = 0; node < size(); ++node) {
    std::fill_n(parent.begin() + first_child[node], child_count(node), node);
  }
  return parent;
}

std::vector<uint32_t> LabelTree::leaves() const {
  std::vector<uint32_t> leaf(size() - std::count(labels.begin(), labels.end(), kInner));
  for (size_t node = 0; node < size(); ++node) {
    if (labels[node] != kInner) leaf[labels[node]] = node;
  }
  return leaf;
}

void LabelTree::check(size_t label_count) const {
  bool sound = first_child.size() == size() + 1 && first_child.front() == 1 &&
               first_child.back() == size() && labels.front() == kInner &&
               std::is_sorted(first_child.begin(), first_child.end());
  std::vector<bool> placed(label_count);
  for (size_t node = 0; sound && node < size(); ++node) {
    const uint32_t label = labels[node];
    if (label == kInner) {
      sound = child_count(node) > 0 && first_child[node] > node;
    } else {
      sound = child_count(node) == 0 && label < label_count && !placed[label];
      if (sound) placed[label] = true;
    }
  }
  if (!sound || std::count(placed.begin(), placed.end(), false) > 0) {
    throw Error("the model's label tree is not a tree of its labels; the file is damaged");
  }
}

IdGroups label_centroids(const Examples& examples, const FeatureSpace& space, size_t labels,
                         size_t threads) {
  std::vector<std::vector<uint32_t>> members(labels);
  for (size_t i = 0; i < examples.size(); ++i) {
    for (const uint32_t label : examples[i].labels) {
      if (members[label].size() < kExamplesPerCentroid) members[label].push_back(i);
    }
  }
  std::vector<Featurizer> featurizers(threads, Featurizer(space));
  std::vector<SparseSum> sums(threads, SparseSum(space.size() + 1));
  std::vector<std::vector<Entry>> entries(labels);
  parallel_for(labels, threads, [&](size_t label, size_t thread) {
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

LabelTree cluster_labels(const IdGroups& centroids, size_t most_children, uint64_t seed,
                         size_t threads) {
  size_t features = 0;
  for (const uint32_t id : centroids.ids) features = std::max<size_t>(features, id + 1);
  std::vector<Splitter> splitters(threads, Splitter(centroids, features));
  std::vector<uint32_t> order(centroids.size());
  std::iota(order.begin(), order.end(), 0);

  LabelTree tree{.first_child = {1}};
  for (std::vector<Run> level = {{0, order.size(), 1}}; !level.empty();) {
    std::vector<Run> inner;
    for (const Run& node : level) {
      const size_t children = node.size == 1 ? 0 : children_for(node.size, most_children);
      tree.first_child.push_back(tree.first_child.back() + children);
      tree.labels.push_back(children == 0 ? order[node.begin] : LabelTree::kInner);
      if (children > 0) inner.push_back({node.begin, node.size, children});
    }
    level = divide(std::move(inner), order, splitters, seed);
  }
  return tree;
}

}  // namespace wordkiln
