#include "wordkiln/fasttext/data.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wordkiln/base/error.h"
#include "wordkiln/fasttext/features.h"
#include "wordkiln/fasttext/file.h"
#include "wordkiln/io/record_reader.h"
#include "wordkiln/text/label_warnings.h"
#include "wordkiln/text/subwords.h"

namespace wordkiln {
namespace {

// Character n-grams make a text twenty times the work. Past this many tokens, words do nearly as
// well without them.
constexpr uint64_t kMostSpelledTokens = 5'000'000;
constexpr LengthRange kUsualCharNgrams = {3, 5};
constexpr size_t kUsualWordNgrams = 2;

Options with_features_chosen(Options options, const InitialModel& initial,
                             const LabelledText& text) {
  const bool continues = initial && is_fasttext_classifier(initial->options);
  if (options.char_ngrams == kAutoLengths) {
    const bool is_small = text.token_count() <= kMostSpelledTokens;
    options.char_ngrams = is_small ? kUsualCharNgrams : LengthRange{};
    if (initial) options.char_ngrams = initial->options.char_ngrams;
    if (initial && bucket_count(*initial) > 0) options.buckets = initial->options.buckets;
  }
  if (options.word_ngrams == kAuto) {
    options.word_ngrams = continues ? initial->options.word_ngrams : kUsualWordNgrams;
  }
  return options;
}

Vocabulary count_words(const LabelledText& text, uint64_t& tokens, const Context& context) {
  Vocabulary seen;
  TokenizedRecord record;
  for (size_t index = 0; index < text.size(); ++index) {
    context.check_stop();
    if (!text.load(index, record)) continue;
    if (!record.given.empty()) {
      throw Error("fastText's format cannot hold numbered features; leave out $compatible");
    }
    tokens += record.labels.size() + record.tokens.size() + 1;
    for (const std::string_view token : record.tokens) {
      if (token == kEndOfLine) break;
      if (!token.starts_with(kLabelPrefix)) seen.add(token);
    }
    seen.add(kEndOfLine);
  }
  return seen;
}

Vocabulary choose_words(Vocabulary seen, const Vocabulary& kept, const Options& options) {
  for (size_t id = 0; id < kept.size(); ++id) seen.add(kept[id], 0);
  const auto counts = seen.counts();
  std::vector<uint32_t> order(seen.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](uint32_t a, uint32_t b) { return counts[a] > counts[b]; });
  const size_t most = options.max_features == kAuto ? SIZE_MAX : options.max_features;
  Vocabulary words;
  for (const uint32_t id : order) {
    const bool earns_it = counts[id] >= options.min_count && words.size() < most;
    if (earns_it || seen[id] == kEndOfLine || kept.find(seen[id]) != Vocabulary::kAbsent) {
      words.add(seen[id], counts[id]);
    }
  }
  return words;
}

// Each term is a row of a model that is `data.untrained` with `term_count` input rows. Returns how
// many examples have each.
std::vector<uint32_t> encode(const LabelledText& text, size_t term_count, FastTextData& data,
                             const Context& context) {
  const SubwordIndex index(data.untrained, term_count);
  const auto encoder = [features = FastTextFeatures(data.untrained, index)](
                           const TokenizedRecord& record, std::vector<uint32_t>& terms) mutable {
    const RowBag& bag = features.rows_of(record.tokens);
    terms.insert(terms.end(), bag.rows.begin(), bag.rows.end());
  };
  data.examples = std::make_unique<const Examples>(text, encoder, context);
  data.hash = text.hash();
  for (size_t id = 0; id < text.labels().size(); ++id)
    data.labels.push_back(data.untrained.labels.find(text.labels()[id]));

  std::vector<uint32_t> uses(term_count);
  for (size_t i = 0; i < data.examples->size(); ++i) {
    for (const uint32_t term : (*data.examples)[i].terms)
      uses[term] += uses[term] < UINT32_MAX ? 1 : 0;
  }
  return uses;
}

// A term's gain is the square of its idf, scaled so that the mean over all uses is 1.
void weigh_terms(std::span<const uint32_t> uses, FastTextData& data) {
  const auto records = static_cast<double>(data.examples->size());
  double all_uses = 1;
  double all_gains = 1;
  data.terms.resize(uses.size());
  for (uint32_t term = 0; term < uses.size(); ++term) {
    if (uses[term] == 0) continue;
    const double idf = 1 + std::log(std::max(records / uses[term], 1.0));
    data.terms[term] = {term, static_cast<float>(idf * idf)};
    all_uses += uses[term];
    all_gains += idf * idf * uses[term];
  }
  for (MeanEncoding::Term& term : data.terms) term.gain *= static_cast<float>(all_uses / all_gains);
  data.mean_terms = static_cast<float>(all_uses / records);
}

void list_buckets(std::span<const uint32_t> uses, FastTextData& data) {
  const size_t words = data.untrained.words.size();
  SubwordIndex inherited;
  if (data.initial && hashes_alike(*data.initial, data.untrained)) {
    inherited = SubwordIndex(*data.initial, WeightTable(*data.initial, kInputTable).rows());
  }
  std::vector<uint32_t> buckets;
  for (uint32_t bucket = 0; words + bucket < uses.size(); ++bucket) {
    const bool is_inherited =
        inherited.buckets() > 0 && inherited.row_of(bucket) != SubwordIndex::kNoRow;
    if (uses[words + bucket] == 0 && !is_inherited) continue;
    data.terms[words + bucket].row = words + buckets.size();
    buckets.push_back(bucket);
  }
  data.input_rows = words + buckets.size();
  if (uses.size() > words) data.untrained.tensors[kSubwordBuckets] = Tensor::of(std::move(buckets));
}

}  // namespace

bool hashes_alike(const Model& first, const Model& second) {
  return bucket_count(first) == bucket_count(second) &&
         first.options.char_ngrams == second.options.char_ngrams;
}

FastTextData read_fasttext_data(const RecordSource& input, const InitialModel& initial,
                                const Options& given, const Context& context) {
  FastTextData data{.initial = initial};
  if (initial && (!initial->labels.empty() || initial->tensors.contains(kFeatureKeys)) &&
      !is_fasttext_classifier(initial->options)) {
    throw UsageError("$init: a fastText classifier starts only from another, or from word vectors");
  }
  Options options = given;
  options.tokenizer = TokenizerKind::ascii;
  const Vocabulary nothing;
  const LabelledText text(input, options.tokenizer, options.min_label_count,
                          data.initial ? data.initial->labels : nothing, context);
  if (initial) warn_of_fading_labels(initial->labels, text.labels(), context.listener());

  Model& untrained = data.untrained;
  untrained.options = with_features_chosen(options, data.initial, text);
  untrained.labels = text.labels();
  uint64_t tokens = 0;
  untrained.words = choose_words(count_words(text, tokens, context),
                                 data.initial ? data.initial->words : nothing, options);
  untrained.metadata[kCorpusTokensKey] = std::to_string(tokens);
  if (!options.reading.label_prefix.empty())
    untrained.metadata[kLabelPrefixKey] = options.reading.label_prefix;

  const size_t term_count = untrained.words.size() + bucket_count(untrained);
  const std::vector<uint32_t> uses = encode(text, term_count, data, context);
  weigh_terms(uses, data);
  list_buckets(uses, data);
  context.note(fmt::format("read {} records with {} labels, {} words and {} buckets of n-grams",
                           data.examples->size(), untrained.labels.size(), untrained.words.size(),
                           data.input_rows - untrained.words.size()));
  return data;
}

FastTextData read_fasttext_data_for(const Model& model, const RecordSource& input,
                                    const Options& options, const Context& context) {
  FastTextData data{model, WeightTable(model, kInputTable).rows(),
                    std::make_shared<const Model>(model)};
  erase_table(data.untrained, kInputTable);
  erase_table(data.untrained, kOutputTable);
  // As in fastText, the model's labels are the only ones, however rare they or others are.
  const LabelledText text(input, options.tokenizer, UINT64_MAX, model.labels, context);
  const auto counts = text.labels().counts();
  if (std::all_of(counts.begin(), counts.end(), [](uint64_t count) { return count == 0; }))
    throw Error("{}: it has none of the model's labels; give the data that trained it",
                input.name());
  weigh_terms(encode(text, data.input_rows, data, context), data);
  return data;
}

}  // namespace wordkiln
