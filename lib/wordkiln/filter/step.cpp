#include "wordkiln/filter/step.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "wordkiln/base/error.h"

namespace wordkiln {

uint32_t ordered_bits(float number) {
  constexpr uint32_t kSign = uint32_t{1} << 31;
  const auto bits = std::bit_cast<uint32_t>(number);
  return number < 0 ? ~bits : bits | kSign;
}

Step::Step(std::string name, const Model& model, std::unique_ptr<Predictor> predictor,
           FilterConditions conditions, bool annotates_labels)
    : name_(std::move(name)),
      model_(model),
      predictor_(std::move(predictor)),
      conditions_(std::move(conditions)) {
  check_conditions();
  if (has_labels() && conditions_.max == 1) conditions_.max = INFINITY;  // fastText's reach 1.0001
  if (!conditions_.label.empty()) place_of(conditions_.label);
  for (const auto& [label, threshold] : conditions_.keep)
    keep_.push_back({place_of(label), threshold});
  scored_labels_ = conditions_.label.empty() ? labels_.size() : 1;
  for (const auto& [label, threshold] : conditions_.drop)
    drop_.push_back({place_of(label), threshold});
  if (scored_labels_ == 0) scored_labels_ = labels_.size();
  annotates_labels_ = has_labels() && (annotates_labels || labels_.empty());
}

void Step::check_conditions() const {
  const auto& [label, min, max, top, keep, drop] = conditions_;
  if (min && max && !(*min <= *max)) throw UsageError("$min is above $max, so nothing would pass");
  if (top && !(*top > 0 && *top <= 1)) throw UsageError("$top must be above 0 and at most 100%");
  if (!has_labels()) {
    if (label.empty() && keep.empty() && drop.empty()) return;
    throw UsageError("this model has no labels; test its score with $min, $max or $top");
  }
  if (conditions_.tests_score() && label.empty() && keep.empty()) {
    throw UsageError("give $label the label whose probability is to be tested, such as {}",
                     quote(predictor_->classes()[0]));
  }
  for (const float bound : {min.value_or(0), max.value_or(0)}) {
    if (!(bound >= 0 && bound <= 1))
      throw UsageError("$min and $max test a probability, from 0 to 1, and cannot be {}", bound);
  }
}

size_t Step::place_of(const std::string& label) {
  const uint32_t id = find_class(predictor_->classes(), label);
  const size_t place = std::find(labels_.begin(), labels_.end(), id) - labels_.begin();
  if (place == labels_.size()) labels_.push_back(id);
  return place;
}

bool Step::Judge::passes(const Record& record, std::span<float> numbers) {
  float& score = numbers.front();
  if (predictor_->is_regressor()) {
    score = static_cast<float>(predictor_->estimate(record));
  } else if (predictor_->predicts_words()) {
    score = static_cast<float>(predictor_->perplexity(record));
  } else if (!meets_rules(record, numbers)) {
    return false;
  }
  const FilterConditions& conditions = step_.conditions_;
  return !conditions.tests_score() || (score >= conditions.min.value_or(-INFINITY) &&
                                       score <= conditions.max.value_or(INFINITY));
}

bool Step::Judge::meets_rules(const Record& record, std::span<float> numbers) {
  if (step_.labels_.empty()) {
    predictor_->predict(record, 1, 0, predictions_);
    if (predictions_.empty()) return true;
    numbers[0] = predictions_.front().probability;
    numbers[1] = static_cast<float>(predictions_.front().id);
    return true;
  }
  predictor_->score(record, step_.labels_, predictions_);
  for (size_t i = 0; i < predictions_.size(); ++i) {
    if (i < step_.scored_labels_) numbers[0] = std::fmax(numbers[0], predictions_[i].probability);
    if (step_.annotates_labels_) numbers[1 + i] = predictions_[i].probability;
  }
  const auto any_holds = [&](const std::vector<Rule>& rules) {
    return std::any_of(rules.begin(), rules.end(), [&](Rule rule) {
      return predictions_[rule.label].probability >= rule.threshold;
    });
  };
  return (step_.keep_.empty() || any_holds(step_.keep_)) && !any_holds(step_.drop_);
}

uint32_t Step::merit(float score) const {
  if (std::isnan(score)) return 0;
  return ordered_bits(predictor_->predicts_words() ? -score : score);
}

Annotation Step::annotation() const {
  if (!annotates_labels_) return {name_};
  return {name_, Annotation::Form::label_scores, std::max<size_t>(labels_.size(), 1)};
}

void Step::append_cells(std::span<const float> numbers, std::vector<AddedCell>& cells) const {
  const auto append = [&](uint32_t label, float probability) {
    cells.emplace_back(predictor_->classes()[label]);
    cells.emplace_back(probability);
  };
  if (!annotates_labels_) {
    cells.emplace_back(numbers[0]);
  } else if (std::isnan(numbers[0])) {
    cells.resize(cells.size() + 2 * (numbers.size() - 1));
  } else if (labels_.empty()) {
    append(static_cast<uint32_t>(numbers[1]), numbers[0]);
  } else {
    for (size_t i = 0; i < labels_.size(); ++i) append(labels_[i], numbers[1 + i]);
  }
}

std::string Step::description() const {
  std::string text = fmt::format("{} {} {} {} {} {} {}", name_.size(), name_, annotates_labels_,
                                 conditions_.min.value_or(NAN), conditions_.max.value_or(NAN),
                                 conditions_.top.value_or(NAN), scored_labels_);
  for (const uint32_t label : labels_) text += fmt::format(" label {}", label);
  for (const auto [label, threshold] : keep_) text += fmt::format(" keep {} {}", label, threshold);
  for (const auto [label, threshold] : drop_) text += fmt::format(" drop {} {}", label, threshold);
  return text;
}

}  // namespace wordkiln
