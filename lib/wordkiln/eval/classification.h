#pragma once

#include "wordkiln/eval/judged_records.h"
#include "wordkiln/eval/test_set.h"

namespace wordkiln {

// Scores a model that has labels on labelled records.
EvalTask classification_task(MakePredictor make_predictor);

}  // namespace wordkiln
