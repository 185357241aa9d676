#pragma once

#include <memory>

#include "wordkiln/losses/class_tree.h"
#include "wordkiln/losses/loss.h"
#include "wordkiln/optim/row_access.h"

namespace wordkiln {

// A logistic term for each node on each target's path. `nodes` has a row for each node of `tree`.
std::unique_ptr<Loss> make_hsigmoid(RowAccess& nodes, const ClassTree& tree);

}  // namespace wordkiln
