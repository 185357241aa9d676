#include "wordkiln/kind/text_data.h"

#include "wordkiln/io/paths.h"

namespace wordkiln {

bool names_tree_file(const Options& options) {
  return options.loss == LossKind::hsigmoid && options.tree != "huffman" &&
         options.tree != "balanced" && options.tree != "learned";
}

CorpusSettings corpus_settings(const Options& options) {
  // The files of fastText and word2vec have a word for the end of a line.
  const std::string end_word(options.compatible == Compatibility::fasttext ? kEndWord : "");
  return {options.tokenizer, options.reading.bad_records, options.phrases,
          options.min_count, options.max_vocab,           "",
          end_word};
}

std::shared_ptr<const TextData> read_text_data(const RecordSource& input,
                                               const InitialModel& initial, const Options& options,
                                               CorpusSettings settings, const Context& context) {
  const auto data = std::make_shared<TextData>();
  data->initial = initial;
  if (data->resolve(options).dim == kAuto) {
    throw Error("{}: this model has no word vectors to start from; leave out $init",
                input_name(options.init));
  }
  if (names_tree_file(options))
    data->tree_file.emplace(options.tree, options.reading, context.listener());
  settings.kept_words = data->initial ? &data->initial->words : nullptr;
  settings.share = {context.cluster.rank(), context.cluster.size(),
                    [&](const std::string& bytes) { return context.cluster.gather(bytes); }};
  data->text = read_corpus(input, settings, context);
  return data;
}

}  // namespace wordkiln
