#include "wordkiln/classifier/pretrained.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <numeric>
#include <string>

#include "wordkiln/base/error.h"
#include "wordkiln/compress/table_coding.h"
#include "wordkiln/kernels/vector_ops.h"
#include "wordkiln/model/static_model.h"
#include "wordkiln/text/key_table.h"
#include "wordkiln/text/tokenizer.h"
#include "wordkiln/vectors/word_shares.h"
#include "wordkiln/vectors/word_vectors.h"

namespace wordkiln {
namespace {

// The copy is a small model of its own, whose tensors have this before their names.
constexpr std::string_view kPrefix = "pretrained.";
constexpr const char* kWordBytes = "word_bytes";
constexpr const char* kWordEnds = "word_ends";
constexpr const char* kCentre = "pretrained.centre";

// Files of word vectors list the commonest first, and the rest would only make the model large.
constexpr size_t kMostWords = 200'000;
// Arora's smooth inverse frequency: a word with this share of all tokens counts half.
constexpr double kHalvingShare = 1e-3;
constexpr size_t kMostCentreRecords = 20'000;

Model copy_in(const Model& model) {
  Model copy;
  for (const auto& [name, tensor] : model.tensors) {
    if (name.starts_with(kPrefix)) copy.tensors[name.substr(kPrefix.size())] = tensor;
  }
  return copy;
}

void store_copy(Model copy, Model& model, const Context& context) {
  if (const WeightTable table(copy, kInputTable); table.coded() == nullptr)
    encode_table(table, {}, context).store(copy, kInputTable);
  for (const auto& [name, tensor] : copy.tensors)
    model.tensors[std::string(kPrefix) + name] = tensor;
}

void store_words(const Vocabulary& words, Model& copy) {
  std::vector<uint8_t> bytes;
  std::vector<uint64_t> ends;
  for (size_t id = 0; id < words.size(); ++id) {
    bytes.insert(bytes.end(), words[id].begin(), words[id].end());
    ends.push_back(bytes.size());
  }
  copy.tensors[kWordBytes] = Tensor::of(std::move(bytes));
  copy.tensors[kWordEnds] = Tensor::of(std::move(ends));
}

Vocabulary load_words(const Model& copy) {
  const auto bytes = copy.tensor(kWordBytes).list<uint8_t>();
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  Vocabulary words;
  uint64_t begin = 0;
  for (const uint64_t end : copy.tensor(kWordEnds).list<uint64_t>()) {
    if (end < begin || end > text.size()) return {};
    words.add(text.substr(begin, end - begin));
    begin = end;
  }
  return words;
}

Model copy_of_static_model(const Model& source, const WordPieceRules& rules) {
  Model copy;
  store_words(source.words, copy);
  store_wordpiece(rules, copy);
  copy.tensors[kInputTable] = WeightTable(source, kInputTable).dense();
  return copy;
}

// A plain mean of word vectors is mostly that of the commonest words, and what all words share.
// These rows have neither. Of words that `tokenizer` spells alike, the first stays.
Model copy_of_word_vectors(const Model& source, TokenizerKind tokenizer, const Context& context) {
  const WordVectors vectors(source);
  const WordShares shares(vectors.words());
  Tokenizer speller(tokenizer);
  Vocabulary words;
  std::vector<uint32_t> ids;
  for (uint32_t id = 0; id < vectors.size() && ids.size() < kMostWords; ++id) {
    const auto tokens = speller.split(vectors.words()[id]);
    const std::string_view word = tokens.size() == 1 ? tokens.front() : vectors.words()[id];
    if (words.add(word) == ids.size()) ids.push_back(id);
  }
  const auto weight_of = [&](uint32_t id) { return kHalvingShare / (kHalvingShare + shares[id]); };

  Matrix<float> table(ids.size(), vectors.dim());
  std::vector<double> mean(table.cols());
  double mass = 0;
  for (size_t row = 0; row < ids.size(); ++row) {
    context.check_stop();
    vectors.copy_vector(ids[row], table.view().row(row));
    const double share = shares[ids[row]] * weight_of(ids[row]);
    for (size_t k = 0; k < mean.size(); ++k) mean[k] += share * table[row][k];
    mass += share;
  }
  for (size_t row = 0; mass > 0 && row < ids.size(); ++row) {
    const double weight = weight_of(ids[row]);
    for (size_t k = 0; k < mean.size(); ++k)
      table[row][k] = static_cast<float>(weight * (table[row][k] - mean[k] / mass));
  }
  Model copy;
  store_words(words, copy);
  copy.tensors[kInputTable] = Tensor::of(std::move(table));
  return copy;
}

// What to multiply by for unit length, or 0 if there is no direction.
float unit_scale(std::span<const float> vector) {
  constexpr float kLeastSquares = 1e-30;
  const float squares = vector_ops<float>().dot(vector, vector.data());
  return squares > kLeastSquares ? 1 / std::sqrt(squares) : 0;
}

}  // namespace

void search_pretrained_weights(const std::function<double(std::span<const double>)>& try_weights) {
  constexpr double kFactor = 2;
  constexpr double kLeast = 0.1;
  constexpr double kMost = 5;
  double best =
      try_weights(std::array{kUsualPretrainedWeight / kFactor, kUsualPretrainedWeight * kFactor});
  const double step = best / kUsualPretrainedWeight;
  for (double next = best * step; step != 1 && next >= kLeast && next <= kMost; next *= step) {
    best = try_weights({&next, 1});
    if (best != next) return;
  }
}

std::string describe_pretrained_weight(const Options& options) {
  if (options.pretrained_weight == 0) return "";
  return fmt::format(", pretrained_weight {}", options.pretrained_weight);
}

bool has_pretrained(const Model& model) {
  return model.tensors.contains(std::string(kPrefix) + kWordEnds);
}

size_t pooled_dim(const Model& model) {
  return has_pretrained(model) ? model.tensor(kCentre).list<float>().size() : 0;
}

InitialModel with_pretrained(const InitialModel& initial, const Model& source,
                             const Options& options, const Context& context) {
  if (!source.labels.empty() || source.tensors.contains(kFeatureKeys)) {
    throw UsageError("{}: this model predicts labels or scores; to train it further, use $init",
                     printable(options.pretrained));
  }
  const std::optional<WordPieceRules> rules = wordpiece_of(source);
  Model model = initial ? *initial : Model();
  store_copy(rules ? copy_of_static_model(source, *rules)
                   : copy_of_word_vectors(source, options.tokenizer, context),
             model, context);
  return std::make_shared<const Model>(std::move(model));
}

InitialModel inherit_pretrained(const InitialModel& initial, Model& model, const Context& context) {
  if (!initial || !has_pretrained(*initial)) return initial;
  store_copy(copy_in(*initial), model, context);
  return has_trained_weights(initial) ? initial : nullptr;
}

void list_pooled_features(const Model& model, FeatureList& features) {
  if (!has_pretrained(model)) return;
  KeyTable<uint8_t> inherited;  // from `init`
  for (const FeatureKey key : features.keys) {
    if (kind_of(key) == FeatureKind::given) inherited[key] = 1;
  }
  for (size_t k = 0; k < pooled_dim(model); ++k) {
    if (inherited.find(pooled_key(k)) != nullptr) continue;
    features.keys.push_back(pooled_key(k));
    features.scales.insert(features.scales.end() - 1, 1);
  }
}

void mark_pooled_rows_hot(const FeatureSpace& space, Table& table) {
  if (space.pooled_ids().empty()) return;
  table.hot_rows = space.pooled_ids().size() + 1;  // and the bias
  table.first_hot_row = table.weights.rows() - table.hot_rows;
}

PretrainedVectors::PretrainedVectors(const Model& model) {
  const Model copy = copy_in(model);
  words_ = load_words(copy);
  table_ = WeightTable(copy, kInputTable).decoded_if_small();
  if (std::optional<WordPieceRules> rules = wordpiece_of(copy))
    wordpiece_.emplace(words_, std::move(*rules));
  centre_.resize(dim());
  if (model.tensors.contains(kCentre)) {
    const auto centre = model.tensor(kCentre).list<float>();
    centre_.assign(centre.begin(), centre.end());
  }
  if (words_.size() != table_.rows() || centre_.size() != dim())
    throw Error("the model's pretrained words do not fit their vectors; the file is damaged");
}

void PretrainedVectors::find_rows(const Record& record, std::span<const std::string_view> tokens,
                                  std::vector<uint32_t>& rows) const {
  if (wordpiece_) return wordpiece_->encode(whole_text(record), rows);
  rows.clear();
  for (const std::string_view token : tokens) rows.push_back(words_.find(token));
  std::erase(rows, Vocabulary::kAbsent);
}

float PretrainedVectors::unit_sum(std::span<const uint32_t> rows, std::vector<float>& sum) const {
  sum.assign(dim(), 0);
  table_.add_rows(rows, nullptr, sum.data());
  const float scale = unit_scale(sum);
  vector_ops<float>().shrink(sum, scale, 0);
  return scale;
}

float PretrainedVectors::pool(std::span<const uint32_t> rows, std::vector<float>& pooled) const {
  const VectorOps<float>& ops = vector_ops<float>();
  const float first_scale = unit_sum(rows, pooled);
  ops.add_scaled(pooled, -1, centre_.data());
  const float second_scale = first_scale > 0 ? unit_scale(pooled) : 0;
  ops.shrink(pooled, second_scale, 0);
  if (second_scale == 0) pooled.clear();
  return first_scale * second_scale;
}

float PretrainedVectors::project(std::string_view token, std::span<const float> direction) const {
  std::vector<uint32_t> rows;
  find_rows({.text = std::string(token)}, {&token, 1}, rows);
  std::vector<float> sum(dim());
  table_.add_rows(rows, nullptr, sum.data());
  return vector_ops<float>().dot(sum, direction.data());
}

Examples::TermEncoder PretrainedVectors::encoder(const FeatureSpace& space) const {
  return [this, featurizer = Featurizer(space), pooled = std::vector<float>()](
             const TokenizedRecord& record, std::vector<uint32_t>& terms) mutable {
    pool(record.pretrained_rows, pooled);
    featurizer.encode(record.tokens, record.given, pooled, terms);
  };
}

void PretrainedVectors::store_centre(const LabelledText& text, Model& model,
                                     const Context& context) {
  TokenizedRecord record;
  std::vector<float> pooled;
  std::vector<float> total(dim());
  float records = 0;
  float known = 0;
  for (size_t i = 0; i < text.size(); i += 1 + text.size() / kMostCentreRecords, ++records) {
    context.check_stop();
    text.load(i, record);
    if (unit_sum(record.pretrained_rows, pooled) == 0) continue;
    vector_ops<float>().add_scaled(total, 1, pooled.data());
    ++known;
  }
  if (!model.tensors.contains(kCentre)) {
    for (size_t k = 0; k < dim(); ++k) centre_[k] = total[k] / (known + 1);
    model.tensors[kCentre] = Tensor::of(centre_);
  }
  if (2 * known >= records) return;
  context.warn(message("{:.0f}% of the records have no word that $pretrained knows",
                       100 * (1 - known / records)));
}

}  // namespace wordkiln
