#include "wordkiln/classifier/hyperparameters.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/classifier/pretrained.h"
#include "wordkiln/classifier/weights.h"
#include "wordkiln/options/option_list.h"

namespace wordkiln {
namespace {

struct Preset {
  LossKind loss;
  HeadKind head;
  BinaryLoss binary_loss;
  double lr;
  double dropout;
  // The epochs to try first. Feature rows start at zero, so stopping early is what keeps them
  // small.
  std::array<size_t, 2> epochs;
};

using enum LossKind;
constexpr HeadKind kLinear = HeadKind::linear;
constexpr HeadKind kLowRank = HeadKind::low_rank;
constexpr BinaryLoss kHinge = BinaryLoss::squared_hinge;
constexpr BinaryLoss kLogistic = BinaryLoss::logistic;
constexpr BinaryLoss kNeither = BinaryLoss::automatic;

// clang-format off
constexpr Preset kPresets[] = {
    {softmax,         kLowRank, kNeither,  0.15, 0.5,  {10}},
    {one_vs_all,      kLinear,  kHinge,    0.25, 0,    {8, 3}},
    {softmax,         kLinear,  kNeither,  2,    0.25, {8, 3}},
    {one_vs_all,      kLinear,  kLogistic, 2,    0,    {8, 3}},
    {one_vs_all,      kLowRank, kHinge,    0.03, 0.25, {15}},
    {one_vs_all,      kLowRank, kLogistic, 0.1,  0.25, {15}},
    {hsigmoid,        kLinear,  kHinge,    0.3,  0.25, {6}},
    {hsigmoid,        kLinear,  kLogistic, 3,    0.25, {6}},
    {hsigmoid,        kLowRank, kLogistic, 0.2,  0.5,  {15}},
    {sampled_softmax, kLowRank, kNeither,  0.1,  0.5,  {15}},
};
// clang-format on

// With fewer labels there is little for them to share.
constexpr size_t kFewestLowRankLabels = 12;
// Past this many visits, more epochs than the fewest seldom pay.
constexpr size_t kEnoughVisits = 3'000'000;
constexpr size_t kFewestEpochs = 3;
// Among more labels than this, few features tell much alone, and counting them takes long.
constexpr size_t kMostNaiveBayesLabels = 32;
// A long text makes its point many times over, so it can do without half of its features.
constexpr double kLongTextDropout = 0.5;
constexpr size_t kLongTextEpochs = 12;

bool is_label_tree(const Preset& preset) {
  return preset.loss == hsigmoid && preset.head == kLinear;
}

bool is_flat_and_linear(const Preset& preset) {
  return preset.head == kLinear && !is_label_tree(preset);
}

class Shortlist {
 public:
  // The presets that agree with all that the user has set.
  explicit Shortlist(const Options& options) {
    for (const Preset& preset : kPresets) {
      if ((options.loss == automatic || options.loss == preset.loss) &&
          (options.head == HeadKind::automatic || options.head == preset.head) &&
          (options.binary_loss == kNeither || options.binary_loss == preset.binary_loss) &&
          (options.dim == kAuto || preset.head == kLowRank) &&
          (options.feature_weights != FeatureWeights::naive_bayes || is_flat_and_linear(preset)) &&
          (options.tree == "learned" || !is_label_tree(preset))) {
        presets_.push_back(preset);
      }
    }
  }

  const std::vector<Preset>& presets() const { return presets_; }

  // Drops those that are not wanted, unless that is all of them.
  template <class Wanted>
  void prefer(const Wanted& wanted) {
    if (std::none_of(presets_.begin(), presets_.end(), wanted)) return;
    std::erase_if(presets_, [&](const Preset& preset) { return !wanted(preset); });
  }

 private:
  std::vector<Preset> presets_;
};

Shortlist shortlist_for(const Options& options, const ClassifierData& data) {
  Shortlist list(options);
  if (options.tree != "learned") list.prefer([](const Preset& r) { return r.loss == hsigmoid; });
  if (data.needs_tree || options.loss == hsigmoid) list.prefer(is_label_tree);
  list.prefer([](const Preset& r) { return r.loss == softmax || r.loss == one_vs_all; });
  if (!data.single_label) list.prefer([](const Preset& r) { return r.loss == one_vs_all; });
  if (data.labels() > kMostFlatLabels)
    list.prefer([](const Preset& r) { return r.head == kLowRank; });
  if (data.labels() < kFewestLowRankLabels || !data.single_label) {
    list.prefer([](const Preset& r) { return r.head == kLinear; });
  }
  list.prefer([](const Preset& r) { return r.head == kLinear || r.loss != one_vs_all; });
  if (data.has_shares()) list.prefer([](const Preset& r) { return r.binary_loss != kHinge; });
  list.prefer([](const Preset& r) { return r.binary_loss != kLogistic; });
  return list;
}

Options follow(const Preset& preset, size_t epochs, Options options, const ClassifierData& data) {
  options.loss = preset.loss;
  options.head = preset.head;
  options.binary_loss = preset.binary_loss;
  if (options.dim == kAuto && preset.head == kLowRank) options.dim = default_dim(data.labels());
  if (options.feature_weights == FeatureWeights::automatic)
    options.feature_weights = FeatureWeights::idf;
  if (data.leaves_weight_open(options)) options.pretrained_weight = kUsualPretrainedWeight;
  if (options.lr == kAutoReal) options.lr = preset.lr;
  if (options.dropout == kAutoReal) {
    options.dropout = data.has_few_features() ? 0 : preset.dropout;
    if (data.has_long_texts && is_flat_and_linear(preset)) options.dropout = kLongTextDropout;
  }
  if (options.epochs == kAuto) {
    options.epochs =
        std::min(epochs, std::max(kEnoughVisits / data.examples->size(), kFewestEpochs));
  }
  return options;
}

}  // namespace

void check_classifier_options(const Options& options) {
  if (!Shortlist(options).presets().empty()) return;
  if (options.feature_weights == FeatureWeights::naive_bayes)
    throw UsageError(
        "$feature_weights naive_bayes needs a linear head under softmax or one_vs_all");
  if (options.head == kLinear && options.dim != kAuto) {
    throw UsageError(
        "dim: a linear head has a weight for each label, and no dim; leave one of the two out");
  }
  if (options.head == kLinear) {
    throw UsageError(
        "head: linear goes with softmax, one_vs_all, or hsigmoid on a learned tree; use low_rank");
  }
  throw UsageError(
      "binary_loss: {} goes with one_vs_all, or with hsigmoid on a learned tree and a linear head",
      name_of(options.binary_loss));
}

std::vector<Options> candidate_options(const Options& options, const ClassifierData& data) {
  check_classifier_options(options);
  const Shortlist list = shortlist_for(options, data);
  if (const auto linear = std::ranges::find_if(list.presets(), is_flat_and_linear);
      data.has_long_texts && linear != list.presets().end() &&
      data.labels() <= kMostNaiveBayesLabels) {
    // Trials are dear here, and a linear head has features enough to be the best.
    std::vector<Options> candidates{follow(*linear, kLongTextEpochs, options, data)};
    if (auto other = with_naive_bayes(candidates[0], options, data)) candidates.push_back(*other);
    return candidates;
  }
  if (list.presets().size() > 2) {
    // Between the low-rank softmax and the hinge, the linear softmax is hardly ever the best. The
    // hinge gets one trial, which then takes about as long as the other.
    constexpr size_t kMiddleEpochs = 5;
    const Preset& low_rank = list.presets()[0];
    return {follow(low_rank, low_rank.epochs[0], options, data),
            follow(list.presets()[1], kMiddleEpochs, options, data)};
  }
  std::vector<Options> candidates;
  for (const Preset& preset : list.presets()) {
    size_t last_epochs = 0;
    for (const size_t epochs : preset.epochs) {
      if (epochs == 0) continue;
      Options candidate = follow(preset, epochs, options, data);
      if (std::exchange(last_epochs, candidate.epochs) != candidate.epochs)
        candidates.push_back(std::move(candidate));
    }
  }
  if (data.fits_flat_too) {
    Shortlist flat(options);
    flat.prefer([](const Preset& r) { return is_flat_and_linear(r) && r.loss == one_vs_all; });
    if (data.has_shares()) flat.prefer([](const Preset& r) { return r.binary_loss != kHinge; });
    if (const Preset& preset = flat.presets().front(); is_flat_and_linear(preset))
      candidates.push_back(follow(preset, kFewestEpochs, options, data));
  }
  return candidates;
}

std::optional<Options> with_naive_bayes(Options candidate, const Options& options,
                                        const ClassifierData& data) {
  // A rate that the user has set was found for features that all learn alike.
  const bool is_open =
      options.feature_weights == FeatureWeights::automatic && options.lr == kAutoReal;
  if (!is_open || candidate.head != kLinear || has_label_tree(candidate) ||
      data.labels() > kMostNaiveBayesLabels)
    return std::nullopt;
  candidate.feature_weights = FeatureWeights::naive_bayes;
  return candidate;
}

Options options_without_trials(const Options& options, const ClassifierData& data, size_t epochs) {
  check_classifier_options(options);
  Shortlist list = shortlist_for(options, data);
  list.prefer([](const Preset& r) { return r.head == kLinear; });
  // Its scores need calibration least.
  list.prefer([](const Preset& r) { return r.loss == softmax; });
  return follow(list.presets().front(), epochs, options, data);
}

Options options_for_judging(Options options, const ClassifierData& data) {
  const bool is_open = options.loss == automatic && options.binary_loss == kNeither &&
                       options.feature_weights == FeatureWeights::automatic;
  if (!is_open || !data.single_label || data.needs_tree) return options;
  options.loss = softmax;
  if (options.head == HeadKind::automatic && data.labels() >= kFewestLowRankLabels &&
      !data.has_long_texts)
    options.head = kLowRank;
  return options;
}

double cost_of_visit(const Options& options, const ClassifierData& data) {
  constexpr double kFindingAFeature = 48;
  constexpr double kTreeRowsPerFeature = 150;
  const auto labels = static_cast<double>(data.labels());
  const auto dim = static_cast<double>(options.dim);
  const double width = has_label_tree(options)   ? kTreeRowsPerFeature
                       : options.head == kLinear ? labels
                                                 : dim;
  return data.features_per_example * (kFindingAFeature + (1 - options.dropout) * width) +
         (options.head == kLinear ? 0 : labels * dim);
}

std::string describe_hyperparameters(const Options& options) {
  std::string loss(name_of(options.loss));
  if (has_label_tree(options)) loss += " on a learned label tree";
  if (options.loss == one_vs_all) loss += fmt::format(" ({})", name_of(options.binary_loss));
  return fmt::format("loss {}, head {}{}{}{}, epochs {}", loss, name_of(options.head),
                     options.head == kLowRank ? fmt::format(" (dim {})", options.dim) : "",
                     options.feature_weights == FeatureWeights::naive_bayes ? ", naive_bayes" : "",
                     describe_pretrained_weight(options), options.epochs);
}

}  // namespace wordkiln
