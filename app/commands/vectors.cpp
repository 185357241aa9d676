#include <utility>

#include "app/command.h"
#include "app/model_arguments.h"
#include "app/output.h"
#include "wordkiln/formats/model_file.h"
#include "wordkiln/formats/vector_export.h"
#include "wordkiln/io/escape.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/io/record_pipeline.h"
#include "wordkiln/io/record_reader.h"

namespace wordkiln::app {
namespace {

// A line for each word of a record: the word, then its numbers.
class WordPrinter final : public RecordWorker {
 public:
  WordPrinter(const WordVectors& vectors, uint64_t& all_unknown)
      : vectors_(vectors), vector_(vectors.dim()), all_unknown_(all_unknown) {}

  void process(std::span<const Record> batch) override {
    for (const Record& record : batch) {
      for (const std::string& word : vectors_.query_words(record)) {
        if (!vectors_.lookup(word, vector_)) ++unknown_;
        append_tsv(lines_, word);
        append_numbers(lines_ += ' ', vector_, ' ');
        lines_ += '\n';
      }
    }
  }

  void deliver() override {
    all_unknown_ += std::exchange(unknown_, 0);
    print(std::exchange(lines_, {}));
    flush_output();
  }

 private:
  const WordVectors& vectors_;
  std::vector<float> vector_;
  std::string lines_;
  uint64_t unknown_ = 0;
  uint64_t& all_unknown_;
};

// A line for each record.
class SentencePrinter final : public RecordWorker {
 public:
  SentencePrinter(const WordVectors& vectors, bool shows_ids)
      : vectors_(vectors), vector_(vectors.dim()), shows_ids_(shows_ids) {}

  void process(std::span<const Record> batch) override {
    for (const Record& record : batch) {
      if (shows_ids_) {
        append_tsv(lines_, record.id);
        lines_ += '\t';
      }
      vectors_.sentence_vector(record, vector_);
      append_numbers(lines_, vector_, ' ');
      lines_ += '\n';
    }
  }

  void deliver() override {
    print(std::exchange(lines_, {}));
    flush_output();
  }

 private:
  const WordVectors& vectors_;
  std::vector<float> vector_;
  bool shows_ids_;
  std::string lines_;
};

class Vectors final : public Command {
 public:
  void declare(Arguments& arguments) override {
    declare_model(arguments, model_path_);
    arguments.positionals("FILE", inputs_, "Words or texts. Default: standard input.");
    arguments.flag("--sentences", sentences_, "Print one vector for each record, not each word.");
    arguments.threads(threads_);
    arguments.reading(reading_);
  }

  void run(Progress& progress) override {
    if (inputs_.empty()) inputs_.emplace_back(kStandardStream);
    RecordStream records(inputs_, reading_, Reading::queries, progress);
    const Model model = load_model(model_path_);
    const WordVectors vectors = vectors_of(model, model_path_);
    uint64_t unknown = 0;
    process_records(RecordSource::of(records), threads_, [&]() -> std::unique_ptr<RecordWorker> {
      if (sentences_) return std::make_unique<SentencePrinter>(vectors, !reading_.id_field.empty());
      return std::make_unique<WordPrinter>(vectors, unknown);
    });
    if (unknown > 0) {
      progress.warn(fmt::format("words that are not in the model, and got zeros: {}", unknown));
    }
  }

 private:
  std::string model_path_;
  std::vector<std::string> inputs_;
  bool sentences_ = false;
  size_t threads_ = 0;
  InputOptions reading_;
};

}  // namespace

std::unique_ptr<Command> make_vectors() { return std::make_unique<Vectors>(); }

}  // namespace wordkiln::app
