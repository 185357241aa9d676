#include "wordkiln/lm/kind.h"

#include <numeric>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/lm/language_model.h"
#include "wordkiln/lm/perplexity.h"

namespace wordkiln {
namespace {

// A next-word model's probabilities sum to 1 only over all of its words.
class NoPruner final : public RowPruner {
 public:
  explicit NoPruner(const Model& model) : RowPruner(model) {}
  size_t fewest() const override { return all(); }

  Output output() const override { return Output::coded_as_input; }

 private:
  std::vector<uint32_t> choose_rows(size_t /*count*/) const override {
    std::vector<uint32_t> rows(table_.rows());
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
  }
};

class LanguageModelKind final : public Kind {
 public:
  explicit LanguageModelKind(MakePilot make_pilot)
      : Kind({.defaults = lm_defaults(),
              .keys = {"hidden", "window", "max_vocab", "dropout"},
              .losses = set_of(LossKind::hsigmoid, LossKind::sampled_softmax, LossKind::softmax),
              .task = perplexity_task(),
              .stops_early = true}),
        make_pilot_(make_pilot) {}

  void check(const Options& options, const Origins& origin) const override {
    if (options.window != kWholeRecord) return;
    throw UsageError("{}: a next-word model reads words in order; give a number in place of all",
                     origin("window"));
  }

  Trainer prepare(const RecordSource& input, const InitialModel& initial, const Options& options,
                  const Context& context) const override {
    return prepare_lm(input, initial, options, make_pilot_, context);
  }

  std::unique_ptr<Predictor> predictor(const Model& model) const override {
    return make_next_word_predictor(model);
  }

  std::unique_ptr<Pruner> pruner(const Model& model, const Context& /*context*/) const override {
    return std::make_unique<NoPruner>(model);
  }

 private:
  MakePilot make_pilot_;
};

}  // namespace

std::unique_ptr<Kind> make_lm_kind(MakePilot make_pilot) {
  return std::make_unique<LanguageModelKind>(make_pilot);
}

}  // namespace wordkiln
