#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "wordkiln/base/progress.h"
#include "wordkiln/model/model.h"

namespace wordkiln {

// A share of a whole, from 0 to 1. Tables show it as a percentage, and JSON as it is.
struct Fraction {
  double value;
};

// A figure or a name. A figure that is not defined, such as a correlation of nothing, is NaN.
using Cell = std::variant<double, Fraction, uint64_t, std::string>;

struct Metric {
  std::string name;  // its key in `eval --json`
  Cell value;
};

// Figures for each part of a file: each section, each label.
struct Breakdown {
  std::string name;  // its key in `eval --json`: "sections", "labels"
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
};

struct Evaluation {
  std::string file;
  std::string task;
  std::vector<Metric> metrics;  // the first is the one that sums the task up
  std::vector<Breakdown> breakdowns;
};

struct EvalOptions {
  std::string task;  // empty: told from the model and the file
  InputOptions reading;
  size_t threads = 0;
  size_t restrict_vocab = 300'000;  // only this many of the most frequent words count
  std::optional<size_t> k;          // each task has its own default
  std::optional<double> threshold;
  std::optional<double> at_precision;
  bool per_label = false;
  // If set, a task that scores each record on its own calls this for each, in the file's order.
  std::function<void(std::span<const Metric>)> per_record;
  // The test set will be scored only once, so it may stream its file instead of holding it.
  bool once = false;
  // For an embedding, a file that is neither analogies nor word pairs is taken for `next-item`.
  bool text_is_sequences = false;
};

// A file to score models on. It is read and checked once, and can then score any number of models.
class TestSet {
 public:
  virtual ~TestSet() = default;

  // Fills `metrics` and `breakdowns`.
  virtual Evaluation score(const Model& model) = 0;
};

// A test set, with where it came from.
struct TestFile {
  std::string path;
  std::string task;
  std::shared_ptr<TestSet> set;

  Evaluation evaluate(const Model& model) const;
};

// The values of `EvalOptions::task`.
std::vector<std::string_view> eval_task_names();

// Reads `path` for scoring models of this kind. `progress` must outlive the result.
TestFile load_test_file(const std::string& path, ModelKind kind, const EvalOptions& options,
                        Progress& progress);

// Loads the file and scores the model on it.
Evaluation evaluate(const Model& model, const std::string& path, EvalOptions options,
                    Progress& progress);

// The evaluation's defined figures, without its counts, in their order.
std::vector<Score> scores_of(const Evaluation& evaluation);

// For `Plan::validate`. Reads and checks the files of `options.valid` now; empty if there are none.
using Validator = std::function<std::vector<Score>(const Model&)>;
Validator make_validator(const Options& options, Progress& progress);

}  // namespace wordkiln
