#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>
#include "wordkiln/base/export.h"
#include "wordkiln/vectors/types.h"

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
  std::string file;  // or the name of another source
  std::string task;
  std::vector<Metric> metrics;  // the first is the one that sums the task up
  std::vector<Breakdown> breakdowns;
};

struct EvalOptions {
  std::string task;  // empty: told from the model and the file

  size_t restrict_vocab = 300'000;  // only this many of the most frequent words count
  std::optional<size_t> k;          // each task has its own default
  std::optional<double> threshold;
  std::optional<double> at_precision;
  bool per_label = false;
  // If set, a task that scores each record on its own calls this for each, in the file's order.
  std::function<void(std::span<const Metric>)> per_record;
  bool with_ids = false;  // whether those calls begin with the record's id

  Pooling pooling = Pooling::weighted;  // for sentence pairs
  // For next items. Unset, it is context under `hold_out_last`, and otherwise cosine.
  std::optional<RankBy> by;
  bool hold_out_last = false;
};

// The object that `eval --json` prints. A breakdown is a list with an object for each row.
WORDKILN_EXPORT std::string to_json(const Evaluation& evaluation);
WORDKILN_EXPORT std::string to_json(std::span<const Metric> metrics);

}  // namespace wordkiln
