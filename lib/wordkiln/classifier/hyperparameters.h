#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wordkiln/classifier/data.h"
#include "wordkiln/options/options.h"

namespace wordkiln {

// Throws UsageError if no loss and head fit `options`. It needs no data.
void check_classifier_options(const Options& options);

// The ways worth trying to fill in what `options` leave at `auto`, the most promising first.
std::vector<Options> candidate_options(const Options& options, const ClassifierData& data);

// `candidate` with naive-Bayes weights, if `options` leave that open and they are worth a trial.
std::optional<Options> with_naive_bayes(Options candidate, const Options& options,
                                        const ClassifierData& data);

// The one way to take when there are too few records to compare any, or trials would cost too much.
Options options_without_trials(const Options& options, const ClassifierData& data, size_t epochs);

// For an audit. A hinge may pick the best label more often, but does not tell an unlikely one from
// an absurd one.
Options options_for_judging(Options options, const ClassifierData& data);

// About how many multiply-adds one visit to one record takes.
double cost_of_visit(const Options& options, const ClassifierData& data);

// "loss softmax, head low_rank (dim 128), epochs 15"
std::string describe_hyperparameters(const Options& options);

}  // namespace wordkiln
