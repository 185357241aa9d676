#include "wordkiln/vectors/pooling.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wordkiln/kernels/blas.h"
#include "wordkiln/kernels/svd.h"
#include "wordkiln/kernels/vector_ops.h"
#include "wordkiln/text/phrases.h"
#include "wordkiln/text/tokenizer.h"

namespace wordkiln {
namespace {

// A word with this share of the corpus counts half.
constexpr double kHalfWeightChance = 5e-4;
// The words whose spread stands for that of all.
constexpr size_t kMeasuredWords = 30'000;
constexpr size_t kLongestWhitened = 1024;
// This share of the mean variance is added to each, or directions of pure noise would be blown up.
constexpr float kShrinkage = 0.25F;

// Scales each principal direction of `rows` by the inverse of its spread.
Matrix<float> whitening_for(MatrixView<const float> rows) {
  const size_t dim = rows.cols;
  Matrix<float> covariance(dim, dim);
  multiply(rows, rows, covariance.view(), {.transpose_a = true});
  float mean_variance = 0;
  for (size_t i = 0; i < dim; ++i) mean_variance += covariance[i][i] / static_cast<float>(dim);
  if (!std::isnormal(mean_variance)) return {};

  const Matrix<float> directions = singular_vectors(covariance.view()).u;
  Matrix<float> scaled(dim, dim);
  multiply(covariance.view(), directions.view(), scaled.view());
  for (size_t k = 0; k < dim; ++k) {
    float variance = 0;
    for (size_t i = 0; i < dim; ++i) variance += directions[i][k] * scaled[i][k];
    const float scale = 1 / std::sqrt(variance / mean_variance + kShrinkage);
    for (size_t i = 0; i < dim; ++i) scaled[i][k] = scale * directions[i][k];
  }
  Matrix<float> whitening(dim, dim);
  multiply(scaled.view(), directions.view(), whitening.view(), {.transpose_b = true});
  return whitening;
}

std::string_view without_punctuation(std::string_view token) {
  constexpr std::string_view kMarks = ".,;:!?\"'()[]";
  token.remove_prefix(std::min(token.find_first_not_of(kMarks), token.size()));
  return token.substr(0, token.find_last_not_of(kMarks) + 1);
}

}  // namespace

WeightedPooling::WeightedPooling(const Model& model)
    : options_(model.options), vectors_(model), chances_(vectors_.words()), centre_(dim()) {
  measure_spread();
}

float WeightedPooling::weight_of(uint32_t id) const {
  if (id == Vocabulary::kAbsent) return 1;
  return static_cast<float>(kHalfWeightChance / (kHalfWeightChance + chances_[id]));
}

// Each word counts as much as it does in a typical text.
void WeightedPooling::measure_spread() {
  const VectorOps<float>& ops = vector_ops<float>();
  Matrix<float> rows(std::min(vectors_.size(), kMeasuredWords), dim());
  std::vector<float> shares(rows.rows());
  for (uint32_t id = 0; id < shares.size(); ++id)
    shares[id] = static_cast<float>(chances_[id]) * weight_of(id);
  const float total = std::reduce(shares.begin(), shares.end());
  if (total == 0) return;
  for (size_t id = 0; id < shares.size(); ++id) {
    vectors_.copy_vector(id, rows.view().row(id));
    ops.add_scaled(centre_, shares[id] / total, rows[id]);
  }
  if (dim() > kLongestWhitened) return;
  for (size_t id = 0; id < shares.size(); ++id) {
    ops.add_scaled(rows.view().row(id), -1, centre_.data());
    ops.shrink(rows.view().row(id), std::sqrt(shares[id] / total), 0);
  }
  whitening_ = whitening_for(rows.view());
}

// Most models were trained on cleaned text, and are asked about raw prose.
std::vector<std::string> WeightedPooling::words_of(const Record& record) const {
  Tokenizer own(options_.tokenizer);
  Tokenizer prose(TokenizerKind::words);
  const auto is_known = [&](std::string_view word) {
    return vectors_.words().find(word) != Vocabulary::kAbsent;
  };
  std::vector<std::string> words;
  for (const std::string_view token : own.split(record.text)) {
    const std::string_view bare = without_punctuation(token);
    if (is_known(token)) {
      words.emplace_back(token);
    } else if (is_known(bare)) {
      words.emplace_back(bare);
    } else {
      for (const std::string_view piece : prose.split(bare)) words.emplace_back(piece);
    }
  }
  words.insert(words.end(), record.tokens.begin(), record.tokens.end());
  return words;
}

void WeightedPooling::pool(const Record& record, std::span<float> out) const {
  const VectorOps<float>& ops = vector_ops<float>();
  const std::vector<std::string> spelled = words_of(record);
  std::vector<std::string_view> words(spelled.begin(), spelled.end());
  if (options_.phrases) words = join_phrases(words, vectors_.words());

  std::vector<float> mean(dim());
  float total = 0;
  for (const std::string_view word : words) {
    const uint32_t id = vectors_.find(word);
    if (id != Vocabulary::kAbsent) {
      vectors_.copy_vector(id, out);
    } else if (!vectors_.lookup(word, out)) {
      continue;
    }
    ops.add_scaled(mean, weight_of(id), out.data());
    total += weight_of(id);
  }
  std::ranges::fill(out, 0.0F);
  if (total == 0) return;
  for (size_t i = 0; i < dim(); ++i) mean[i] = mean[i] / total - centre_[i];
  for (size_t i = 0; i < dim(); ++i)
    out[i] = whitening_.rows() == 0 ? mean[i] : ops.dot(mean, whitening_[i]);
}

}  // namespace wordkiln
