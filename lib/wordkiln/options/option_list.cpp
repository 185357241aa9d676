#include "wordkiln/options/option_list.h"

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/options/fields.h"
#include "wordkiln/options/values.h"

namespace wordkiln {
namespace {

using enum Scope;
using enum LossKind;

constexpr std::string_view kLossNames[] = {
    "auto",    "negative_sampling", "hsigmoid",     "sampled_softmax",
    "softmax", "one_vs_all",        "squared_error"};
constexpr std::string_view kTreeNames[] = {"huffman", "balanced", "learned"};
constexpr std::string_view kHeadNames[] = {"auto", "linear", "low_rank"};
constexpr std::string_view kBinaryLossNames[] = {"auto", "logistic", "squared_hinge"};
constexpr std::string_view kFeatureWeightNames[] = {"auto", "idf", "naive_bayes"};
constexpr std::string_view kClassWeightNames[] = {"none", "balanced"};
constexpr std::string_view kTokenizerNames[] = {"whitespace", "words", "ascii"};
constexpr std::string_view kDocModeNames[] = {"dbow", "dbow_words", "dm"};
constexpr std::string_view kCompatibleNames[] = {"none", "fasttext"};
constexpr std::string_view kWordVectorNames[] = {"input", "sum"};
constexpr std::string_view kFormatNames[] = {"auto",   "text", "csv",    "jsonl",
                                             "sparse", "json", "parquet"};
constexpr std::string_view kBadRecordNames[] = {"error", "skip", "reply"};
constexpr std::string_view kLabelFromNames[] = {"field", "folder", "file", "first_word",
                                                "positions"};

constexpr uint32_t kSampledLosses = set_of(negative_sampling, sampled_softmax);
constexpr double kUnbounded = std::numeric_limits<double>::max();

// A model that does not use a later option does not store it, and so opens in earlier versions.
OptionField unset_by_default(OptionField field) {
  field.set = [stated = field](Options& options, const OptionField::Texts& texts) {
    stated.set(options, texts.empty() ? stated.get({}) : texts);
  };
  field.get = [get = field.get](const Options& options) {
    return get(options) == get({}) ? OptionField::Texts{} : get(options);
  };
  return field;
}

// A regressor always stores it, as its default is not that of `Options`.
OptionField feature_weights_choice() {
  const OptionField stated = fields::choice(&Options::feature_weights, kFeatureWeightNames);
  OptionField field = unset_by_default(stated);
  field.get = [stated = stated.get, unset = field.get](const Options& options) {
    return options.loss == squared_error ? stated(options) : unset(options);
  };
  return field;
}

// It is 0 until it is chosen, and is not stored in a model that has no use for it.
OptionField pretrained_weight() {
  OptionField field = fields::real_or_auto(&Options::pretrained_weight, 0.001, 100);
  field.set = [set = field.set](Options& options, const OptionField::Texts& texts) {
    set(options, texts.empty() ? OptionField::Texts{"auto"} : texts);
    if (options.pretrained_weight == kAutoReal) options.pretrained_weight = 0;
  };
  field.get = [get = field.get](const Options& options) {
    if (options.pretrained_weight > 0) return get(options);
    return options.pretrained.empty() ? OptionField::Texts{} : OptionField::Texts{"auto"};
  };
  return field;
}

OptionField tokenizer_choice() {
  OptionField field = fields::choice(&Options::tokenizer, kTokenizerNames);
  field.get = [](const Options& options) {
    return OptionField::Texts{std::string(name_of(options.tokenizer))};
  };
  return field;
}

std::vector<Option> make_list() {
  using namespace fields;
  using enum OptionGroup;
  // clang-format off
  return {
    {"input", files, paths(&Options::input),
     "The data to train on: files, plain or compressed, folders, or - for standard input."},
    {"output", files, path(&Options::output),
     "Where to save the model."},
    {"valid", files, paths(&Options::valid),
     "Files to score the model on after each epoch: any that eval takes."},
    {"valid_task", files, text(&Options::valid_task, "TASK"),
     "What those files hold, if that is not to be told from them: as eval's --task."},

    {"input_format", reading, choice(&InputOptions::input_format, kFormatNames),
     "The kind of records, for when a file's name and first lines mislead."},
    {"encoding", reading, text(&InputOptions::encoding, "NAME"),
     "The input's character encoding: any name that iconv knows."},
    {"bad_records", reading, choice(&InputOptions::bad_records, kBadRecordNames),
     "Whether a malformed record ends the run, is skipped and counted, or is answered by predict."},
    {"text_field", reading, texts(&InputOptions::text_field, "NAME"),
     "The column or JSON key (a.b if nested) that holds the text. It may repeat."},
    {"label_field", reading, text(&InputOptions::label_field, "NAME"),
     "The column or JSON key that holds the labels, or a regressor's score.", some_kinds},
    {"id_field", reading, text(&InputOptions::id_field, "NAME"),
     "The column or JSON key that identifies a record."},
    {"weight_field", reading, text(&InputOptions::weight_field, "NAME"),
     "The column or JSON key that holds a record's weight.", some_kinds},
    {"label_separator", reading, text(&InputOptions::label_separator, "TEXT"),
     "What separates several labels in one cell. With a comma, a cell may be a list in brackets.",
     some_kinds},
    {"label_columns", reading, texts(&InputOptions::label_columns, "A,B"),
     "A column or JSON key for each label, holding 0, 1 or a share.", some_kinds},
    {"label_from", reading, unset_by_default(choice(&InputOptions::label_from, kLabelFromNames)),
     "Where the labels are, if not in a field: positions are those of the 1s in a list of 0 and 1.",
     some_kinds},
    {"group_by", reading, text(&InputOptions::group_by, "NAME"),
     "For a log with one event a row: the field, such as the user, whose events make a sequence."},
    {"order_by", reading, text(&InputOptions::order_by, "NAME"),
     "The field that orders a group's events: a number or an ISO date."},
    {"quote", reading, text(&InputOptions::quote, "CHAR"),
     "What quotes a table's cells, if not the double quote; or none."},
    {"escape", reading, text(&InputOptions::escape, "CHAR"),
     "What escapes a quote or a delimiter in a table's cells, such as a backslash."},

    {"model", model, text(&Options::model, "NAME"),
     "What to train: word vectors (skipgram, cbow), document vectors (doc2vec), a classifier, a regressor or a next-word model."},
    {"loss", model, choice(&Options::loss, kLossNames),
     "How the output is scored in training."},
    {"tree", model, choice_or_path(&Options::tree, kTreeNames),
     "The tree that gives each class its path.", every_kind, set_of(hsigmoid)},
    {"head", model, choice(&Options::head, kHeadNames),
     "A weight for each feature and label (linear), or a vector of dim for each (low_rank).", some_kinds},
    {"binary_loss", model, choice(&Options::binary_loss, kBinaryLossNames),
     "The loss of each yes-or-no decision.", some_kinds, set_of(one_vs_all, hsigmoid)},
    {"feature_weights", model, feature_weights_choice(),
     "With naive_bayes, a feature learns faster the better it tells the labels or scores apart.", some_kinds},
    {"class_weight", model, choice(&Options::class_weight, kClassWeightNames),
     "With balanced, every label weighs the same in training.", some_kinds},
    {"doc_mode", model, unset_by_default(choice(&Options::doc_mode, kDocModeNames)),
     "A document predicts its words (dbow), beside skip-gram (dbow_words), or with a context (dm).",
     some_kinds},
    {"compatible", model, choice(&Options::compatible, kCompatibleNames),
     "With fasttext, use only what fastText's format can hold, so that the model exports to it.",
     some_kinds},
    {"dim", model, count_or_auto(&Options::dim, 1, 65'536),
     "The length of a vector."},
    {"hidden", model, count_or_auto(&Options::hidden, 1, 65'536),
     "The width of the hidden layer; auto is twice dim.", some_kinds},
    {"window", model, count_or_all(&Options::window, 1, 10'000),
     "How far the context reaches, in words. With all, a record is an unordered basket.", some_kinds},
    {"position_weights", model, toggle(&Options::position_weights),
     "Learn a weight for each offset in the window and each dimension.", some_kinds},
    {"word_vectors", model, choice(&Options::word_vectors, kWordVectorNames),
     "A word's vector is its input row, or the sum of its centred input and output rows.",
     some_kinds, kSampledLosses},
    {"negatives", model, count(&Options::negatives, 0, 100'000),
     "How many wrong classes each target is set against.", every_kind, kSampledLosses},
    {"noise_exponent", model, real(&Options::noise_exponent, -2, 2),
     "Negatives are drawn in proportion to their counts to this power.", every_kind,
     kSampledLosses},

    {"tokenizer", vocabulary, tokenizer_choice(),
     "Tokens as given (ascii: between ASCII spaces only), or lower-case words from raw prose."},
    {"phrases", vocabulary, toggle(&Options::phrases),
     "Join pairs of words that belong together, such as new_york.", some_kinds},
    {"min_count", vocabulary, count(&Options::min_count, 0),
     "Words that occur less often are left out; for a classifier, features in fewer records."},
    {"min_label_count", vocabulary, count(&Options::min_label_count, 0),
     "Labels that occur less often are left out.", some_kinds},
    {"char_ngrams", vocabulary, lengths_or_auto(&Options::char_ngrams),
     "The lengths of the character n-grams that are taken from each word.", some_kinds},
    {"buckets", vocabulary, count(&Options::buckets, 1, uint64_t{1} << 28),
     "How many rows hashed n-grams may use: subwords, and those of compatible: fasttext.", some_kinds},
    {"word_ngrams", vocabulary, count_or_auto(&Options::word_ngrams, 1, 16),
     "The longest run of words that is a feature.", some_kinds},
    {"max_features", vocabulary, count_or_auto(&Options::max_features, 1, 1'000'000'000),
     "Keep at most this many features, the most frequent.", some_kinds},
    {"max_vocab", vocabulary, count(&Options::max_vocab, 1, 2'000'000'000),
     "Keep at most this many words, the most frequent.", some_kinds},
    {"subsample", vocabulary, real(&Options::subsample, 0, 1),
     "Words above this share of the corpus are skipped at random, as in word2vec; 0 keeps all.",
     some_kinds},

    {"epochs", training, count_or_auto(&Options::epochs, 1, 1'000'000),
     "Passes over the data."},
    {"lr", training, real_or_auto(&Options::lr, 0, kUnbounded),
     "The learning rate at the start. It falls linearly to 0."},
    {"l1", training, real(&Options::l1, 0, kUnbounded),
     "L1 decay, which drives weights to exactly 0."},
    {"l2", training, real_or_auto(&Options::l2, 0, kUnbounded),
     "L2 decay, which keeps weights small."},
    {"dropout", training, real_or_auto(&Options::dropout, 0, 0.95),
     "The chance that a feature is hidden each time that an example is trained.", some_kinds},
    {"seed", training, count(&Options::seed, 0),
     "Seeds the starting weights and all sampling."},
    {"init", training, path(&Options::init),
     "A model to start from. Its words and labels stay, and new ones join."},
    {"pretrained", training, path(&Options::pretrained, "PATH"),
     "A model2vec folder or word vectors, whose knowledge of words the model adds to its features.",
     some_kinds},
    {"pretrained_weight", training, pretrained_weight(),
     "How much pretrained counts beside the other features; auto lets held-out records choose.",
     some_kinds},
    {"hold_out_last", training, unset_by_default(toggle(&Options::hold_out_last)),
     "Leave out each sequence's last item, for eval and valid to test.", some_kinds},
    {"deterministic", training, toggle(&Options::deterministic),
     "Give the same weights, bit for bit, on any number of threads."},

    {"threads", run, count_or_auto(&Options::threads, 0, kMaxThreads),
     "How many threads to use; 0 or auto means one for each CPU."},
    {"checkpoint_every", run, interval(&Options::checkpoint_every),
     "How often to write OUTPUT.ckpt, such as 30s, 10m or 1epoch."},
    {"resume", run, toggle(&Options::resume),
     "Go on from OUTPUT.ckpt, or start afresh if there is none."},
    {"temp_dir", run, path(&Options::temp_dir, "DIR"),
     "The folder for the encoded copy of a large corpus."},
  };
  // clang-format on
}

// What word2vec, gensim and fastText call our options.
constexpr std::pair<std::string_view, std::string_view> kOtherNames[] = {
    {"size", "dim"},
    {"vector_size", "dim"},
    {"ws", "window"},
    {"neg", "negatives"},
    {"iter", "epochs"},
    {"alpha", "lr"},
    {"learning_rate", "lr"},
    {"sample", "subsample"},
    {"workers", "threads"},
    {"train", "input"},
    {"sg", "model"},
    {"hs", "loss"},
    {"ns_exponent", "noise_exponent"}};

}  // namespace

std::span<const Option> option_list() {
  static const std::vector<Option> list = make_list();
  return list;
}

const Option& find_option(std::string_view key) {
  std::vector<std::string_view> keys;
  for (const Option& option : option_list()) {
    if (same_name(key, option.key)) return option;
    keys.push_back(option.key);
  }
  std::string hint = did_you_mean(key, keys);
  for (const auto& [theirs, ours] : kOtherNames) {
    if (same_name(key, theirs)) hint = fmt::format(" (did you mean {}?)", quote(ours));
  }
  throw UsageError("unknown key {}{}", quote(key),
                   hint.empty() ? "; `wordkiln train --help` lists the options" : hint);
}

std::string_view name_of(LossKind loss) { return kLossNames[static_cast<size_t>(loss)]; }
std::string_view name_of(HeadKind head) { return kHeadNames[static_cast<size_t>(head)]; }
std::string_view name_of(BinaryLoss term) { return kBinaryLossNames[static_cast<size_t>(term)]; }
std::string_view name_of(FeatureWeights weights) {
  return kFeatureWeightNames[static_cast<size_t>(weights)];
}
std::string_view name_of(TokenizerKind tokenizer) {
  if (tokenizer == TokenizerKind::words_v1) tokenizer = TokenizerKind::words;
  return kTokenizerNames[static_cast<size_t>(tokenizer)];
}

std::string loss_names(uint32_t losses) {
  std::vector<std::string_view> members;
  for (size_t i = 0; i < std::size(kLossNames); ++i) {
    if ((losses & set_of(i)) != 0) members.push_back(kLossNames[i]);
  }
  return join_names(members);
}

}  // namespace wordkiln
