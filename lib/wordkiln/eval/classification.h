#pragma once

#include "wordkiln/eval/classification_tally.h"
#include "wordkiln/eval/judged_records.h"
#include "wordkiln/eval/test_set.h"

namespace wordkiln {

// Of records that were not scored, or could only be missed.
void warn_of_gaps(std::string_view input, const ClassificationTally& tally, const Context& context);

// Scores a model that has labels on labelled records.
EvalTask classification_task(MakePredictor make_predictor);

}  // namespace wordkiln
