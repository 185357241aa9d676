#include "wordkiln/kind/scoring.h"

#include "wordkiln/base/error.h"
#include "wordkiln/options/values.h"
#include "wordkiln/vectors/pooling.h"

namespace wordkiln {
namespace {

std::string valid_task_of(const Kind& kind, const Options& options) {
  if (options.valid_task.empty()) return {};
  std::vector<std::string_view> names;
  for (const EvalTask& task : word_tasks()) names.push_back(task.name);
  if (!is_word_task(kind.traits().task.name)) names.push_back(kind.traits().task.name);
  try {
    return std::string(names[parse_choice(options.valid_task, names)]);
  } catch (const UsageError& error) {
    throw UsageError("$valid_task: {}", error.marked());
  }
}

}  // namespace

Embedder embedder_of(const Kind& kind, const Model& model, Pooling pooling) {
  if (pooling == Pooling::mean || !pools_words(kind)) return kind.embedder(model);
  const auto weighted = std::make_shared<const WeightedPooling>(model);
  return [weighted, vector = std::vector<float>(weighted->dim())](const Record& record) mutable {
    weighted->pool(record, vector);
    return std::span<const float>(vector);
  };
}

TestSettings test_settings(const Kind& kind, const EvalOptions& options) {
  TestSettings settings{options, /*once=*/true};
  settings.embedder = [&kind](const Model& model, Pooling pooling) {
    return embedder_of(kind, model, pooling);
  };
  return settings;
}

TestSettings validation_settings(const Kind& kind, const Options& options) {
  TestSettings settings = test_settings(
      kind, {.task = valid_task_of(kind, options), .hold_out_last = options.hold_out_last});
  settings.once = false;
  settings.validates = true;
  return settings;
}

Validator make_validator(const Kind& kind, const Options& options, std::span<const Source> sources,
                         const Context& context) {
  const TestSettings settings = validation_settings(kind, options);
  if (sources.empty()) return {};
  return [files = load_test_files(sources, kind.traits().task, settings, context)](
             const Model& model, const Context& scoring) {
    std::vector<Score> scores;
    for (const TestFile& file : files) {
      for (Score& score : scores_of(file.evaluate(model, scoring)))
        scores.push_back(std::move(score));
    }
    return scores;
  };
}

}  // namespace wordkiln
