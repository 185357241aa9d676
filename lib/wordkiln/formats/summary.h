#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "wordkiln/model/model.h"

namespace wordkiln {

using Summary = std::vector<std::pair<std::string, std::variant<std::string, uint64_t, double>>>;

// What a model is, for `info` and the report: its kind, its sizes, its progress and its metadata.
Summary summary_of(const Model& model);

// Whether it came from a file of vectors alone, so that its options, apart from `dim`, mean
// nothing.
bool holds_only_vectors(const Model& model);

}  // namespace wordkiln
