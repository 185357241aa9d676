#include "wordkiln/filter.h"

#include "model_state.h"
#include "wordkiln/base/supervise.h"
#include "wordkiln/filter/filter_files.h"

namespace wordkiln {

FilterCounts filter(const TrainedModel& model, const std::vector<std::string>& paths,
                    const std::string& directory, const FilterOptions& options,
                    const Context& context) {
  if (model.labels().empty())
    throw UsageError("{}: this model has no labels; filter needs a classifier",
                     model.state().name());
  const auto predictor = model.state().borrow_predictor();
  return supervised(context, [&](const Context& inner) {
    return filter_files(*predictor, paths, directory, options, inner);
  });
}

}  // namespace wordkiln
