#include <algorithm>

#include "app/drop_in/fasttext.h"
#include "app/drop_in/number_text.h"
#include "wordkiln/base/error.h"
#include "wordkiln/formats/fasttext_file.h"
#include "wordkiln/formats/model_file.h"
#include "wordkiln/io/parallel_writer.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/io/record_reader.h"
#include "wordkiln/model/fasttext_features.h"
#include "wordkiln/model/word_vectors.h"
#include "wordkiln/options/values.h"
#include "wordkiln/tasks/fasttext_classifier.h"
#include "wordkiln/tasks/quantize.h"
#include "wordkiln/tasks/task.h"
#include "wordkiln/tune/tuner.h"

namespace wordkiln::app::fasttext {
namespace {

constexpr double kNoiseExponent = 0.5;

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

LossKind loss_of(const DashFlags& flags, ModelKind kind) {
  const std::string name = flags.text("-loss");
  if (name == "ns") return LossKind::negative_sampling;
  if (name == "hs") return LossKind::hsigmoid;
  if (name != "softmax" && name != "ova" && name != "one-vs-all") {
    throw UsageError("-loss: expected ns, hs, softmax or one-vs-all, but found {}", quote(name));
  }
  if (kind != ModelKind::classifier) {
    throw UsageError("-loss {} is not supported for word vectors; use ns or hs", name);
  }
  return name == "softmax" ? LossKind::softmax : LossKind::one_vs_all;
}

void set_ngrams(const DashFlags& flags, Options& options) {
  const size_t buckets = flags.count("-bucket", 0, kMostBuckets);
  const size_t shortest = std::max<size_t>(flags.count("-minn", 0), 1);
  const size_t longest = flags.count("-maxn", 0, kLongestCharNgram);
  options.char_ngrams =
      buckets > 0 && shortest <= longest ? LengthRange{shortest, longest} : LengthRange{};
  if (buckets == 0 || options.model != ModelKind::classifier) options.word_ngrams = 1;
  if (buckets > 0) options.buckets = buckets;
}

Options options_of(const DashFlags& flags, ModelKind kind) {
  Options options;
  options.model = kind;
  options.compatible = Compatibility::fasttext;
  options.tokenizer = TokenizerKind::ascii;
  options.noise_exponent = kNoiseExponent;
  options.reading = raw_text();
  flags.apply(options);
  options.input = {flags.required("-input")};
  options.threads = useful_threads(options.threads);
  options.loss = loss_of(flags, kind);
  if (options.loss == LossKind::negative_sampling && options.negatives == 0) {
    throw UsageError("-neg: -loss ns needs 1 or more");
  }
  if (flags.required("-label") != kLabelPrefix) options.reading.label_prefix = flags.text("-label");
  set_ngrams(flags, options);
  return options;
}

Model autotune(const DashFlags& flags, Options start, Progress& progress) {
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
  return tune(start, settings, progress);
}

template <class Name, class Copy>
void write_text_vectors(const std::string& path, size_t count, size_t dim, size_t threads,
                        const Name& name_of_row, const Copy& copy_row) {
  OutputFile file(path);
  file.write(fmt::format("{} {}\n", count, dim));
  write_each_in_parallel(file, count, threads, [&](size_t id, std::string& out) {
    std::vector<float> vector(dim);
    copy_row(id, vector);
    append_vector_line(out.append(name_of_row(id)) += ' ', vector, kFiveDigits);
  });
  file.commit();
}

void write_word_vectors(const Model& model, const std::string& path, size_t threads) {
  const WordVectors vectors(model);
  write_text_vectors(
      path, vectors.size(), vectors.dim(), threads, [&](size_t id) { return model.words[id]; },
      [&](size_t id, std::span<float> out) { vectors.copy_vector(id, out); });
}

void write_output_rows(const Model& model, const std::string& path, size_t threads) {
  const WeightTable table(model, kOutputTable);
  const bool has_labels = !model.labels.empty();
  const Vocabulary& names = has_labels ? model.labels : model.words;
  const std::string prefix(has_labels ? label_prefix(model) : "");
  write_text_vectors(
      path, names.size(), table.cols(), threads,
      [&](size_t id) { return prefix + std::string(names[id]); },
      [&](size_t id, std::span<float> out) {
        if (id < table.rows()) table.copy_row(id, out.data());  // a tree has one row fewer
      });
}

// A file does not say where its labels' prefix ends, and the records' labels come without it.
Model with_label_prefix(Model model, const std::string& prefix) {
  Vocabulary labels;
  for (size_t id = 0; id < model.labels.size(); ++id) {
    const std::string name = fmt::format("{}{}", label_prefix(model), model.labels[id]);
    if (!name.starts_with(prefix))
      throw UsageError("-label: the model has the label {}", quote(name));
    labels.add(name.substr(prefix.size()), model.labels.counts()[id]);
  }
  model.labels = std::move(labels);
  model.facts[kLabelPrefixFact] = prefix;
  return model;
}

std::optional<uint64_t> size_limit(const DashFlags& flags) {
  if (flags.text("-autotune-modelsize").empty() || !flags.given("-autotune-validation"))
    return std::nullopt;
  try {
    return parse_size(flags.text("-autotune-modelsize"));
  } catch (const UsageError& error) {
    throw UsageError("-autotune-modelsize: {}", error.marked());
  }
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
  const ModelKind embedding = call.command == "cbow" ? ModelKind::cbow : ModelKind::skipgram;
  const Options options = options_of(flags, supervised ? ModelKind::classifier : embedding);
  const bool tunes = flags.given("-autotune-validation");
  if (tunes && !supervised) throw UsageError("-autotune-validation is only for supervised");
  const std::optional<uint64_t> max_size = size_limit(flags);
  const std::string rate_update = std::to_string(flags.count("-lrUpdateRate", 0));
  const std::string prefix = flags.required("-output");
  const std::string path = prefix + (max_size ? ".ftz" : ".bin");
  for (const std::string& file : {path, prefix + ".vec"}) check_output(file, options.input);
  if (flags.given("-saveOutput")) check_output(prefix + ".output", options.input);

  Verbosity progress(call.progress, flags.count("-verbose", 0));
  Model model = tunes ? autotune(flags, options, progress) : train_model(options, progress);
  model.facts[kRateUpdateFact] = rate_update;
  if (max_size) {
    model = quantize(
        model, {.max_size = max_size, .file_size = fasttext_file_size, .threads = options.threads},
        progress);
  }
  write_fasttext(model, path);
  write_word_vectors(model, prefix + ".vec", options.threads);
  if (flags.given("-saveOutput")) write_output_rows(model, prefix + ".output", options.threads);
}

void quantize_classifier(const Call& call) {
  const DashFlags flags(kFlags, call.words);
  Verbosity progress(call.progress, flags.count("-verbose", 0));
  QuantizeOptions options{.codings = {{flags.count("-dsub", 1), flags.given("-qnorm")}},
                          .codes_output = flags.given("-qout"),
                          .threads = useful_threads(flags.count("-thread", 0))};
  if (const size_t cutoff = flags.count("-cutoff", 0); cutoff > 0) options.keep = cutoff;
  if (flags.given("-retrain")) {
    options.retrain = [&,
                       training = options_of(flags, ModelKind::classifier)](const Model& pruned) {
      return retrain_fasttext_classifier(with_label_prefix(pruned, flags.text("-label")), training,
                                         progress);
    };
  }
  const std::string prefix = flags.required("-output");
  check_output(prefix + ".ftz", {});
  const Model model = load_model(prefix + ".bin");
  if (!is_fasttext_classifier(model.options)) {
    throw Error("{}.bin: fastText quantises only classifiers; `wordkiln quantize` takes any model",
                printable(prefix));
  }
  write_fasttext(quantize(model, options, progress), prefix + ".ftz");
}

}  // namespace wordkiln::app::fasttext
