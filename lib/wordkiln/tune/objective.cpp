#include "wordkiln/tune/objective.h"

#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/options/values.h"

namespace wordkiln {
namespace {

bool is_cost(std::string_view metric) {
  return metric == "perplexity" || metric == "rmse" || metric == "mae" ||
         metric.ends_with("loss") || metric.ends_with("error");
}

}  // namespace

Objective::Objective(std::vector<TestFile> files, std::string metric)
    : files_(std::move(files)), metric_(std::move(metric)) {}

double Objective::score(const Model& model, const Context& context) {
  std::vector<std::string> available;
  std::vector<Score> chosen;
  cases_ = 0;
  for (const TestFile& file : files_) {
    const Evaluation evaluation = file.evaluate(model, context);
    for (const auto& [name, value] : evaluation.metrics) {
      if (name == "records" || name == "steps") cases_ += std::get<uint64_t>(value);
    }
    const std::string& wanted = metric_.empty() ? evaluation.metrics.front().name : metric_;
    for (const Score& score : scores_of(evaluation)) {
      if (same_name(score.metric, wanted)) chosen.push_back(score);
      available.push_back(score.metric);
    }
  }
  if (chosen.empty() && metric_.empty()) {
    throw Error("the model knows too little of the validation data to be scored on it");
  }
  if (chosen.empty()) {
    const std::vector<std::string_view> names(available.begin(), available.end());
    throw UsageError("$metric: the validation data has no {}{}; it has {}", quote(metric_),
                     did_you_mean(metric_, names), join_names(names));
  }
  double sum = 0;
  name_ = chosen.front().metric;
  is_cost_ = is_cost(name_);
  for (const Score& score : chosen) {
    if (is_cost(score.metric) != is_cost_) {
      throw UsageError(
          "the validation files give {} and {}, of which one should fall and one rise; choose one "
          "with $metric",
          chosen.front().metric, score.metric);
    }
    sum += score.value;
    if (score.metric != name_) name_ = "mean score";
  }
  return sum / static_cast<double>(chosen.size());
}

bool Objective::is_better(double score, double other) const {
  return is_cost_ ? score < other : score > other;
}

double Objective::chance_error(double score) const {
  if (is_cost_ || cases_ == 0 || score < 0 || score > 1) return 0;
  if (name_ == "pearson" || name_ == "spearman")
    return (1 - score * score) / std::sqrt(static_cast<double>(cases_));
  return std::sqrt(score * (1 - score) / static_cast<double>(cases_));
}

}  // namespace wordkiln
