#include "wordkiln/embedding/method.h"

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
  if (options.model == kCbow) return 0.05;
  return 0.025;
}

float score_offset_of(const Model& model) {
  const auto entry = model.metadata.find(kScoreOffsetKey);
  if (entry == model.metadata.end()) return 0;
  const std::optional<float> offset = parse_number<float>(entry->second);
  if (!offset) throw Error("the model's score offset is not a number; the file is damaged");
  return *offset;
}

}  // namespace

void EmbeddingMethod::record_in(Model& model) const {
  model.options.lr = lr;
  if (adaptive) model.metadata[kScoreOffsetKey] = fmt::format("{}", score_offset);
}

EmbeddingMethod choose_method(const Options& options, const Model* initial) {
  const bool lr_is_open = options.lr == kAutoReal;
  if (const std::optional<Model> checkpoint = find_checkpoint(options)) {
    return {checkpoint->metadata.contains(kScoreOffsetKey),
            lr_is_open ? checkpoint->options.lr : options.lr, score_offset_of(*checkpoint)};
  }
  EmbeddingMethod method{.lr = lr_is_open ? usual_rate(options) : options.lr};
  if (initial != nullptr && keeps_output_rows(*initial, options)) {
    method.score_offset = score_offset_of(*initial);
  } else if (options.loss == LossKind::negative_sampling &&
             options.compatible != Compatibility::fasttext) {  // whose format has no place for it
    method.score_offset = -std::log(static_cast<float>(options.negatives));
  }
  return method;
}

}  // namespace wordkiln
