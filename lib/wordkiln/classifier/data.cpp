#include "wordkiln/classifier/data.h"

#include <algorithm>
#include <functional>

#include "wordkiln/base/error.h"
#include "wordkiln/classifier/pretrained.h"
#include "wordkiln/classifier/warm_start.h"
#include "wordkiln/classifier/weights.h"
#include "wordkiln/text/feature_counts.h"
#include "wordkiln/text/label_warnings.h"

namespace wordkiln {
namespace {

// Character n-grams make training several times slower, and matter less the more text there is. In
// a label tree, every feature also takes a row at each node that it reaches.
constexpr uint64_t kMostTokensForCharacters = 20'000'000;
constexpr uint64_t kMostLongTextTokensForCharacters = 1'000'000;
constexpr uint64_t kMostTreeTokensForCharacters = 1'000'000;
constexpr uint64_t kMostTreeTokensForBigrams = 5'000'000;

// The mean length from which a text has words to spare.
constexpr uint64_t kLongTextTokens = 100;

// What `max_features: auto` keeps to.
constexpr size_t kTableBytes = 160 * kMebibyte;
constexpr size_t kFewestFeatures = 40'000;
constexpr size_t kMostTreeFeatures = 2'000'000;
// A label tree is better than a flat model that has room for less than this share of the features.
constexpr double kLeastFlatShare = 0.25;
constexpr size_t kFewestTreeLabels = 128;

bool may_use_tree(const Options& options) {
  return (options.loss == LossKind::automatic || options.loss == LossKind::hsigmoid) &&
         options.tree == "learned" && options.head != HeadKind::low_rank && options.dim == kAuto;
}

void choose_ngrams(Options& options, uint64_t tokens, const ClassifierData& data) {
  const bool tree = data.needs_tree;
  if (options.char_ngrams == kAutoLengths) {
    const uint64_t most = tree                  ? kMostTreeTokensForCharacters
                          : data.has_long_texts ? kMostLongTextTokensForCharacters
                                                : kMostTokensForCharacters;
    options.char_ngrams = tokens > 0 && tokens <= most ? LengthRange{3, 5} : LengthRange{};
  }
  if (options.word_ngrams == kAuto) {
    options.word_ngrams = tokens == 0 || (tree && tokens > kMostTreeTokensForBigrams) ? 1 : 2;
  }
}

size_t flat_table_capacity(const Options& options, size_t labels) {
  size_t width = options.dim;
  if (options.loss == LossKind::squared_error) {
    width = 1;
  } else if (width == kAuto) {
    const bool linear = labels <= kMostFlatLabels || options.head == HeadKind::linear;
    width = std::max(linear ? labels : 0, default_dim(labels));
  }
  return std::max(kTableBytes / (Matrix<float>::stride_for(width) * sizeof(float)),
                  kFewestFeatures);
}

// Sets `needs_tree`, and the features' options in `untrained`.
FeatureList choose_features(const LabelledText& text, ClassifierData& data,
                            const Context& context) {
  Options& options = data.untrained.options;
  const size_t labels = text.labels().size();
  data.needs_tree =
      may_use_tree(options) && (labels > kMostFlatLabels || options.loss == LossKind::hsigmoid);
  data.has_long_texts = text.token_count() >= kLongTextTokens * text.size();
  choose_ngrams(options, text.token_count(), data);
  const FeatureCounts counts(text, ngrams_of(options), options.max_features, context);
  const FeatureList kept = data.initial ? features_to_keep(*data.initial) : FeatureList();
  if (options.max_features != kAuto)
    return counts.select(options.min_count, options.max_features, kept);

  const size_t wanted = counts.count_from(options.min_count == kAuto ? 2 : options.min_count);
  size_t capacity = flat_table_capacity(options, labels);
  data.needs_tree |= may_use_tree(options) && labels >= kFewestTreeLabels &&
                     static_cast<double>(capacity) < kLeastFlatShare * static_cast<double>(wanted);
  if (data.needs_tree) capacity = kMostTreeFeatures;
  FeatureList features = counts.select(options.min_count, capacity, kept);
  if (features.size() >= capacity) {
    options.max_features = capacity;
    context.note(
        message("keeping the {} commonest features; $max_features changes that", capacity));
  }
  return features;
}

double mean_features(const Examples& examples, const FeatureSpace& space) {
  constexpr size_t kSample = 1000;
  Featurizer featurizer(space, kUsualPretrainedWeight);
  IdGroups vector;
  double total = 0;
  double count = 0;
  for (size_t i = 0; i < examples.size(); i += 1 + examples.size() / kSample, ++count) {
    vector.clear();
    featurizer.weigh(examples[i].terms, vector);
    total += static_cast<double>(vector.ids.size());
  }
  return total / count;
}

bool flat_head_fits(const ClassifierData& data) {
  constexpr double kMostBytes = 800 * kMebibyte;
  constexpr double kMostEpochProducts = 1e10;  // a few seconds
  const auto labels = static_cast<double>(data.labels());
  const auto records = static_cast<double>(data.examples->size());
  return data.untrained.options.loss == LossKind::automatic &&
         labels * static_cast<double>(data.space->size()) * sizeof(float) <= kMostBytes &&
         labels * records * data.features_per_example <= kMostEpochProducts;
}

std::string describe_targets(const ClassifierData& data) {
  if (data.examples->targets() == Targets::scores) return "scores";
  const char* hard = data.single_label ? "one a record" : "several a record";
  const char* soft = data.single_label ? "shares that sum to 1" : "independent shares";
  return fmt::format("{} labels ({})", data.labels(), data.has_shares() ? soft : hard);
}

}  // namespace

size_t default_dim(size_t labels) { return labels <= 32 ? 64 : 128; }

Options ClassifierData::resolve(Options options) const {
  if (initial) adopt_options(*initial, options);
  options.char_ngrams = untrained.options.char_ngrams;
  options.word_ngrams = untrained.options.word_ngrams;
  options.max_features = untrained.options.max_features;
  if (!has_pretrained(untrained)) options.pretrained_weight = 0;
  return options;
}

ClassifierData read_classifier_data(const RecordSource& input, const InitialModel& initial,
                                    const Options& options, const Context& context) {
  ClassifierData data{.untrained = {.options = options}};
  data.initial = inherit_pretrained(initial, data.untrained, context);
  std::optional<PretrainedVectors> pretrained;
  FindRows find_rows;
  if (has_pretrained(data.untrained))
    find_rows = std::bind_front(&PretrainedVectors::find_rows, &pretrained.emplace(data.untrained));
  if (data.initial) adopt_options(*data.initial, data.untrained.options);
  const bool scored = options.loss == LossKind::squared_error;
  const LabelledText text(input, data.untrained.options.tokenizer, options.min_label_count,
                          data.initial ? data.initial->labels : Vocabulary(), context,
                          scored ? Targets::scores : Targets::shares, find_rows);
  if (data.initial) warn_of_fading_labels(data.initial->labels, text.labels(), context.listener());
  data.untrained.labels = text.labels();
  data.hash = text.hash();
  data.score_origin = text.score_origin();
  FeatureList features = choose_features(text, data, context);
  const bool has_features = features.size() > 0;
  if (pretrained) {
    pretrained->store_centre(text, data.untrained, context);
    list_pooled_features(data.untrained, features);
  }
  store_features(std::move(features), data.untrained);
  data.space = std::make_unique<const FeatureSpace>(feature_space_of(data.untrained));
  if (!has_features) {
    throw Error("{}: its {} labelled records have no word or feature{}", input.name(), text.size(),
                options.min_count > 1 ? message(" that is common enough; lower $min_count")
                                      : message("; name the text's column with $text_field"));
  }
  data.examples =
      pretrained ? std::make_unique<const Examples>(text, pretrained->encoder(*data.space), context)
                 : std::make_unique<const Examples>(text, *data.space, context);
  data.single_label =
      data.examples->single_label() &&
      (!data.initial || has_exclusive_labels(*data.initial) || data.initial->labels.empty());
  data.features_per_example = mean_features(*data.examples, *data.space);
  data.fits_flat_too = data.needs_tree && !data.initial && flat_head_fits(data);
  // A config with the flat head must give these features again.
  if (data.fits_flat_too && data.untrained.options.max_features == kAuto)
    data.untrained.options.max_features = kMostTreeFeatures;
  context.note(fmt::format("read {} records: {}, {} features", data.examples->size(),
                           describe_targets(data), data.space->size()));
  return data;
}

}  // namespace wordkiln
