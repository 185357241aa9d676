#include "wordkiln/encoders/node_problems.h"

#include <algorithm>

#include "wordkiln/base/threads.h"
#include "wordkiln/encoders/visit_chunks.h"
#include "wordkiln/kernels/row_index.h"

namespace wordkiln {
namespace {

// A node's chunk begins by listing the node's rows, which a longer one makes up for.
constexpr size_t kLargestNodeChunk = 8192;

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

}  // namespace wordkiln
