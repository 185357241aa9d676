#pragma once

#include <memory>

#include "wordkiln/losses/loss.h"
#include "wordkiln/optim/row_access.h"
#include "wordkiln/options/choices.h"

namespace wordkiln {

// A yes-or-no term for each of `classes`: yes for an example's targets, no for all others. The
// scores are the products with the rows of `output` or, if that is null, the hidden values.
//
// The squared hinge is max(0, 1 - m)^2 / 2 of the margin m, continued as a straight line below
// m = -1. Its minimum lies at a score of 2p - 1 for a class of probability p.
std::unique_ptr<Loss> make_one_vs_all(RowAccess* output, size_t classes, BinaryLoss term);

}  // namespace wordkiln
