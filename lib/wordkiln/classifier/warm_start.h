#pragma once

#include <cstdint>
#include <vector>

#include "wordkiln/model/model.h"
#include "wordkiln/text/features.h"
#include "wordkiln/trees/label_clustering.h"

// Starting a classifier from `init`: an earlier classifier, or word vectors.
namespace wordkiln {

// Gives `options` the shape of `initial`. Throws UsageError where they ask for another.
void adopt_options(const Model& initial, Options& options);

// Those of a classifier, or just the words of anything else.
FeatureList features_to_keep(const Model& initial);

// Copies the old weights into the tables of a flat head; `output` is empty for a linear one.
void start_flat_head(const Model& initial, const Model& model, const FeatureSpace& space,
                     MatrixView<float> input, MatrixView<float> output, const Context& context);

// Copies an old regressor's weights into each column.
void start_regressor(const Model& initial, const FeatureSpace& space, MatrixView<float> input);

// An old label tree, with its labels renumbered and the new ones in a subtree of its root.
class GrownTree {
 public:
  GrownTree(const Model& initial, const Vocabulary& labels, const IdGroups& centroids,
            size_t most_children, uint64_t seed, const Context& context);

  const Tree& tree() const { return tree_; }
  // For each node, the features that it had weights for, as `space` numbers them.
  std::vector<std::vector<uint32_t>> old_features(const FeatureSpace& space) const;
  void copy_weights(const FeatureSpace& space, const IdGroups& rows, MatrixView<float> table) const;

 private:
  template <class Visit>
  void for_each_weight(const FeatureSpace& space, const Visit& visit) const;

  const Model& initial_;
  Tree tree_;
  std::vector<uint32_t> new_nodes_;  // for each old node
};

}  // namespace wordkiln
