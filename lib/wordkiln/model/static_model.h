#pragma once

#include <optional>
#include <string_view>

#include "wordkiln/io/record.h"
#include "wordkiln/model/model.h"
#include "wordkiln/text/wordpiece.h"

// What a static embedding model, such as model2vec's, has beside its tokens and their table.
namespace wordkiln {

// Metadata of such a model whose pooled vectors have unit length.
inline constexpr const char* kUnitPoolingKey = "normalize";

void store_wordpiece(const WordPieceRules& rules, Model& model);
// Nothing if the model has no such tokenizer. Throws Error if its tensors are damaged.
std::optional<WordPieceRules> wordpiece_of(const Model& model);

// The record's text, then each of its tokens after a space. It lasts until the next call.
std::string_view whole_text(const Record& record);

}  // namespace wordkiln
