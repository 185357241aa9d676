#include "wordkiln/trees/rivals.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wordkiln/base/memory.h"
#include "wordkiln/base/threads.h"

namespace wordkiln {
namespace {

// A feature that more labels have says little about which of them a record resembles.
constexpr size_t kLabelsPerFeature = 64;
constexpr size_t kVisitsPerBatch = 1024;

struct Scored {
  float score;
  uint32_t id;

  bool operator<(const Scored& other) const {  // the best comes first
    return std::pair(other.score, id) < std::pair(score, other.id);
  }
};

// For each feature, the labels in whose centroids it is largest.
IdGroups labels_by_feature(const IdGroups& centroids, size_t features) {
  std::vector<size_t> ends(features + 1);
  for (const uint32_t feature : centroids.ids) ++ends[feature + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Scored> all(centroids.ids.size());
  for (uint32_t label = 0; label < centroids.size(); ++label) {
    for (size_t e = centroids.offsets[label]; e < centroids.offsets[label + 1]; ++e)
      all[ends[centroids.ids[e]]++] = {centroids.values[e], label};
  }
  IdGroups index;
  for (size_t feature = 0, begin = 0; feature < features; begin = ends[feature++]) {
    const auto labels = std::span(all).subspan(begin, ends[feature] - begin);
    const auto kept = labels.first(std::min(labels.size(), kLabelsPerFeature));
    std::partial_sort(labels.begin(), kept.end(), labels.end());
    for (const auto [value, label] : kept) {
      index.ids.push_back(label);
      index.values.push_back(value);
    }
    index.end_group();
  }
  return index;
}

// Each thread has its own.
class RivalFinder {
 public:
  RivalFinder(const Tree& tree, const IdGroups& index, const FeatureSpace& space)
      : index_(index), featurizer_(space), sums_(tree.classes()), best_(tree.size()) {
    for (size_t label = 0; label < tree.classes(); ++label)
      parents_.push_back(tree.parent(tree.leaf(label)));
  }

  void add_rivals(const Example& example, size_t count, IdGroups& rivals) {
    score_nodes(example);
    for (const uint32_t label : example.labels) best_[parents_[label]] = 0;
    ranked_.clear();
    for (const uint32_t node : nodes_) {
      if (const float score = std::exchange(best_[node], 0); score > 0)
        ranked_.push_back({score, node});
    }
    const auto kept = std::span(ranked_).first(std::min(count, ranked_.size()));
    std::partial_sort(kept.begin(), kept.end(), std::span(ranked_).end());
    for (const Scored& rival : kept) rivals.ids.push_back(rival.id);
    rivals.end_group();
  }

 private:
  // A node scores as its best label does.
  void score_nodes(const Example& example) {
    vector_.clear();
    featurizer_.weigh(example.terms, vector_);
    size_t entries = 0;
    for (size_t k = 0; k < vector_.ids.size(); ++k) {
      const uint32_t feature = vector_.ids[k];
      for (size_t e = index_.offsets[feature]; e < index_.offsets[feature + 1]; ++e, ++entries)
        sums_[index_.ids[e]] += vector_.values[k] * index_.values[e];
    }
    nodes_.resize(entries);
    size_t found = 0;
    for (const uint32_t feature : vector_.ids) {
      for (const uint32_t label : index_[feature]) {  // without a branch, which would be random
        float& best = best_[nodes_[found] = parents_[label]];
        found += best == 0 ? 1 : 0;
        best = std::max(best, std::exchange(sums_[label], 0));
      }
    }
    nodes_.resize(found);
  }

  const IdGroups& index_;
  Featurizer featurizer_;
  std::vector<uint32_t> parents_;  // of each label
  IdGroups vector_;
  std::vector<float> sums_;  // for each label; all 0 between calls
  std::vector<float> best_;  // for each node; the same
  std::vector<uint32_t> nodes_;
  std::vector<Scored> ranked_;
};

}  // namespace

IdGroups rival_nodes(const Tree& tree, const IdGroups& centroids, const Examples& examples,
                     const FeatureSpace& space, std::span<const Visit> visits, size_t count,
                     const Context& context) {
  if (count == 0) return {};
  const IdGroups index = labels_by_feature(centroids, space.size() + 1);
  std::vector<RivalFinder> finders(context.thread_count(), RivalFinder(tree, index, space));
  std::vector<IdGroups> batches(divide_up(visits.size(), kVisitsPerBatch));
  parallel_for(batches.size(), finders.size(), [&](size_t batch, size_t thread) {
    context.check_stop();
    const auto rest = visits.subspan(batch * kVisitsPerBatch);
    for (const Visit& visit : rest.first(std::min(rest.size(), kVisitsPerBatch)))
      finders[thread].add_rivals(examples[visit.example], count, batches[batch]);
  });
  IdGroups rivals;
  for (const IdGroups& batch : batches) {
    for (size_t i = 0; i < batch.size(); ++i) {
      rivals.ids.insert(rivals.ids.end(), batch[i].begin(), batch[i].end());
      rivals.end_group();
    }
  }
  return rivals;
}

}  // namespace wordkiln
