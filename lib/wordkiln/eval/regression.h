#pragma once

#include <functional>
#include <vector>

#include "wordkiln/eval/test_set.h"
#include "wordkiln/model/predictor.h"

namespace wordkiln {

// The true scores of some records, and a regressor's estimates of them.
struct Estimates {
  std::vector<double> truths;
  std::vector<double> guesses;

  std::vector<Metric> metrics() const;
};

// Estimates in parallel, and calls `take`, if it is given, for each record in the input's order.
// Throws Error, naming `name`, if there are no records.
Estimates estimate_records(const Predictor& predictor, RecordStream& records,
                           const std::string& name, size_t threads,
                           const std::function<void(const Record&, double)>& take = {});

// Scores a regressor on records that have scores.
EvalTask regression_task(MakePredictor make_predictor);

}  // namespace wordkiln
