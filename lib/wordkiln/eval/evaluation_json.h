#pragma once

#include <span>
#include <string>

#include "wordkiln/base/json.h"
#include "wordkiln/eval/evaluation.h"

namespace wordkiln {

void write_cell(JsonWriter& json, const Cell& cell);
// Adds a field for each to the open object.
void write_metrics(JsonWriter& json, std::span<const Metric> metrics);

// The object that `eval --json` prints. A breakdown is a list with an object for each row.
std::string to_json(const Evaluation& evaluation);

}  // namespace wordkiln
