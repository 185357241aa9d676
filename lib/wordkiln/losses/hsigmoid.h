#pragma once

#include <memory>

#include "wordkiln/losses/loss.h"
#include "wordkiln/optim/row_access.h"

namespace wordkiln {

// A logistic term for each node on each target's path. `paths` are from `Tree::paths`.
std::unique_ptr<Loss> make_hsigmoid(RowAccess& nodes, const IdGroups& paths,
                                    std::span<const float> rates = {});

// The same loss for BlockLayout::by_target. A target's path meets its whole context in one dense
// product, and its nodes are updated before the next target's. Most targets leave out the first
// `top_levels` nodes of their paths.
std::unique_ptr<Loss> make_hsigmoid_by_target(RowAccess& nodes, const IdGroups& paths,
                                              std::span<const float> rates, size_t top_levels);

}  // namespace wordkiln
