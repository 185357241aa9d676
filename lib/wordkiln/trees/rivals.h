#pragma once

#include <span>

#include "wordkiln/text/examples.h"
#include "wordkiln/text/features.h"
#include "wordkiln/trees/tree.h"

namespace wordkiln {

// For each visit, up to `count` nodes to which a search might wrongly take it: the parents of the
// labels whose centroids are nearest to it, less those of its own labels. The result does not
// depend on the threads.
IdGroups rival_nodes(const Tree& tree, const IdGroups& centroids, const Examples& examples,
                     const FeatureSpace& space, std::span<const Visit> visits, size_t count,
                     const Context& context);

}  // namespace wordkiln
