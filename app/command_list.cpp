#include "app/command.h"

namespace wordkiln::app {

std::unique_ptr<Command> make_train();
std::unique_ptr<Command> make_tune();
std::unique_ptr<Command> make_audit();
std::unique_ptr<Command> make_eval();
std::unique_ptr<Command> make_predict();
std::unique_ptr<Command> make_filter();
std::unique_ptr<Command> make_neighbors();
std::unique_ptr<Command> make_analogy();
std::unique_ptr<Command> make_similarity();
std::unique_ptr<Command> make_vectors();
std::unique_ptr<Command> make_search();
std::unique_ptr<Command> make_recommend();
std::unique_ptr<Command> make_export();
std::unique_ptr<Command> make_report();
std::unique_ptr<Command> make_quantize();
std::unique_ptr<Command> make_info();
std::unique_ptr<Command> make_fasttext();
std::unique_ptr<Command> make_word2vec();
std::unique_ptr<Command> make_manual();

std::span<const CommandEntry> command_list() {
  // clang-format off
  static constexpr CommandEntry kCommands[] = {
    {"train", make_train, "Train word vectors, a text classifier, a regressor or a next-word model.",
     "-i corpus.txt.gz -o wiki.wk --dim 200", true},
    {"tune", make_tune, "Search for the best options within a time, and save that model.",
     "--model classifier -i tickets.csv -o tickets.wk --time 5m"},
    {"audit", make_audit, "List the records whose label is most likely wrong.",
     "-i tickets.csv -k 20"},
    {"eval", make_eval, "Score a model on test files.",
     "wiki.wk questions-words.txt wordsim353.tsv"},
    {"predict", make_predict, "Give each text its likeliest labels, next words or score.",
     "tickets.wk new.jsonl --id-field id -k 3 --format jsonl"},
    {"filter", make_filter, "Copy the records that one model or several pass, shard by shard.",
     "lid.176.ftz shards/*.jsonl.zst -o english --keep en:0.65"},
    {"neighbors", make_neighbors, "Find the nearest words.", "wiki.wk paris -k 5"},
    {"analogy", make_analogy, "Complete an analogy: A is to B as C is to what?",
     "wiki.wk man king woman"},
    {"similarity", make_similarity, "Print the cosine of two words.", "wiki.wk cat dog"},
    {"vectors", make_vectors, "Print the vectors of words or of texts.",
     "wiki.wk titles.txt --sentences"},
    {"search", make_search, "Find the documents nearest to a text.",
     "wiki.wk --docs faq.jsonl --id-field id 'how do I pay'"},
    {"recommend", make_recommend, "Give each history of items its likeliest next ones.",
     "items.wk events.csv --group-by user --order-by time --text-field item"},
    {"export", make_export, "Write a model in another program's format.",
     "wiki.wk wiki.bin --format word2vec"},
    {"report", make_report, "Write a page of plots and tables about a model.",
     "tickets.wk test.csv -o tickets.html"},
    {"quantize", make_quantize, "Make a model smaller.", "tickets.wk small.wk --max-size 2MB"},
    {"info", make_info, "Describe a model and how it was trained.", "wiki.wk"},
    {"fasttext", make_fasttext, "Run one of fastText's command lines.",
     "supervised -input train.txt -output model"},
    {"word2vec", make_word2vec, "Run one of word2vec's command lines.",
     "-train text8 -output vectors.bin -binary 1"},
    {"manual", make_manual, "Print the manual page, bash completion or the table of options.",
     "man | man -l -"},
  };
  // clang-format on
  return kCommands;
}

}  // namespace wordkiln::app
