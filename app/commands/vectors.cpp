#include <utility>

#include "app/command.h"
#include "app/errors.h"
#include "app/output.h"
#include "wordkiln/vectors.h"

namespace wordkiln::app {
namespace {

// A line for each word of a record: the word, then its numbers.
class WordPrinter final : public RecordWorker {
 public:
  WordPrinter(const Vectors& vectors, uint64_t& all_unknown)
      : vectors_(vectors), vector_(vectors.dim()), all_unknown_(all_unknown) {}

  void process(std::span<const Record> batch) override {
    for (const Record& record : batch) {
      for (const std::string& word : vectors_.words_in(record)) {
        if (!vectors_.lookup(word, vector_)) ++unknown_;
        append_printable(lines_, word);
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
  const Vectors& vectors_;
  std::vector<float> vector_;
  std::string lines_;
  uint64_t unknown_ = 0;
  uint64_t& all_unknown_;
};

// A line for each record.
class SentencePrinter final : public RecordWorker {
 public:
  SentencePrinter(Embedder embed, bool shows_ids)
      : embed_(std::move(embed)), shows_ids_(shows_ids) {}

  void process(std::span<const Record> batch) override {
    for (const Record& record : batch) {
      if (shows_ids_) {
        append_tsv(lines_, record.id);
        lines_ += '\t';
      }
      append_numbers(lines_, embed_(record), ' ');
      lines_ += '\n';
    }
  }

  void deliver() override {
    print(std::exchange(lines_, {}));
    flush_output();
  }

 private:
  Embedder embed_;
  bool shows_ids_;
  std::string lines_;
};

class VectorsCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.model(model_path_);
    arguments.positionals("FILE", inputs_, "Words or texts. Default: standard input.");
    arguments.flag("--sentences", sentences_, "Print one vector for each record, not each word.");
    arguments.threads();
    arguments.reading(reading_);
  }

  void run(const Context& context) override {
    if (inputs_.empty()) inputs_.emplace_back("-");
    const Source records = from_files(inputs_, reading_);
    const TrainedModel model(model_path_);
    if (sentences_) {
      const Embedder embed = make_embedder(model);
      return process_records(
          records, Reading::queries,
          [&] { return std::make_unique<SentencePrinter>(embed, !reading_.id_field.empty()); },
          context);
    }
    const Vectors vectors(model);
    uint64_t unknown = 0;
    process_records(
        records, Reading::queries, [&] { return std::make_unique<WordPrinter>(vectors, unknown); },
        context);
    if (unknown > 0) {
      context.warn(fmt::format("words that are not in the model, and got zeros: {}", unknown));
    }
  }

 private:
  std::string model_path_;
  std::vector<std::string> inputs_;
  bool sentences_ = false;
  InputOptions reading_;
};

}  // namespace

std::unique_ptr<Command> make_vectors() { return std::make_unique<VectorsCommand>(); }

}  // namespace wordkiln::app
