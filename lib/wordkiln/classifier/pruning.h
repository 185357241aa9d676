#pragma once

#include <memory>

#include "wordkiln/compress/pruning.h"

namespace wordkiln {

// Keeps whole features or, of sparse weights, single ones.
std::unique_ptr<Pruner> make_feature_pruner(const Model& model);

}  // namespace wordkiln
