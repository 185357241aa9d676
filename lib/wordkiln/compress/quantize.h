#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/compress/pruning.h"
#include "wordkiln/compress/table_coding.h"

namespace wordkiln {

struct QuantizerSettings {
  // The ways in which the input table may be coded, finest first. Empty: 8 bits a weight, or what
  // serves `max_size` best.
  std::vector<Coding> codings;
  // Whether the output table is coded too. Unset: only if it is large.
  std::optional<bool> codes_output;
  // At most this many rows of the input table stay, or single weights of a sparse one.
  std::optional<size_t> keep;
  std::optional<uint64_t> max_size;
  // The bytes of the file that a model will be saved in. It must not read the tables' data.
  std::function<uint64_t(const Model&)> file_size;
  // If set, a model that has lost rows passes through this before it is coded.
  std::function<Model(const Model&)> retrain;
};

// A smaller model that is used as the original is. Word vectors lose their output table, which only
// training reads. Throws an Error that gives the smallest size if `max_size` cannot be met.
Model quantize(const Model& model, const Pruner& pruner, const QuantizerSettings& options,
               const Context& context);

}  // namespace wordkiln
