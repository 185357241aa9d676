#pragma once

#include <string_view>

#include "wordkiln/vectors.h"

namespace wordkiln {

using TakeVector = std::function<void(const Record&, std::span<const float>)>;

// Embeds in parallel, and calls `take` for each record in turn. If any vectors are zero, it
// warns of that many `unknown_texts`.
void stream_embeddings(const Embedder& embed, const RecordSource& source, const TakeVector& take,
                       std::string_view unknown_texts, const Context& context);

}  // namespace wordkiln
