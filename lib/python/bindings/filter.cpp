#include "wordkiln/filter.h"

#include "context.h"
#include "text.h"

namespace wordkiln::python {
namespace {

using Thresholds = std::vector<std::pair<Text, float>>;

std::vector<FilterRule> rules_of(const Thresholds& thresholds) {
  std::vector<FilterRule> rules;
  for (const auto& [label, threshold] : thresholds) rules.push_back({label, threshold});
  return rules;
}

nb::dict filter_shards(const TrainedModel& model, const std::vector<Text>& paths,
                       const Text& directory, const Thresholds& keep, const Thresholds& drop,
                       const Text& annotate, const Text& annotate_in, const InputOptions& reading,
                       bool resume, Caller& caller) {
  const FilterOptions options{rules_of(keep), rules_of(drop), annotate,
                              reading,        resume,         annotate_in};
  const FilterCounts counts = caller.run([&](const Context& context) {
    return filter(model, strings_of(paths), directory, options, context);
  });
  nb::dict result;
  result["files"] = counts.files;
  result["finished_before"] = counts.finished_before;
  result["records"] = counts.records;
  result["kept"] = counts.kept;
  return result;
}

}  // namespace

void bind_filter(nb::module_& module) { module.def("filter", filter_shards); }

}  // namespace wordkiln::python
