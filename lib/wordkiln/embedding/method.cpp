#include "wordkiln/embedding/method.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/embedding/names.h"
#include "wordkiln/embedding/tables.h"
#include "wordkiln/train/resume.h"

namespace wordkiln {
namespace {

// Models of version 0.1.1 lack it.
constexpr const char* kScoreOffsetKey = "score_offset";

double usual_rate(const Options& options) {
  if (options.model == kCbow) return 0.06;
  if (options.loss == LossKind::sampled_softmax) return 0.04;
  return options.loss == LossKind::hsigmoid || options.char_ngrams.max > 0 ? 0.025 : 0.022;
}

}  // namespace

float score_offset_of(const Model& model) {
  const auto entry = model.metadata.find(kScoreOffsetKey);
  if (entry == model.metadata.end()) return 0;
  const std::optional<float> offset = parse_number<float>(entry->second);
  if (!offset) throw Error("the model's score offset is not a number; the file is damaged");
  return *offset;
}

// Twice these spoil the vectors of a small corpus, in which nearly every word is rare. A softmax
// can put a whole block's push on one rare sample, so it has no rate to spare.
double highest_row_rate(const Options& options, double lr, bool is_pretrained) {
  // A word that is rare here may be well trained already.
  if (is_pretrained || options.loss == LossKind::sampled_softmax) return 1;
  return std::clamp((options.model == kCbow ? 0.2 : 0.1) / lr, 1.0, 8.0);
}

void EmbeddingMethod::record_in(Model& model) const {
  model.options.lr = lr;
  if (adaptive) model.metadata[kScoreOffsetKey] = fmt::format("{}", score_offset);
}

EmbeddingMethod choose_method(const Options& options, const Model* initial) {
  const std::optional<Model> checkpoint = find_checkpoint(options);
  EmbeddingMethod method{.lr = options.lr};
  if (method.lr == kAutoReal) method.lr = checkpoint ? checkpoint->options.lr : usual_rate(options);
  method.highest_row_rate = highest_row_rate(options, method.lr, initial != nullptr);
  if (checkpoint) {
    method.adaptive = checkpoint->metadata.contains(kScoreOffsetKey);
    method.score_offset = score_offset_of(*checkpoint);
  } else if (options.loss == LossKind::negative_sampling &&
             options.compatible != Compatibility::fasttext) {  // whose format has no place for it
    method.score_offset = initial != nullptr && keeps_output_rows(*initial, options)
                              ? score_offset_of(*initial)
                              : -std::log(static_cast<float>(options.negatives));
  }
  return method;
}

}  // namespace wordkiln
