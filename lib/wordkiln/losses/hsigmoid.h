#pragma once

#include <memory>

#include "wordkiln/losses/loss.h"
#include "wordkiln/optim/row_access.h"

namespace wordkiln {

// A logistic term for each node on each target's path. `paths` are from `Tree::paths`.
std::unique_ptr<Loss> make_hsigmoid(RowAccess& nodes, const IdGroups& paths);

}  // namespace wordkiln
