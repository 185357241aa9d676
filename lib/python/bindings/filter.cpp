#include "wordkiln/filter.h"

#include "context.h"
#include "text.h"

namespace wordkiln::python {
namespace {

void make_step(FilterStep* self, const Text& name, const TrainedModel& model,
               const Keywords& keywords, bool annotates_labels) {
  Settings settings;
  append_settings(keywords, settings);
  new (self) FilterStep{name, model, parse_conditions(settings, model), annotates_labels};
}

// Gives the statistics as JSON, and how many files were finished before.
std::pair<std::string, uint64_t> filter_shards(std::vector<FilterStep> steps,
                                               const std::optional<Text>& steps_file,
                                               const std::vector<Text>& paths,
                                               const Text& directory, bool annotate,
                                               const Text& annotate_in, const Text& rejects,
                                               const Text& stats_file, const InputOptions& reading,
                                               bool resume, Caller& caller) {
  FilterOptions options{annotate, annotate_in, rejects, stats_file, reading, resume};
  const FilterStats stats = caller.run([&](const Context& context) {
    if (steps_file) steps = read_steps(*steps_file, options);
    options.annotate = options.annotate || annotate;
    return filter(steps, strings_of(paths), directory, options, context);
  });
  return {to_json(stats), stats.finished_before};
}

}  // namespace

void bind_filter(nb::module_& module) {
  nb::class_<FilterStep>(module, "FilterStep").def("__init__", make_step);
  module.def("is_steps_file", [](const Text& path) { return is_steps_file(path); });
  module.def("filter", filter_shards);
}

}  // namespace wordkiln::python
