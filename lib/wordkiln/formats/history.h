#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/model/model.h"

// A model's history as JSON, the same in the model file, in `info --json` and in the report.
namespace wordkiln {

std::string history_to_json(std::span<const EpochRecord> history);
// Throws Error.
std::vector<EpochRecord> history_from_json(std::string_view json);

}  // namespace wordkiln
