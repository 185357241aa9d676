// Labels, next words and scores for many records.

#pragma once

#include <memory>
#include <vector>

#include "wordkiln/model/predictor.h"
#include "wordkiln/records.h"
#include "wordkiln/wordkiln.h"

namespace wordkiln {

// For one thread's use, while the model lasts. A model that predicts nothing is a usage error.
WORDKILN_EXPORT std::unique_ptr<Predictor> make_predictor(const TrainedModel& model);

// The answers for each record, in their order. Their ids are of `labels()` or, for a model that
// has none, of `words()`. Under `bad_records: reply` a bad record has no answers. To stream them,
// give a predictor to each worker of `process_records`.
WORDKILN_EXPORT std::vector<std::vector<Prediction>> predict(const TrainedModel& model,
                                                             const Source& source,
                                                             const Question& question = {},
                                                             const Context& context = {});

// A regressor's score for each record. Under `bad_records: reply` that of a bad record is NaN.
WORDKILN_EXPORT std::vector<double> estimate(const TrainedModel& model, const Source& source,
                                             const Context& context = {});

}  // namespace wordkiln
