// libFuzzer targets for the parsers that the project wrote. FUZZ_TARGET chooses one; scripts/fuzz
// runs them. Any input may be refused with an Error. Anything else that ends a run is a fault.

#define XXH_INLINE_ALL
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#include <cmath>
#include <cstdlib>
#include <map>
#include <string>

#include "wordkiln/base/error.h"
#include "wordkiln/formats/summary.h"
#include "wordkiln/formats/tree_file.h"
#include "wordkiln/io/annotator.h"
#include "wordkiln/io/record_copier.h"
#include "wordkiln/io/record_parser.h"
#include "wordkiln/model/predictor.h"
#include "wordkiln/registry/kinds.h"
#include "wordkiln/registry/load_model.h"
#include "wordkiln/text/tokenizer.h"
#include "wordkiln/vectors/word_vectors.h"

namespace wordkiln {
namespace {

void require(bool condition, int line = __builtin_LINE()) {
  if (condition) return;
  fmt::print(stderr, "the requirement on line {} does not hold\n", line);
  std::abort();
}

template <class Action>
void allowing_refusal(Action action) {
  try {
    action();
  } catch (const Error& error) {
    require(std::string_view(error.what()).find('\n') == std::string_view::npos);
  }
}

// The path of a file in memory that holds `bytes` until the next call.
std::string as_file(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  require(ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == ssize(bytes));
  return fmt::format("/proc/self/fd/{}", file);
}

// As `filter --annotate` does.
void copy_records(const std::string& path, const InputOptions& options) {
  Progress silent;
  refuse_replies(options);
  RecordReader reader(std::make_unique<LineReader>(path, options, silent, /*keeps_original=*/true),
                      options, Reading::queries);
  RecordCopier copier(reader, std::vector<std::string>{"/dev/null"}, options.encoding);
  const Annotator annotator(reader, {{"q"}}, options.label_columns.empty() ? "" : "b.d");
  copier.start(std::vector{annotator.header()}, annotator.end_of_header());
  RecordCopier::Copy copy;
  for (Record record; reader.next(record);) {
    const Annotator::Slot slot = annotator.find_slot(record);
    copier.copy_last(slot.offset, copy);
    copier.write(0, copy, annotator.annotation(slot, std::vector<AddedCell>{0.5F}));
  }
  copier.commit(0, false);
}

// The input's first two bytes choose the options.
template <InputFormat format>
void fuzz_records(std::string_view bytes) {
  if (bytes.size() < 2) return;
  const auto choice = static_cast<unsigned char>(bytes[0]);
  const auto layout = static_cast<unsigned char>(bytes[1]);
  InputOptions options{.input_format = choice & 1 ? InputFormat::automatic : format};
  if (choice & 2) options.bad_records = BadRecords::skip;
  if (choice & 4)
    options = {format, "UTF-8", options.bad_records, {"a", "b.c"}, "l", "id", "w", "|"};
  if (choice & 8) options.text_field = {"2"};
  if (choice & 16) options.encoding = choice & 1 ? "UTF-16LE" : kRawEncoding;
  options.label_from = static_cast<LabelFrom>((layout & 7) % 5);
  if (layout & 8) options.label_columns = {"l,w"};
  if (layout & 16) options.label_separator = ",";
  if (layout & 32) std::tie(options.quote, options.escape) = std::pair("'", "\\");
  if (layout & 64) options.bad_records = BadRecords::reply;
  Progress silent;
  const std::string path = as_file(bytes.substr(2));
  if (layout & 128) return copy_records(path, options);
  RecordReader reader(path, options, static_cast<Reading>((choice >> 5) % 3), silent);
  Tokenizer tokenizer(choice & 1 ? TokenizerKind::words : TokenizerKind::whitespace);
  uint64_t last_line = 0;
  for (Record record; reader.next(record); last_line = record.line) {
    require(record.line >= last_line && record.weight >= 0);
    if (!record.error.empty()) continue;
    require(reader.parser().end_of_fields() <= reader.raw().size());
    for (const std::string_view token : tokenizer.split(record)) require(!token.empty());
  }
}

// A model that opens must be safe to use, too.
void fuzz_model(std::string_view bytes) {
  const Model model = load_model(as_file(bytes));
  summary_of(model);
  const Record records[] = {{.text = "oak elm sail é"}, {}, {.features = {{0, 1}, {7, 2}}}};
  allowing_refusal([&] {
    const WordVectors vectors(model);
    std::vector<float> vector(vectors.dim());
    vectors.copy_vector(vectors.size() - 1, vector);
    vectors.sentence_vector(records[0], vector);
  });
  allowing_refusal([&] { kind_of(model.options).embedder(model)(records[0]); });
  const auto predictor = kind_of(model.options).predictor(model);
  std::vector<Prediction> best;
  for (const Record& record : records) {
    allowing_refusal([&] {
      if (predictor->is_regressor()) return require(!std::isnan(predictor->estimate(record)));
      predictor->predict(record, 3, 0, best);
      for (const auto [id, probability] : best)
        require(id < predictor->classes().size() && !std::isnan(probability));
      if (!best.empty()) predictor->explain(record, best.front().id, 3);
    });
  }
}

// Mends the checksum, which would otherwise stop every mutation at the door.
void fuzz_wk(std::string_view original) {
  constexpr std::string_view kKey = R"("checksum":")";
  constexpr size_t kDigits = 16;
  std::string bytes(original);
  const size_t key = bytes.find(kKey);
  if (key != std::string::npos && key + kKey.size() + kDigits <= bytes.size()) {
    bytes.replace(key + kKey.size(), kDigits, kDigits, '0');
    bytes.replace(key + kKey.size(), kDigits,
                  fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size())));
  }
  fuzz_model(bytes);
}

void fuzz_tree(std::string_view bytes) {
  Progress silent;
  const TreeFile file(as_file(bytes), {}, silent);
  Vocabulary classes;
  for (const std::string_view name : {"oak", "elm", "<unk>"}) classes.add(name);
  const std::string_view optional[] = {"<unk>"};
  require(file.tree_for(classes, optional).rows() == classes.size() - 1);
}

using Target = void (*)(std::string_view);

Target chosen_target() {
  const std::map<std::string_view, Target> targets{{"csv", fuzz_records<InputFormat::csv>},
                                                   {"jsonl", fuzz_records<InputFormat::jsonl>},
                                                   {"sparse", fuzz_records<InputFormat::sparse>},
                                                   {"vectors", fuzz_model},
                                                   {"fasttext", fuzz_model},
                                                   {"wk", fuzz_wk},
                                                   {"tree", fuzz_tree}};
  const char* name = std::getenv("FUZZ_TARGET");
  return targets.at(name != nullptr ? name : "");
}

}  // namespace
}  // namespace wordkiln

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const wordkiln::Target target = wordkiln::chosen_target();
  wordkiln::allowing_refusal([&] { target({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
