#pragma once

#include <memory>

#include "wordkiln/losses/loss.h"
#include "wordkiln/optim/row_access.h"

namespace wordkiln {

// The full softmax over all rows of `output`. Each of an example's targets adds its own
// cross-entropy, times the example's weight. A block reads the whole table three times, so large
// blocks are much faster than small ones.
std::unique_ptr<Loss> make_softmax(RowAccess& output);

}  // namespace wordkiln
