// Scoring a model.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/eval/evaluation.h"
#include "wordkiln/records.h"
#include "wordkiln/wordkiln.h"

namespace wordkiln {

// The values of `EvalOptions::task`.
WORDKILN_EXPORT std::vector<std::string_view> eval_task_names();

// Analogies and word pairs are read from a source of one file; all else from any source.
WORDKILN_EXPORT Evaluation evaluate(const TrainedModel& model, const Source& data,
                                    const EvalOptions& options = {}, const Context& context = {});

// One HTML page that needs nothing else: what the model is, how its training went, and how it does
// on each of `data`.
WORDKILN_EXPORT void write_report(const TrainedModel& model, const std::string& path,
                                  const std::vector<Source>& data = {},
                                  const EvalOptions& options = {}, const Context& context = {});

}  // namespace wordkiln
