#include "wordkiln/tasks/text_data.h"

#include "wordkiln/io/paths.h"
#include "wordkiln/tasks/tables.h"

namespace wordkiln {

bool names_tree_file(const Options& options) {
  return options.loss == LossKind::hsigmoid && options.tree != "huffman" &&
         options.tree != "balanced" && options.tree != "learned";
}

std::shared_ptr<const TextData> read_text_data(const Options& options, CorpusSettings settings,
                                               Progress& progress) {
  const auto data = std::make_shared<TextData>();
  data->valid = options.valid;
  data->validate = make_validator(options, progress);
  data->initial = load_initial_model(options);
  if (data->settle(options).dim == kAuto) {
    throw Error("{}: this model has no word vectors to start from; leave out $init",
                input_name(options.init));
  }
  if (names_tree_file(options)) data->tree_file.emplace(options.tree, options.reading, progress);
  settings.kept_words = data->initial ? &data->initial->words : nullptr;
  settings.share = cluster_share();
  data->text = read_corpus(options, settings, progress);
  return data;
}

}  // namespace wordkiln
