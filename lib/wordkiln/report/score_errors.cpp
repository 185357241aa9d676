#include "wordkiln/report/score_errors.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "wordkiln/eval/excerpt.h"
#include "wordkiln/eval/regression.h"
#include "wordkiln/registry/kinds.h"

namespace wordkiln {
namespace {

constexpr size_t kMostRows = 200;

// The mean estimate and the mean score in equal parts of the records, from the lowest estimates up.
Breakdown estimate_table(const Estimates& all) {
  constexpr size_t kMostParts = 20;
  constexpr size_t kFewestInAPart = 10;
  std::vector<size_t> order(all.guesses.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return all.guesses[a] < all.guesses[b]; });
  const size_t parts = std::clamp<size_t>(order.size() / kFewestInAPart, 1, kMostParts);
  Breakdown table{"estimates", {"estimate", "score", "records"}};
  for (size_t part = 0; part < parts; ++part) {
    const size_t first = order.size() * part / parts;
    const size_t count = order.size() * (part + 1) / parts - first;
    double guess = 0;
    double truth = 0;
    for (const size_t i : std::span(order).subspan(first, count)) {
      guess += all.guesses[i] / static_cast<double>(count);
      truth += all.truths[i] / static_cast<double>(count);
    }
    table.rows.push_back({guess, truth, uint64_t{count}});
  }
  return table;
}

}  // namespace

Evaluation study_score_errors(const Model& model, TestInput& input, const Context& context) {
  std::multimap<double, std::vector<Cell>, std::greater<>> worst;
  const Estimates all = estimate_records(
      *kind_of(model.options).predictor(model), *input.open(Reading::scored), input.name(),
      context.thread_count(), [&](const Record& record, double guess) {
        const double score = record.score.value();
        const double error = std::abs(guess - score);
        if (worst.size() == kMostRows && error <= worst.rbegin()->first) return;
        worst.emplace(error, std::vector<Cell>{excerpt_of(record), score, guess, record.line});
        if (worst.size() > kMostRows) worst.erase(std::prev(worst.end()));
      });
  Breakdown errors{"largest errors", {"text", "score", "estimate", "line"}};
  for (auto& entry : worst) errors.rows.push_back(std::move(entry.second));
  return {input.path(), "regression", all.metrics(), {estimate_table(all), std::move(errors)}};
}

Breakdown telling_words(const Model& model) {
  constexpr size_t kCommonWords = 10'000;
  const auto predictor = kind_of(model.options).predictor(model);
  std::vector<std::pair<double, size_t>> scores;
  for (size_t id = 0; id < std::min(model.words.size(), kCommonWords); ++id)
    scores.emplace_back(predictor->estimate({.tokens = {std::string(model.words[id])}}), id);
  std::sort(scores.begin(), scores.end(), std::greater());
  if (scores.size() > kMostRows)
    scores.erase(scores.begin() + kMostRows / 2, scores.end() - kMostRows / 2);
  Breakdown table{"telling words", {"word", "estimate", "records"}};
  for (const auto& [score, id] : scores)
    table.rows.push_back({std::string(model.words[id]), score, model.words.counts()[id]});
  return table;
}

}  // namespace wordkiln
