#pragma once

#include <memory>

#include "wordkiln/model/predictor.h"

namespace wordkiln {

// Answers with a regressor. Throws Error if the model's parts do not fit each other.
std::unique_ptr<Predictor> open_regressor(const Model& model);

}  // namespace wordkiln
