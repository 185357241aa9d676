#pragma once

#include <memory>

#include "wordkiln/base/context.h"
#include "wordkiln/compress/pruning.h"

namespace wordkiln {

// The arguments must outlive the result.
std::unique_ptr<Pruner> make_embedding_pruner(const Model& model, const Context& context);

}  // namespace wordkiln
