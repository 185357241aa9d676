#pragma once

#include <memory>

#include "wordkiln/losses/loss.h"

namespace wordkiln {

// The full softmax with no output table: the first `classes` hidden values are the logits. Each of
// an example's targets adds its own cross-entropy, times the example's weight.
std::unique_ptr<Loss> make_linear_softmax(size_t classes);

}  // namespace wordkiln
