#include "wordkiln/eval/evaluation.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/eval/classification.h"
#include "wordkiln/eval/perplexity.h"
#include "wordkiln/eval/word_file.h"
#include "wordkiln/eval/word_tests.h"
#include "wordkiln/io/line_reader.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/io/record_reader.h"
#include "wordkiln/options/option_list.h"

namespace wordkiln {
namespace {

struct Task {
  std::string_view name;
  uint32_t models;
  std::unique_ptr<TestSet> (*load)(std::unique_ptr<LineReader>, const EvalOptions&, Progress&);
};

constexpr Task kTasks[] = {
    {"analogy", kEveryKind, load_analogies},
    {"similarity", kEveryKind, load_word_pairs},
    {"next-item", set_of(ModelKind::skipgram, ModelKind::cbow), load_sequences},
    {"classification", set_of(ModelKind::classifier), load_labelled},
    {"lm", set_of(ModelKind::lm), load_running_text},
};

// The first lines that have content. They last until `lines` is read.
std::vector<std::string_view> sample_of(LineReader& lines) {
  constexpr size_t kSampleBytes = 64 << 10;
  std::vector<std::string_view> sample;
  for (std::string_view rest = lines.peek(kSampleBytes); !rest.empty();) {
    const std::string_view line = rest.substr(0, find_line_ending(rest));
    if (has_content(line)) sample.push_back(line);
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  }
  return sample;
}

std::string_view detect_task(LineReader& lines, ModelKind kind, const EvalOptions& options) {
  // Labelled rows can look just like word pairs, and they are what a classifier is for.
  if (kind == ModelKind::classifier) return "classification";
  const std::vector<std::string_view> sample = sample_of(lines);
  if (sample.empty())
    throw Error("{}: the file is empty, so there is nothing to score", lines.name());
  const bool has_lists = sample[0].starts_with('{') || sample[0].starts_with('[');
  if (!has_lists && looks_like_analogies(sample)) return "analogy";
  if (!has_lists && looks_like_word_pairs(sample)) return "similarity";
  if (kind == ModelKind::lm) return "lm";
  if (sample[0].find(kLabelPrefix) != std::string_view::npos) {
    throw Error("{}: the file is labelled, but the model is not a classifier", lines.name());
  }
  if (options.text_is_sequences) return "next-item";
  throw Error(
      "{}: neither analogies (': section', then lines of four words) nor word pairs (two words and "
      "a number, and no other column); to score sequences, add $task next-item",
      lines.name());
}

const Task& find_task(std::string_view name, ModelKind kind) {
  for (const Task& task : kTasks) {
    if (task.name != name) continue;
    if ((task.models & set_of(kind)) != 0) return task;
    throw UsageError("$task {} is for {} models, not for {}", name, model_names(task.models),
                     name_of(kind));
  }
  throw UsageError("there is no task {}", quote(name));
}

}  // namespace

Evaluation TestFile::evaluate(const Model& model) const {
  Evaluation evaluation = set->score(model);
  evaluation.file = path;
  evaluation.task = task;
  return evaluation;
}

std::vector<std::string_view> eval_task_names() {
  std::vector<std::string_view> names;
  for (const Task& task : kTasks) names.push_back(task.name);
  return names;
}

TestFile load_test_file(const std::string& path, ModelKind kind, const EvalOptions& options,
                        Progress& progress) {
  auto lines = std::make_unique<LineReader>(path, options.reading, progress);
  const Task& task =
      find_task(options.task.empty() ? detect_task(*lines, kind, options) : options.task, kind);
  return {path, std::string(task.name), task.load(std::move(lines), options, progress)};
}

Evaluation evaluate(const Model& model, const std::string& path, EvalOptions options,
                    Progress& progress) {
  options.once = true;
  return load_test_file(path, model.options.model, options, progress).evaluate(model);
}

std::vector<Score> scores_of(const Evaluation& evaluation) {
  std::vector<Score> scores;
  for (const auto& [name, cell] : evaluation.metrics) {
    const auto* fraction = std::get_if<Fraction>(&cell);
    const double* value = fraction != nullptr ? &fraction->value : std::get_if<double>(&cell);
    if (value != nullptr && !std::isnan(*value)) scores.push_back({evaluation.file, name, *value});
  }
  return scores;
}

Validator make_validator(const Options& options, Progress& progress) {
  if (options.valid.empty()) return {};
  const EvalOptions scoring{
      .reading = options.reading, .threads = options.threads, .text_is_sequences = true};
  std::vector<TestFile> files;
  for (const std::string& path : expand_inputs(options.valid)) {
    files.push_back(load_test_file(path, options.model, scoring, progress));
  }
  return [files = std::move(files)](const Model& model) {
    std::vector<Score> scores;
    for (const TestFile& file : files) {
      for (Score& score : scores_of(file.evaluate(model))) scores.push_back(std::move(score));
    }
    return scores;
  };
}

}  // namespace wordkiln
