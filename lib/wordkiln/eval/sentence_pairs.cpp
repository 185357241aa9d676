#include "wordkiln/eval/sentence_pairs.h"

#include <algorithm>
#include <atomic>

#include "wordkiln/base/threads.h"
#include "wordkiln/data/parquet_stream.h"
#include "wordkiln/eval/correlation.h"
#include "wordkiln/eval/pair_table.h"
#include "wordkiln/eval/word_file.h"
#include "wordkiln/io/parquet.h"
#include "wordkiln/vectors/pooling.h"

namespace wordkiln {
namespace {

std::vector<TextRow> parquet_rows(const std::string& path, size_t most) {
  std::vector<TextRow> rows;
  for (auto& cells : parquet_cells(path, most)) rows.push_back({rows.size(), std::move(cells)});
  return rows;
}

bool are_evident_pairs(std::span<const TextRow> rows) {
  const std::optional<PairColumns> columns = find_pair_columns(rows);
  return columns && columns->is_evident;
}

std::vector<TextRow> read_rows(TestInput& input, const Context& context) {
  if (LineReader* reader = input.lines()) {
    std::vector<std::string> lines;
    for (std::string_view line; reader->next(line); context.check_stop()) {
      lines.resize(reader->line_number() - 1);  // after a line that was skipped
      lines.emplace_back(line);
    }
    return split_table(std::vector<std::string_view>(lines.begin(), lines.end()));
  }
  if (is_parquet(input.path(), {})) return parquet_rows(input.path(), SIZE_MAX);
  std::vector<TextRow> rows;
  const auto stream = input.open(Reading::queries);
  for (Record record; stream->next(record);) rows.push_back({record.line, record.tokens});
  return rows;
}

class SentencePairs final : public TestSet {
 public:
  SentencePairs(TestInput& input, TestSettings settings, const Context& context)
      : name_(input.name()), settings_(std::move(settings)) {
    std::vector<TextRow> rows = read_rows(input, context);
    const std::optional<PairColumns> columns = find_pair_columns(rows);
    if (!columns)
      throw Error("{}: no sentence pairs; expected two texts and a rating a row", name_);
    SkippedLines skipped;
    const size_t width = std::max(columns->second, columns->rating) + 1;
    for (size_t i = 1; i < columns->first_row; ++i) {  // between the header and the first rating
      if (rows[i - 1].cells.size() >= width) skipped.add(rows[i].line);
    }
    for (auto& [line, cells] : std::span(rows).subspan(columns->first_row)) {
      const bool is_whole = cells.size() >= width && !cells[columns->first].empty() &&
                            !cells[columns->second].empty();
      if (const auto rating = is_whole ? parse_rating(cells[columns->rating]) : std::nullopt) {
        texts_.emplace_back(std::move(cells[columns->first]), std::move(cells[columns->second]));
        ratings_.push_back(*rating);
      } else {
        skipped.add(line);
      }
    }
    skipped.report(name_, "two texts and a rating", context);
  }

  Evaluation score(const Model& model, const Context& context) override {
    std::vector<Embedder> embedders(context.thread_count(),
                                    settings_.embedder(model, settings_.pooling));
    std::vector<double> cosines(texts_.size());
    std::atomic<size_t> unknown = 0;
    parallel_for(texts_.size(), embedders.size(), [&](size_t pair, size_t thread) {
      context.check_stop();
      const auto borrowed = embedders[thread]({.text = texts_[pair].first});
      const std::vector<float> first(borrowed.begin(), borrowed.end());
      const auto second = embedders[thread]({.text = texts_[pair].second});
      if (is_zero(first) || is_zero(second)) ++unknown;
      cosines[pair] = cosine(first, second);
    });
    if (unknown > 0 && settings_.once) {
      context.warn(fmt::format("{}: pairs that have a text with no known word, and score 0: {}",
                               name_, unknown.load()));
    }
    const auto pairs = static_cast<double>(texts_.size());
    return {.metrics = {{"spearman", spearman(ratings_, cosines)},
                        {"pearson", pearson(ratings_, cosines)},
                        {"coverage", Fraction{1 - static_cast<double>(unknown) / pairs}},
                        {"pairs", uint64_t{texts_.size()}}}};
  }

 private:
  std::string name_;
  TestSettings settings_;
  std::vector<std::pair<std::string, std::string>> texts_;
  std::vector<double> ratings_;
};

}  // namespace

EvalTask sentence_pair_task() {
  const auto load = [](TestInput& input, const TestSettings& settings, const Context& context) {
    return std::make_unique<SentencePairs>(input, settings, context);
  };
  return {"sentence-similarity", load, EvalTask::Chosen::for_validation};
}

bool looks_like_sentence_pairs(std::span<const std::string_view> sample) {
  return are_evident_pairs(split_table(sample));
}

bool is_parquet_of_sentence_pairs(const std::string& path) {
  constexpr size_t kRowsToJudge = 200;
  return is_parquet(path, {}) && are_evident_pairs(parquet_rows(path, kRowsToJudge));
}

}  // namespace wordkiln
