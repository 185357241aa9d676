#pragma once

#include <memory>

#include "wordkiln/base/context.h"
#include "wordkiln/compress/pruning.h"

namespace wordkiln {

// Keeps whole features or, of sparse weights, single ones.
std::unique_ptr<Pruner> make_feature_pruner(const Model& model, const Context& context);

}  // namespace wordkiln
