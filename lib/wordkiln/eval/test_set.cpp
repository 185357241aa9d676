#include "wordkiln/eval/test_set.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/eval/sentence_pairs.h"
#include "wordkiln/eval/word_file.h"
#include "wordkiln/eval/word_tests.h"
#include "wordkiln/io/parquet.h"

namespace wordkiln {
namespace {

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

std::string_view detect_task(const TestInput& input, const EvalTask& own, bool validates) {
  const bool is_for_vectors = own.chosen == EvalTask::Chosen::for_validation;
  LineReader* lines = input.lines();
  if (lines == nullptr && is_for_vectors && is_parquet_of_sentence_pairs(input.path()))
    return sentence_pair_task().name;
  if (own.chosen == EvalTask::Chosen::always || lines == nullptr) return own.name;
  const std::vector<std::string_view> sample = sample_of(*lines);
  if (sample.empty())
    throw Error("{}: the file is empty, so there is nothing to score", lines->name());
  const bool has_lists = sample[0].starts_with('{') || sample[0].starts_with('[');
  if (is_for_vectors && looks_like_sentence_pairs(sample)) return sentence_pair_task().name;
  if (!has_lists && looks_like_analogies(sample)) return "analogy";
  if (!has_lists && looks_like_word_pairs(sample)) return "similarity";
  if (own.chosen == EvalTask::Chosen::unless_word_test) return own.name;
  if (sample[0].find(kLabelPrefix) != std::string_view::npos) {
    throw Error("{}: the file is labelled, but the model is not a classifier", lines->name());
  }
  if (validates || own.name == sentence_pair_task().name) return own.name;
  throw Error(
      "{}: neither analogies (': section', then lines of four words) nor word pairs (two words and "
      "a number, and no other column); to score sequences, add $task {}",
      lines->name(), own.name);
}

}  // namespace

TestInput::TestInput(Source source, const Context& context)
    : source_(std::move(source)),
      context_(context),
      file_(dynamic_cast<const FileSource*>(source_.get())) {
  if (file_ != nullptr && file_->files().size() != 1) file_ = nullptr;
  if (file_ != nullptr && !is_parquet(path(), file_->options()))
    lines_ = std::make_unique<LineReader>(path(), file_->options(), context.listener());
}

std::unique_ptr<RecordStream> TestInput::open(Reading reading) {
  if (!lines_) return source_->open(reading, context_);
  return std::make_unique<FileStream>(std::move(lines_), file_->options(), reading);
}

std::span<const EvalTask> word_tasks() {
  const auto from_lines = [](auto load) {
    return [=](TestInput& input, const TestSettings& settings, const Context& context) {
      if (input.lines() == nullptr)
        throw UsageError("a word test is read from one text file; give its path");
      return load(*input.lines(), settings, context);
    };
  };
  static const EvalTask kTasks[] = {{"analogy", from_lines(load_analogies)},
                                    {"similarity", from_lines(load_word_pairs)},
                                    sentence_pair_task()};
  return kTasks;
}

Evaluation TestFile::evaluate(const Model& model, const Context& context) const {
  Evaluation evaluation = set->score(model, context);
  evaluation.file = path;
  evaluation.task = task;
  return evaluation;
}

TestFile load_test_file(TestInput& input, const EvalTask& own, const TestSettings& settings,
                        const Context& context) {
  // Only the sequences of a model's own task have a last item, or a way to rank it.
  const bool is_own = (settings.hold_out_last || settings.by) && !settings.validates;
  const std::string name(!settings.task.empty() ? settings.task
                         : is_own               ? own.name
                                                : detect_task(input, own, settings.validates));
  const EvalTask* task = &own;
  for (const EvalTask& other : word_tasks()) {
    if (other.name == name) task = &other;
  }
  if (task->name != name) throw UsageError("there is no task {}", quote(name));
  return {input.path(), name, task->load(input, settings, context)};
}

std::vector<TestFile> load_test_files(std::span<const Source> sources, const EvalTask& own,
                                      const TestSettings& settings, const Context& context) {
  std::vector<TestFile> files;
  for (const Source& source : sources) {
    TestInput input(source, context);
    files.push_back(load_test_file(input, own, settings, context));
  }
  return files;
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

}  // namespace wordkiln
