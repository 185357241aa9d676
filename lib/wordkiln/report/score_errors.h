#pragma once

#include "wordkiln/eval/test_set.h"

namespace wordkiln {

// Scores a regressor as `eval` does, and in the same pass adds the breakdowns "estimates" and
// "largest errors".
Evaluation study_score_errors(const Model& model, TestInput& input, const Context& context);

// The words that raise a regressor's score most, and those that lower it most.
Breakdown telling_words(const Model& model);

}  // namespace wordkiln
