#include "wordkiln/registry/kinds.h"

#include "wordkiln/classifier/kind.h"
#include "wordkiln/embedding/document_kind.h"
#include "wordkiln/embedding/kind.h"
#include "wordkiln/embedding/training.h"
#include "wordkiln/fasttext/kind.h"
#include "wordkiln/lm/kind.h"
#include "wordkiln/options/values.h"

namespace wordkiln {

std::span<const std::unique_ptr<Kind>> all_kinds() {
  // A variant follows the kind whose name it shares.
  static const std::unique_ptr<Kind> kKinds[] = {
      make_skipgram_kind(),   make_cbow_kind(),
      make_classifier_kind(), make_fasttext_kind(make_classifier_kind()->traits()),
      make_regressor_kind(),  make_lm_kind(cbow_pilot),
      make_doc2vec_kind(),
  };
  return kKinds;
}

const Kind& kind_of(const Options& options) {
  const Kind* found = nullptr;
  for (const auto& kind : all_kinds()) {
    if (kind->matches(options)) found = kind.get();
  }
  if (found != nullptr) return *found;
  throw UsageError("$model: expected one of {}, but found {}", join_names(kind_names()),
                   quote(options.model));
}

std::vector<std::string_view> kind_names(const std::function<bool(const Kind&)>& wanted) {
  std::vector<std::string_view> names;
  for (const auto& kind : all_kinds()) {
    const bool is_variant = !names.empty() && names.back() == kind->name();
    if (!is_variant && (!wanted || wanted(*kind))) names.emplace_back(kind->name());
  }
  return names;
}

}  // namespace wordkiln
