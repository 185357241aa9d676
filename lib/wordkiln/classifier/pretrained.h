#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/kind/kind.h"
#include "wordkiln/model/weight_table.h"
#include "wordkiln/text/examples.h"
#include "wordkiln/text/labelled_text.h"
#include "wordkiln/text/wordpiece.h"

// A classifier's or regressor's own copy of `pretrained` vectors, whose mean over a text it takes
// as more features.
namespace wordkiln {

inline constexpr double kUsualPretrainedWeight = 0.6;

// Calls try_weights(list) with weights further and further from the usual one, while the last is
// the best. It is to return the best of all that have been tried.
void search_pretrained_weights(const std::function<double(std::span<const double>)>& try_weights);
// ", pretrained_weight 0.6", or nothing.
std::string describe_pretrained_weight(const Options& options);

bool has_pretrained(const Model& model);

// What training starts from, with a copy of the vectors of `source`. `initial` may be null.
InitialModel with_pretrained(const InitialModel& initial, const Model& source,
                             const Options& options, const Context& context);

// Gives `model` the copy that `initial` has, if any. Returns `initial`, or null if that was all.
InitialModel inherit_pretrained(const InitialModel& initial, Model& model, const Context& context);

// Any number of threads may use one at once.
class PretrainedVectors {
 public:
  // Throws Error if the model's parts do not fit each other.
  explicit PretrainedVectors(const Model& model);
  PretrainedVectors(const PretrainedVectors&) = delete;  // its tokenizer refers to its words

  size_t dim() const { return table_.cols(); }

  // Replaces `rows` with those of a record, which the classifier has cut into `tokens`.
  void find_rows(const Record& record, std::span<const std::string_view> tokens,
                 std::vector<uint32_t>& rows) const;

  // The direction from the training records' mean to that of the rows; empty if there is none.
  // Returns what each row was multiplied by on the way.
  float pool(std::span<const uint32_t> rows, std::vector<float>& pooled) const;
  // The product of `direction` and the sum of the rows of one token.
  float project(std::string_view token, std::span<const float> direction) const;

  // It refers to this object and to `space`.
  Examples::TermEncoder encoder(const FeatureSpace& space) const;

  // Stores the records' mean, unless `model` has one from earlier training. Warns if the vectors
  // know little of the records.
  void store_centre(const LabelledText& text, Model& model, const Context& context);

 private:
  // Returns what the sum was multiplied by, which is 0 if it has no direction.
  float unit_sum(std::span<const uint32_t> rows, std::vector<float>& sum) const;

  Vocabulary words_;
  std::optional<WordPiece> wordpiece_;
  WeightTable table_;
  std::vector<float> centre_;
};

// Puts a feature for each of the model's pooled values after all others.
void list_pooled_features(const Model& model, FeatureList& features);
size_t pooled_dim(const Model& model);
// Every record has those features, so each thread is to train its own copy of their rows.
void mark_pooled_rows_hot(const FeatureSpace& space, Table& table);

}  // namespace wordkiln
