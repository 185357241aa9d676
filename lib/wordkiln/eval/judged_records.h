#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "wordkiln/data/record_pipeline.h"
#include "wordkiln/model/model.h"
#include "wordkiln/model/predictor.h"

namespace wordkiln {

// What a classifier made of one labelled record.
struct JudgedRecord {
  const Record* record = nullptr;
  std::vector<uint32_t> truths;     // those of its labels that the model has, ascending
  size_t unknown_truths = 0;        // its other labels, which are always missed
  std::vector<Prediction> ranking;  // likeliest first; empty if the record has no label
  std::optional<double> log_loss;   // for its labels or shares that the model has, if any

  size_t truth_count() const { return truths.size() + unknown_truths; }
  bool is_true(uint32_t label) const;
};

// Predicts in parallel, and calls `take` for each record in the input's order. A ranking has every
// label or, if there are very many, the best 100 or `k`.
void judge_records(const Model& model, const Predictor& predictor, RecordStream& records, size_t k,
                   size_t threads, const std::function<void(const JudgedRecord&)>& take);

}  // namespace wordkiln
