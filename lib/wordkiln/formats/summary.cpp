#include "wordkiln/formats/summary.h"

#include <algorithm>
#include <numeric>

#include "wordkiln/formats/wk_file.h"
#include "wordkiln/options/option_list.h"

namespace wordkiln {

bool holds_only_vectors(const Model& model) {
  const auto format = model.metadata.find(kSourceFormatKey);
  return format != model.metadata.end() &&
         (format->second.starts_with("word2vec") || format->second == "glove" ||
          format->second == "model2vec" || format->second == "npy");
}

Summary summary_of(const Model& model) {
  Summary summary;
  const Options& options = model.options;
  if (holds_only_vectors(model)) {
    summary.emplace_back("model", "vectors");
  } else {
    summary.emplace_back("model", options.model);
    summary.emplace_back("loss", std::string(name_of(options.loss)));
    summary.emplace_back("tokenizer", std::string(name_of(options.tokenizer)));
  }
  if (options.dim != kAuto) summary.emplace_back("dim", options.dim);
  summary.emplace_back("words", model.words.size());
  if (!model.labels.empty()) summary.emplace_back("labels", model.labels.size());
  if (!model.documents.empty()) summary.emplace_back("documents", model.documents.size());
  const auto counts = model.words.counts();
  if (const uint64_t tokens = std::accumulate(counts.begin(), counts.end(), uint64_t{0})) {
    summary.emplace_back("tokens", tokens);
  }
  summary.emplace_back("progress", model.progress);
  for (const auto& item : model.metadata) {
    const auto has_its_name = [&](const auto& entry) { return entry.first == item.first; };
    if (std::none_of(summary.begin(), summary.end(), has_its_name)) summary.emplace_back(item);
  }
  return summary;
}

}  // namespace wordkiln
