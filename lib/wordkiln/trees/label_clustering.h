#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/text/examples.h"
#include "wordkiln/text/features.h"
#include "wordkiln/trees/tree.h"

namespace wordkiln {

// For each label, the direction of the sum of the feature vectors of its visits.
IdGroups label_centroids(const Examples& examples, const FeatureSpace& space,
                         std::span<const Visit> visits, size_t labels, const Context& context);

// Clusters labels by balanced spherical k-means, as Parabel does, into the shallowest tree whose
// nodes have at most `most_children`. The result does not depend on the threads.
Tree cluster_labels(const IdGroups& centroids, size_t most_children, uint64_t seed,
                    const Context& context);

}  // namespace wordkiln
