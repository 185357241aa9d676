#include <algorithm>

#include "app/drop_in/fasttext.h"
#include "app/errors.h"
#include "app/launcher.h"
#include "app/number_text.h"
#include "wordkiln/fasttext.h"
#include "wordkiln/model.h"
#include "wordkiln/output.h"
#include "wordkiln/train.h"
#include "wordkiln/vectors.h"

namespace wordkiln::app::fasttext {
namespace {

// clang-format off
constexpr DashFlag kFlags[] = {
  {"-input", "FILE", "", "The text to train on."},
  {"-output", "PREFIX", "", "Write PREFIX.bin and PREFIX.vec."},
  {"-verbose", "N", "2", "0 is silent, and 1 shows no progress."},
  {"-minCount", "N", "5", "Leave out rarer words; 1 for supervised.", "min_count"},
  {"-minCountLabel", "N", "0", "Leave out rarer labels.", "min_label_count"},
  {"-wordNgrams", "N", "1", "The longest run of words that is a feature.", "word_ngrams"},
  {"-bucket", "N", "2000000", "How many rows the n-grams are hashed into."},
  {"-minn", "N", "3", "The shortest character n-gram; 0 for supervised."},
  {"-maxn", "N", "6", "The longest; 0, for none, for supervised."},
  {"-t", "X", "0.0001", "Skip words above this share of the text at random.", "subsample"},
  {"-label", "TEXT", "__label__", "What labels begin with."},
  {"-lr", "X", "0.05", "The learning rate; 0.1 for supervised.", "lr"},
  {"-lrUpdateRate", "N", "100", "Only stored: the rate falls with every step."},
  {"-dim", "N", "100", "The length of a vector.", "dim"},
  {"-ws", "N", "5", "How far the context reaches.", "window"},
  {"-epoch", "N", "5", "Passes over the text.", "epochs"},
  {"-neg", "N", "5", "Negatives for each target.", "negatives"},
  {"-loss", "NAME", "ns", "ns or hs; for supervised also one-vs-all, or by default softmax."},
  {"-thread", "N", "12", "The most threads to use.", "threads"},
  {"-pretrainedVectors", "FILE", "", "Vectors to start from.", "init"},
  {"-saveOutput", "", "", "Write the output rows to PREFIX.output."},
  {"-seed", "N", "0", "Seeds the starting weights and all sampling.", "seed"},
  {"-autotune-validation", "FILE", "", "Search for the flags that do best on this file."},
  {"-autotune-metric", "NAME", "f1", "What the search aims at; only f1."},
  {"-autotune-predictions", "N", "1", "How many labels it asks for."},
  {"-autotune-duration", "SECONDS", "300", "How long it may take."},
  {"-autotune-modelsize", "SIZE", "", "Quantise the result to a size such as 2M, as PREFIX.ftz."},
  {"-cutoff", "N", "0", "quantize: keep this many words and n-grams; 0 keeps all."},
  {"-retrain", "", "", "quantize: train on -input again after the cutoff."},
  {"-qnorm", "", "", "quantize: code the length of each row apart."},
  {"-qout", "", "", "quantize: code the output rows too."},
  {"-dsub", "N", "2", "quantize: how many weights share a byte."},
};
// clang-format on

LossKind loss_of(const DashFlags& flags, std::string_view kind) {
  const std::string name = flags.text("-loss");
  if (name == "ns") return LossKind::negative_sampling;
  if (name == "hs") return LossKind::hsigmoid;
  if (name != "softmax" && name != "ova" && name != "one-vs-all") {
    throw UsageError("-loss: expected ns, hs, softmax or one-vs-all, but found {}", quote(name));
  }
  if (kind != "classifier") {
    throw UsageError("-loss {} is not supported for word vectors; use ns or hs", name);
  }
  return name == "softmax" ? LossKind::softmax : LossKind::one_vs_all;
}

void set_ngrams(const DashFlags& flags, Options& options) {
  const size_t buckets = flags.count("-bucket", 0, 1 << 28);
  const size_t shortest = std::max<size_t>(flags.count("-minn", 0), 1);
  const size_t longest = flags.count("-maxn", 0, kLongestCharNgram);
  options.char_ngrams =
      buckets > 0 && shortest <= longest ? LengthRange{shortest, longest} : LengthRange{};
  if (buckets == 0 || options.model != "classifier") options.word_ngrams = 1;
  if (buckets > 0) options.buckets = buckets;
}

// What our options cannot say in fastText's words, they can in others.
DashFlags within_our_ranges(DashFlags flags, std::string_view kind) {
  if (flags.text("-seed").starts_with('-')) {
    const uint64_t size = parsing(
        "-seed", [&] { return parse_count(flags.text("-seed").substr(1), 0, uint64_t{1} << 31); });
    flags.set("-seed", std::to_string(static_cast<uint32_t>(-size)));
  }
  if (flags.text("-epoch") == "0") {
    flags.set("-epoch", "1");
    flags.set("-lr", "0");
  }
  if (flags.text("-wordNgrams") == "0") flags.set("-wordNgrams", "1");
  if (flags.text("-ws") == "0" && kind == "classifier") flags.set("-ws", "1");
  return flags;
}

TrainedModel with_stated_flags(TrainedModel model, const DashFlags& flags) {
  for (const auto& [flag, key] :
       {std::pair("-ws", kStatedWindowKey), std::pair("-epoch", kStatedEpochsKey),
        std::pair("-wordNgrams", kStatedWordNgramsKey)}) {
    if (flags.text(flag) == "0") model = with_metadata(model, key, "0");
  }
  return with_metadata(model, kRateUpdateKey, std::to_string(flags.count("-lrUpdateRate", 0)));
}

Options options_of(const DashFlags& given, std::string_view kind) {
  const DashFlags flags = within_our_ranges(given, kind);
  Options options = fasttext_options(kind);
  flags.apply(options);
  options.input = {flags.required("-input")};
  options.threads = useful_threads(options.threads);
  options.loss = loss_of(flags, kind);
  if (options.loss == LossKind::negative_sampling && options.negatives == 0) {
    throw UsageError("-neg: -loss ns needs 1 or more");
  }
  if (flags.required("-label") != "__label__") options.reading.label_prefix = flags.text("-label");
  set_ngrams(flags, options);
  return options;
}

TrainedModel autotune(const DashFlags& flags, Options start, const Context& context) {
  if (flags.text("-autotune-metric") != "f1") {
    throw UsageError("-autotune-metric: only f1 is supported; `wordkiln tune --metric` has others");
  }
  TuneSettings settings{.seconds = static_cast<double>(flags.count("-autotune-duration", 1)),
                        .metric = "micro_f1",
                        .k = flags.count("-autotune-predictions", 1),
                        .fixed = {"loss"}};
  for (const DashFlag& flag : flags.known()) {
    if (flags.given(flag.name) && !flag.key.empty()) settings.fixed.emplace_back(flag.key);
  }
  const bool hashes = flags.count("-bucket", 0) > 0;
  if (!hashes) settings.fixed.emplace_back("word_ngrams");
  if (!hashes || flags.given("-minn") || flags.given("-maxn"))
    settings.fixed.emplace_back("char_ngrams");
  start.valid = {flags.text("-autotune-validation")};
  return tune({}, start, settings, context);
}

TrainedModel train_or_tune(const DashFlags& flags, const Options& options, const Context& context) {
  try {
    if (flags.given("-autotune-validation")) return autotune(flags, options, context);
    return wordkiln::train({}, options, context);
  } catch (const Exception& error) {
    const std::vector<std::string> keys = error.keys();
    if (std::count(keys.begin(), keys.end(), "label_field") == 0) throw;
    const std::string_view text = error.marked();
    throw Error("{}; no word begins with {}, so give the labels' prefix with -label",
                text.substr(0, text.find("; write labels")), quote(flags.text("-label")));
  }
}

template <class Name, class Row>
void write_text_vectors(const std::string& path, size_t count, size_t dim, const Name& name_of,
                        const Row& row_of, const Context& context) {
  const auto append = [&](size_t id, std::string& out) {
    append_vector_line(out.append(name_of(id)) += ' ', row_of(id), kFiveDigits);
  };
  write_file(path, fmt::format("{} {}\n", count, dim), count, append, context);
}

void write_word_vectors(const TrainedModel& model, const std::string& path,
                        const Context& context) {
  const Vectors vectors(model);
  const auto row_of = [&](size_t id) {
    std::vector<float> vector(vectors.dim());
    vectors.copy_vector(id, vector);
    return vector;
  };
  write_text_vectors(
      path, vectors.words().size(), vectors.dim(), [&](size_t id) { return vectors.words()[id]; },
      row_of, context);
}

void write_output_rows(const TrainedModel& model, const std::string& path, const Context& context) {
  const Weights table(model, "output");
  const bool has_labels = !model.labels().empty();
  const Vocabulary& names = has_labels ? model.labels() : model.words();
  const std::string prefix(has_labels ? label_prefix(model) : "");
  // A tree has one row fewer.
  const auto row_of = [&](size_t id) {
    return id < table.rows() ? table.row(id) : std::vector<float>(table.cols());
  };
  write_text_vectors(
      path, names.size(), table.cols(), [&](size_t id) { return prefix + std::string(names[id]); },
      row_of, context);
}

std::optional<uint64_t> size_limit(const DashFlags& flags) {
  if (flags.text("-autotune-modelsize").empty() || !flags.given("-autotune-validation"))
    return std::nullopt;
  return parsing("-autotune-modelsize",
                 [&] { return parse_size(flags.text("-autotune-modelsize")); });
}

}  // namespace

std::span<const DashFlag> training_flags() { return kFlags; }

void train(const Call& call) {
  DashFlags flags(kFlags, call.words);
  const bool supervised = call.command == "supervised";
  if (supervised) {
    flags.set_fallback("-loss", "softmax");
    flags.set_fallback("-lr", "0.1");
    flags.set_fallback("-minCount", "1");
    flags.set_fallback("-minn", "0");
    flags.set_fallback("-maxn", "0");
  }

  const Options options = options_of(flags, supervised ? "classifier" : call.command);
  const bool tunes = flags.given("-autotune-validation");
  if (tunes && !supervised) throw UsageError("-autotune-validation is only for supervised");
  const std::optional<uint64_t> max_size = size_limit(flags);
  flags.count("-lrUpdateRate", 0);  // refused now, rather than after training
  const std::string prefix = flags.required("-output");
  const std::string path = prefix + (max_size ? ".ftz" : ".bin");
  for (const std::string& file : {path, prefix + ".vec"}) check_writable(file, options.input);
  if (flags.given("-saveOutput")) check_writable(prefix + ".output", options.input);

  Verbosity verbosity(call.context, flags.count("-verbose", 0));
  const Context context = verbosity.context(options.threads);
  claim_output(path, context);
  TrainedModel model = with_stated_flags(train_or_tune(flags, options, context), flags);
  // A search that was stopped still saves its best.
  const Context unstoppable{.threads = options.threads};
  if (max_size)
    model = quantize(model, {.max_size = max_size, .format = ModelFormat::fasttext}, unstoppable);
  save_as(model, path, ModelFormat::fasttext);
  write_word_vectors(model, prefix + ".vec", unstoppable);
  if (flags.given("-saveOutput")) write_output_rows(model, prefix + ".output", unstoppable);
}

void quantize_classifier(const Call& call) {
  const DashFlags flags(kFlags, call.words);
  Verbosity verbosity(call.context, flags.count("-verbose", 0));
  const Context context = verbosity.context(useful_threads(flags.count("-thread", 0)));
  QuantizeOptions options{.piece_width = flags.count("-dsub", 1),
                          .scales_rows = flags.given("-qnorm"),
                          .codes_output = flags.given("-qout")};
  if (const size_t cutoff = flags.count("-cutoff", 0); cutoff > 0) options.keep = cutoff;
  if (flags.given("-retrain")) options.retrain = options_of(flags, "classifier");
  const std::string prefix = flags.required("-output");
  check_writable(prefix + ".ftz", {});
  const TrainedModel model(prefix + ".bin");
  if (!is_fasttext_classifier(model)) {
    throw Error("{}.bin: fastText quantises only classifiers; `wordkiln quantize` takes any model",
                printable(prefix));
  }
  save_as(quantize(model, options, context), prefix + ".ftz", ModelFormat::fasttext);
}

}  // namespace wordkiln::app::fasttext
