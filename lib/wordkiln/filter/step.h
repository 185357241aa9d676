#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wordkiln/filter/settings.h"
#include "wordkiln/io/annotation.h"
#include "wordkiln/model/predictor.h"

namespace wordkiln {

inline constexpr const char* kRejectedBy = "rejected_by";

// A model with its conditions. It gives a record `width` numbers: the score, and then what an
// annotation with labels needs.
class Step {
 public:
  // Throws UsageError if the conditions do not fit the model, which must outlive the step.
  Step(std::string name, const Model& model, std::unique_ptr<Predictor> predictor,
       FilterConditions conditions, bool annotates_labels);

  // One thread's use of a step.
  class Judge {
   public:
    explicit Judge(const Step& step) : step_(step), predictor_(step.predictor_->clone()) {}
    // Whether the record meets every condition but `top`. Its numbers are NaN until this sets them.
    bool passes(const Record& record, std::span<float> numbers);

   private:
    bool meets_rules(const Record& record, std::span<float> numbers);

    const Step& step_;
    std::unique_ptr<Predictor> predictor_;
    std::vector<Prediction> predictions_;
  };

  const std::string& name() const { return name_; }
  const Model& model() const { return model_; }
  const FilterConditions& conditions() const { return conditions_; }
  size_t width() const { return 1 + annotation().labels; }
  // Higher for a better score, and 0 for NaN.
  uint32_t merit(float score) const;

  Annotation annotation() const;
  void append_cells(std::span<const float> numbers, std::vector<AddedCell>& cells) const;
  // Differs between steps that would treat a record differently, given one model.
  std::string description() const;

 private:
  struct Rule {
    size_t label;  // in `labels_`
    float threshold;
  };

  bool has_labels() const { return !predictor_->is_regressor() && !predictor_->predicts_words(); }
  void check_conditions() const;
  size_t place_of(const std::string& label);

  std::string name_;
  const Model& model_;
  std::unique_ptr<Predictor> predictor_;
  FilterConditions conditions_;
  bool annotates_labels_ = false;
  std::vector<uint32_t> labels_;  // those that the conditions name, each once
  size_t scored_labels_ = 0;      // the score is the highest probability of so many, from the first
  std::vector<Rule> keep_;
  std::vector<Rule> drop_;
};

// Rises with a number, which is not NaN.
uint32_t ordered_bits(float number);

}  // namespace wordkiln
