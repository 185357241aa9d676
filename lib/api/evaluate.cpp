#include "wordkiln/evaluate.h"

#include <algorithm>

#include "model_state.h"
#include "wordkiln/base/supervise.h"
#include "wordkiln/embedding/next_item.h"
#include "wordkiln/io/output_file.h"
#include "wordkiln/kind/scoring.h"
#include "wordkiln/options/values.h"
#include "wordkiln/report/report.h"

namespace wordkiln {
namespace {

void check_task_suits(const Kind& kind, const std::string& task) {
  const auto owners =
      kind_names([&](const Kind& other) { return other.traits().task.name == task; });
  if (owners.empty() || is_word_task(task) || kind.traits().task.name == task) return;
  throw UsageError("$task {} is for {} models, not for {}", task, join_names(owners), kind.name());
}

}  // namespace

std::vector<std::string_view> eval_task_names() {
  std::vector<std::string_view> names;
  for (const EvalTask& task : word_tasks()) names.push_back(task.name);
  for (const auto& kind : all_kinds()) {
    const std::string_view name = kind->traits().task.name;
    if (std::count(names.begin(), names.end(), name) == 0) names.push_back(name);
  }
  return names;
}

Evaluation evaluate(const TrainedModel& model, const Source& data, const EvalOptions& options,
                    const Context& context) {
  const TrainedModel::State& state = model.state();
  const EvalTask& own = state.kind().traits().task;
  if (model.labels().empty() && (options.threshold || options.at_precision || options.per_label)) {
    throw UsageError(
        "$threshold, $at_precision and $per_label are for classifiers, and {} is not one",
        state.name());
  }
  if (options.k == 0U || options.restrict_vocab == 0)
    throw UsageError("$k and $restrict_vocab must be 1 or more");
  const std::string_view task = options.task.empty() ? own.name : std::string_view(options.task);
  if ((options.hold_out_last || options.by) && task != next_item_task().name)
    throw UsageError("$hold_out_last and $by are for the task next-item, and this is {}", task);
  TestSettings settings = test_settings(state.kind(), options);
  if (options.per_record) {
    if (settings.task.empty()) settings.task = own.name;
    if (!own.scores_each_record || settings.task != own.name)
      throw UsageError("$per_record is for the perplexity of a next-word model");
  }
  check_task_suits(state.kind(), settings.task);
  return supervised(context, [&](const Context& inner) {
    TestInput input(data, inner);
    return load_test_file(input, own, settings, inner).evaluate(state.model, inner);
  });
}

void write_report(const TrainedModel& model, const std::string& path,
                  const std::vector<Source>& data, const EvalOptions& options,
                  const Context& context) {
  check_output(path, {&model.path(), 1});
  if (!data.empty()) check_task_suits(model.state().kind(), options.task);
  const std::string title = model.path().empty() ? model.options().model
                                                 : model.path().substr(model.path().rfind('/') + 1);
  const std::string page = supervised(context, [&](const Context& inner) {
    return report_page(content_of(model), title, data, options, inner);
  });
  OutputFile file(path, compression_named_by(path));
  file.write(page);
  file.commit();
}

}  // namespace wordkiln
