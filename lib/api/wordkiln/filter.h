// Filtering shards with one model or several.

#pragma once

#include <string>
#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/filter/settings.h"
#include "wordkiln/options/settings.h"
#include "wordkiln/wordkiln.h"

namespace wordkiln {

struct FilterStep {
  std::string name;    // if empty, that of the model's file
  TrainedModel model;  // a classifier, a regressor or a next-word model
  FilterConditions conditions;
  // Annotate with each label of the conditions and its probability, in place of the score. A
  // classifier's step that names no label does so anyway, with the likeliest.
  bool annotates_labels = false;
};

// From the keys label, min, max, top, keep and drop, with values as users type them.
WORDKILN_EXPORT FilterConditions parse_conditions(const Settings& settings,
                                                  const TrainedModel& model);

// Whether a path's name says that it holds steps in YAML, and not a model.
WORDKILN_EXPORT bool is_steps_file(const std::string& path);
// Opens the steps' models, and sets the options that the file gives.
WORDKILN_EXPORT std::vector<FilterStep> read_steps(const std::string& path, FilterOptions& options);

// Copies the records that pass every step from each file under `paths` to one of the same name in
// `directory`, in its format and with its compression. In a cluster every rank calls this, takes
// its share of the files, and gets the statistics of all.
WORDKILN_EXPORT FilterStats filter(const std::vector<FilterStep>& steps,
                                   const std::vector<std::string>& paths,
                                   const std::string& directory, const FilterOptions& options = {},
                                   const Context& context = {});

// What `options.stats` gets.
WORDKILN_EXPORT std::string to_json(const FilterStats& stats);

}  // namespace wordkiln
