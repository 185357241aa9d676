#include "wordkiln/vectors/static_embedder.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/model/static_model.h"
#include "wordkiln/model/weight_table.h"
#include "wordkiln/vectors/word_vectors.h"

namespace wordkiln {

Embedder static_embedder(const Model& model) {
  std::optional<WordPieceRules> rules = wordpiece_of(model);
  if (!rules) return {};
  const WeightTable table(model, kInputTable);
  if (table.rows() != model.words.size())
    throw Error("the model does not have a vector for each token; the file is damaged");
  return [table, tokenizer = std::make_shared<const WordPiece>(model.words, std::move(*rules)),
          is_unit = model.metadata.contains(kUnitPoolingKey), ids = std::vector<uint32_t>(),
          pooled = std::vector<float>(table.cols())](const Record& record) mutable {
    tokenizer->encode(whole_text(record), ids);
    std::fill(pooled.begin(), pooled.end(), 0.0F);
    table.add_rows(ids, nullptr, pooled.data());
    for (float& value : pooled) value /= static_cast<float>(std::max<size_t>(ids.size(), 1));
    if (is_unit) normalize(pooled);
    return std::span<const float>(pooled);
  };
}

}  // namespace wordkiln
