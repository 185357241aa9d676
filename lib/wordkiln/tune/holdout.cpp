#include "wordkiln/tune/holdout.h"

#include <algorithm>
#include <cstdio>
#include <memory>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/base/json.h"
#include "wordkiln/base/random.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/io/record_reader.h"

namespace wordkiln {
namespace {

constexpr uint64_t kHoldOneIn = 7;
constexpr size_t kMostHeld = 10'000;
constexpr size_t kLongestHeld = 16 << 10;

std::string path_of(const Descriptor& file) {
  return fmt::format("/proc/self/fd/{}", file.number());
}

class PartWriter {
 public:
  explicit PartWriter(const Descriptor& part)
      : file_(std::fopen(path_of(part).c_str(), "w"), std::fclose) {
    check(file_ != nullptr);
  }

  void write(const std::string& line) {
    check(std::fwrite(line.data(), 1, line.size(), file_.get()) == line.size());
  }
  void finish() { check(std::fflush(file_.get()) == 0); }

 private:
  static void check(bool succeeded) {
    if (succeeded) return;
    throw Error("cannot write a temporary file: {}; choose another $temp_dir", system_message());
  }

  std::unique_ptr<FILE, int (*)(FILE*)> file_;
};

std::string sparse_line(const Record& record) {
  std::string line;
  for (const auto& label : record.labels) line += (line.empty() ? "" : ",") + label;
  for (const auto [id, value] : record.features) line += fmt::format(" {}:{}", id, value);
  return line + "\n";
}

std::string json_line(const Record& record, bool labelled) {
  JsonWriter json;
  const auto list = [&](std::string_view key, const std::vector<std::string>& items) {
    json.key(key).begin_array();
    for (const auto& item : items) json.value(item);
    json.end_array();
  };
  json.begin_object().field("text", record.text);
  list("tokens", record.tokens);
  if (labelled) {
    list("labels", record.labels);
    json.field("weight", record.weight);
  }
  return json.end_object().text() + "\n";
}

InputOptions reading_of_parts(bool sparse, bool labelled) {
  if (sparse) return {.input_format = InputFormat::sparse};
  return {.input_format = InputFormat::jsonl,
          .text_field = {"text", "tokens"},
          .label_field = labelled ? "labels" : "",
          .weight_field = labelled ? "weight" : ""};
}

}  // namespace

Holdout::Holdout(const Options& options, Progress& progress)
    : kept_(Descriptor::open_unnamed(options.temp_dir)),
      held_(Descriptor::open_unnamed(options.temp_dir)) {
  const bool labelled = options.model == ModelKind::classifier;
  RecordStream records(options.input, options.reading,
                       labelled ? Reading::labelled : Reading::corpus, progress);
  rereadable_ = total_size(records.files()).has_value() &&
                std::count(options.input.begin(), options.input.end(), kStandardStream) == 0;

  PartWriter kept(kept_);
  std::vector<std::string> held;  // an even sample of the candidates, however many there are
  Random random(options.seed);
  uint64_t count = 0;
  uint64_t candidates = 0;
  for (Record record; records.next(record); ++count) {
    const bool sparse = records.reader().format() == InputFormat::sparse;
    if (count == 0) reading_ = reading_of_parts(sparse, labelled);
    std::string line = sparse ? sparse_line(record) : json_line(record, labelled);
    if (random.below(kHoldOneIn) == 0 && line.size() <= kLongestHeld) {
      const uint64_t slot = ++candidates <= kMostHeld ? held.size() : random.below(candidates);
      if (candidates <= kMostHeld) held.emplace_back();
      if (slot < held.size()) line.swap(held[slot]);
    }
    kept.write(line);
  }
  kept.finish();
  if (held.empty() || held.size() == count) {
    throw Error("{}: none of its {} records can be spared to score trials on; give $valid",
                records.name(), count);
  }

  PartWriter held_writer(held_);
  for (const auto& line : held) held_writer.write(line);
  held_writer.finish();
  progress.note(fmt::format("holding out {} of {} records to score trials on", held.size(), count));
}

Options Holdout::without_held(Options options) const {
  options.input = {path_of(kept_)};
  options.reading = reading_;
  return options;
}

Options Holdout::with_held(Options options) const {
  if (rereadable_) return options;
  options = without_held(options);
  options.input.push_back(held_path());
  return options;
}

std::string Holdout::held_path() const { return path_of(held_); }

}  // namespace wordkiln
