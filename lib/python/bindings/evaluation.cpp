#include "arrays.h"
#include "context.h"
#include "sources.h"
#include "text.h"
#include "vector_choices.h"
#include "wordkiln/evaluate.h"
#include "wordkiln/options.h"

namespace wordkiln::python {
namespace {

void make_eval_options(EvalOptions* self, std::string_view task,
                       std::optional<size_t> restrict_vocab, std::optional<size_t> k,
                       std::optional<double> threshold, std::optional<double> at_precision,
                       bool per_label, std::string_view pooling, std::optional<std::string> by,
                       bool hold_out_last) {
  EvalOptions options{
      .k = k, .threshold = threshold, .at_precision = at_precision, .per_label = per_label};
  const std::vector<std::string_view> tasks = eval_task_names();
  if (!task.empty()) options.task = tasks[parse_choice(task, tasks)];
  if (restrict_vocab) options.restrict_vocab = *restrict_vocab;
  options.pooling = parse_pooling(pooling);
  if (by) options.by = parse_ranking(*by);
  options.hold_out_last = hold_out_last;
  new (self) EvalOptions(std::move(options));
}

Array<double> perplexities(const TrainedModel& model, const Records& records, Caller& caller) {
  std::vector<double> all;
  EvalOptions options;
  options.per_record = [&](std::span<const Metric> metrics) {
    all.push_back(std::get<double>(metrics.front().value));
  };
  caller.run([&](const Context& context) { evaluate(model, records.source, options, context); });
  return to_array(std::move(all));
}

}  // namespace

void bind_evaluation(nb::module_& module) {
  nb::class_<EvalOptions>(module, "EvalOptions").def("__init__", make_eval_options);
  module.def("perplexities", perplexities);
  module.def("evaluate", [](const TrainedModel& model, const Records& records,
                            const EvalOptions& options, Caller& caller) {
    return to_json(caller.run(
        [&](const Context& context) { return evaluate(model, records.source, options, context); }));
  });
  module.def("write_report",
             [](const TrainedModel& model, const Text& path, const std::vector<Records>& data,
                const EvalOptions& options, Caller& caller) {
               caller.run([&](const Context& context) {
                 write_report(model, path, sources_of(data), options, context);
               });
             });
}

}  // namespace wordkiln::python
