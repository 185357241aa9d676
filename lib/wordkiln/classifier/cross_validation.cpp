#include "wordkiln/classifier/cross_validation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wordkiln/base/error.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/classifier/fit.h"
#include "wordkiln/classifier/hyperparameters.h"
#include "wordkiln/classifier/label_scorer.h"
#include "wordkiln/classifier/trials.h"
#include "wordkiln/classifier/wave_progress.h"

namespace wordkiln {
namespace {

constexpr size_t kFolds = 5;
// An example that is doubted more than this teaches nothing in the second round.
constexpr double kMostTrustedDoubt = 0.97;
// If more than this share of the examples is, the doubt is about the model.
constexpr double kMostDistrusted = 0.3;
constexpr float kEvenOdds = 0.5;

LabelVerdict judge(const Example& example, const LabelScores& chances, bool exclusive) {
  LabelVerdict verdict;
  double agreed = 0;
  std::vector<float> unseen(example.labels.size());  // a tree's search may miss a label
  for (size_t k = 0; k < unseen.size(); ++k) unseen[k] = example.value(k);
  const double total = std::accumulate(unseen.begin(), unseen.end(), 0.0);
  std::vector<std::pair<float, uint32_t>> likely;
  const float best = *std::max_element(chances.values.begin(), chances.values.end());
  for (size_t k = 0; k < chances.labels.size(); ++k) {
    const double chance = chances.values[k];
    const auto at = std::ranges::lower_bound(example.labels, chances.labels[k]);
    const bool is_given = at != example.labels.end() && *at == chances.labels[k];
    const double share = is_given ? std::exchange(unseen[at - example.labels.begin()], 0) : 0;
    agreed += std::min(chance, share / total);
    verdict.doubt = std::max(verdict.doubt, std::abs(chance - share));
    if (chance >= std::min(best, kEvenOdds))
      likely.emplace_back(-chances.values[k], chances.labels[k]);
  }
  verdict.doubt = exclusive ? std::max(1 - agreed, 0.0)
                            : std::max<double>(verdict.doubt, std::ranges::max(unseen));
  std::ranges::sort(likely);
  if (exclusive) likely.resize(1);
  for (const auto& entry : likely) verdict.suggested.push_back(entry.second);
  return verdict;
}

class CrossValidation {
 public:
  CrossValidation(const ClassifierData& data, const Options& options, const Context& context)
      : data_(data),
        context_(context),
        weights_(example_weights(*data.examples, data.labels(), options.class_weight)),
        choice_(choose_by_trials(data, options, weights_, /*must_calibrate=*/true, context)),
        folds_(*data.examples, data.examples->size(), options.seed) {
    if (folds_.texts() < kFolds)
      throw Error("an audit needs {} distinct labelled texts or more, and there are {}", kFolds,
                  folds_.texts());
    context.note(fmt::format("judging in {} folds with {}", kFolds,
                             describe_hyperparameters(choice_.options)));
  }

  // No model learns from the examples that are `distrusted`.
  std::vector<LabelVerdict> run(const std::vector<bool>& distrusted) const {
    std::vector<LabelVerdict> verdicts(data_.examples->size());
    const size_t at_once =
        models_side_by_side(data_, {&choice_.options, 1}, context_.thread_count());
    std::atomic<uint64_t> done = 0;
    const uint64_t total = (kFolds - 1) * verdicts.size() * choice_.options.epochs;
    parallel_for(kFolds, at_once, [&](size_t fold, size_t /*thread*/) {
      Split split = folds_.partition(kFolds, fold);
      std::erase_if(split.trained, [&](uint32_t id) { return distrusted[id]; });
      if (split.trained.empty()) split = folds_.partition(kFolds, fold);
      WaveProgress progress(context_, done, total);
      Context own = context_.local(progress);
      own.threads = std::max<size_t>(context_.thread_count() / std::min(at_once, kFolds), 1);
      const Model model = fit_classifier(data_, visits_to(split.trained, weights_), choice_.options,
                                         choice_.calibration, {}, own);
      judge_all(model, split.held_out, verdicts);
    });
    return verdicts;
  }

 private:
  void judge_all(const Model& model, std::span<const uint32_t> ids,
                 std::vector<LabelVerdict>& verdicts) const {
    const std::unique_ptr<LabelScorer> scorer = make_label_scorer(model);
    Featurizer featurizer(*data_.space, model.options.pretrained_weight);
    IdGroups vector;
    LabelScores scores;
    for (const uint32_t id : ids) {
      context_.check_stop();
      const Example example = (*data_.examples)[id];
      vector.clear();
      featurizer.weigh(example.terms, vector);
      scorer->score(vector, 1, scores);
      choice_.calibration.to_probabilities(scores.values);
      verdicts[id] = judge(example, scores, choice_.calibration.exclusive());
    }
  }

  const ClassifierData& data_;
  const Context& context_;
  std::vector<float> weights_;
  Choice choice_;
  Folds folds_;
};

}  // namespace

// Wrong labels mislead the judges too, so a second round trains without the clearest of them.
std::vector<LabelVerdict> cross_validate(const ClassifierData& data, const Options& options,
                                         const Context& context) {
  const CrossValidation rounds(data, options_for_judging(options, data), context);
  std::vector<bool> distrusted(data.examples->size());
  std::vector<LabelVerdict> first = rounds.run(distrusted);
  for (size_t id = 0; id < first.size(); ++id) distrusted[id] = first[id].doubt > kMostTrustedDoubt;
  const auto count = static_cast<double>(std::count(distrusted.begin(), distrusted.end(), true));
  if (count == 0 || count > kMostDistrusted * static_cast<double>(first.size())) return first;
  return rounds.run(distrusted);
}

}  // namespace wordkiln
