#include "wordkiln/filter.h"

#include "model_state.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/base/supervise.h"
#include "wordkiln/filter/filter_files.h"
#include "wordkiln/filter/steps_file.h"
#include "wordkiln/filter/tally.h"
#include "wordkiln/io/output_file.h"

namespace wordkiln {
namespace {

Step prepare(const FilterStep& step, bool is_alone) {
  TrainedModel::State& state = step.model.state();
  std::string name = step.name;
  if (name.empty())
    name = state.path.empty() ? "score" : label_from_path(state.path, LabelFrom::file);
  try {
    return {name, state.model, state.borrow_predictor(), step.conditions, step.annotates_labels};
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", is_alone ? state.name() : "step " + quote(name), error.marked());
  }
}

}  // namespace

FilterConditions parse_conditions(const Settings& settings, const TrainedModel& model) {
  return read_conditions(settings, model.labels());
}

bool is_steps_file(const std::string& path) {
  const std::string name = ascii_lower(path);
  return name.ends_with(".yaml") || name.ends_with(".yml");
}

std::vector<FilterStep> read_steps(const std::string& path, FilterOptions& options) {
  if (!options.stats.empty()) check_output(options.stats, {&path, 1});
  std::vector<FilterStep> steps;
  for (const WrittenStep& step : read_steps_file(path, options)) {
    const auto same = std::find_if(steps.begin(), steps.end(), [&](const FilterStep& earlier) {
      return earlier.model.path() == step.model;
    });
    const TrainedModel model = same != steps.end() ? same->model : TrainedModel(step.model);
    steps.push_back({step.name, model, parse_conditions(step.conditions, model)});
  }
  return steps;
}

FilterStats filter(const std::vector<FilterStep>& steps, const std::vector<std::string>& paths,
                   const std::string& directory, const FilterOptions& options,
                   const Context& context) {
  Steps prepared;
  for (const FilterStep& step : steps) {
    prepared.add(prepare(step, steps.size() == 1));
    if (!options.stats.empty() && is_among_inputs(options.stats, {&step.model.path(), 1}))
      throw UsageError("{}: this is a model; choose another $stats", printable(options.stats));
  }
  return supervised(context, [&](const Context& inner) {
    return filter_files(prepared, paths, directory, options, inner);
  });
}

std::string to_json(const FilterStats& stats) { return stats_json(stats); }

}  // namespace wordkiln
