#include "wordkiln/classifier/kind.h"

#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/classifier/audit.h"
#include "wordkiln/classifier/predictor.h"
#include "wordkiln/classifier/pruning.h"
#include "wordkiln/classifier/regressor.h"
#include "wordkiln/classifier/regressor_training.h"
#include "wordkiln/classifier/training.h"
#include "wordkiln/eval/classification.h"
#include "wordkiln/eval/regression.h"

namespace wordkiln {
namespace {

std::unique_ptr<Predictor> open_classifier(const Model& model) {
  return std::make_unique<Classifier>(model);
}

std::vector<Tunable> tunables() {
  const auto shaping = [](std::string_view key, std::vector<std::string_view> choices = {}) {
    return Tunable{.key = key,
                   .weight = choices.empty() ? 0U : 1U,
                   .choices = std::move(choices),
                   .fixed_by_init = true};
  };
  return {{.key = "dropout",
           .weight = 1,
           .choices = {"0", "0.1", "0.2", "0.3", "0.4", "0.5", "0.6", "0.7"}},
          // Training compares these itself when they are at their defaults.
          shaping("loss"),
          shaping("head"),
          shaping("binary_loss"),
          {.key = "feature_weights"},
          {.key = "pretrained_weight"},
          shaping("max_features"),
          shaping("tokenizer", {"words", "whitespace"}),
          shaping("word_ngrams", {"1", "2", "3"}),
          shaping("char_ngrams", {"0", "2-4", "2-5", "3-5", "3-6"}),
          {.key = "min_count", .weight = 1, .choices = {"1", "2", "3"}}};
}

class ClassifierKind final : public Kind {
  using enum LossKind;

 public:
  ClassifierKind()
      : Kind({.defaults = classifier_defaults(),
              .keys = {"label_field", "weight_field", "label_separator", "label_columns",
                       "label_from", "head", "binary_loss", "feature_weights", "class_weight",
                       "compatible", "min_label_count", "char_ngrams", "buckets", "word_ngrams",
                       "max_features", "dropout", "pretrained", "pretrained_weight"},
              .losses = set_of(automatic, hsigmoid, sampled_softmax, softmax, one_vs_all),
              .reading = Reading::labelled,
              .task = classification_task(open_classifier),
              .tunables = tunables(),
              .audit = audit_labels}) {}

  std::vector<IdleOption> idle_options(const Options& options) const override {
    std::vector<IdleOption> idle{
        {"buckets", message("on a classifier without $compatible fasttext")}};
    if (options.pretrained.empty() && options.init.empty())
      idle.push_back({"pretrained_weight", message("without $pretrained")});
    if (options.loss != automatic) return idle;
    for (const char* key : {"negatives", "noise_exponent"})
      idle.push_back({key, message("without $loss sampled_softmax")});
    return idle;
  }

  Trainer prepare(const RecordSource& input, const InitialModel& initial, const Options& options,
                  const Context& context) const override {
    return prepare_classifier(input, initial, options, context);
  }

  // These decide its tree and its automatic features.
  std::string encoding_key(const Options& options) const override {
    return fmt::format("{} {} {}", name_of(options.loss), name_of(options.head),
                       options.dim == kAuto);
  }

  std::unique_ptr<Predictor> predictor(const Model& model) const override {
    return open_classifier(model);
  }

  Embedder embedder(const Model& model) const override {
    return [classifier = Classifier(model)](const Record& record) mutable {
      return classifier.embed(record);
    };
  }

  std::unique_ptr<Pruner> pruner(const Model& model, const Context& context) const override {
    return make_feature_pruner(model, context);
  }
};

Options regressor_defaults() {
  Options options = classifier_defaults();
  options.model = "regressor";
  options.loss = LossKind::squared_error;
  options.head = HeadKind::linear;
  return options;
}

class RegressorKind final : public Kind {
 public:
  RegressorKind()
      : Kind(
            {.defaults = regressor_defaults(),
             .keys = {"label_field", "weight_field", "label_from", "feature_weights", "char_ngrams",
                      "word_ngrams", "max_features", "dropout", "pretrained", "pretrained_weight"},
             .losses = set_of(LossKind::squared_error),
             .reading = Reading::scored,
             .task = regression_task(open_regressor),
             .tunables = tunables()}) {}

  void check(const Options& options, const Origins& origin) const override {
    if (options.dim == kAuto) return;
    throw UsageError("{}: a regressor has one weight for each feature; leave it out",
                     origin("dim"));
  }

  Trainer prepare(const RecordSource& input, const InitialModel& initial, const Options& options,
                  const Context& context) const override {
    return prepare_regressor(input, initial, options, context);
  }

  std::unique_ptr<Predictor> predictor(const Model& model) const override {
    return open_regressor(model);
  }

  Embedder embedder(const Model& /*model*/) const override {
    throw UsageError("a regressor gives a text one number, and no vector; use `predict`");
  }

  std::unique_ptr<Pruner> pruner(const Model& model, const Context& context) const override {
    return make_feature_pruner(model, context);
  }
};

}  // namespace

std::unique_ptr<Kind> make_classifier_kind() { return std::make_unique<ClassifierKind>(); }

std::unique_ptr<Kind> make_regressor_kind() { return std::make_unique<RegressorKind>(); }

}  // namespace wordkiln
