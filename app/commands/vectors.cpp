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
#include "wordkiln/model/classifier.h"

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

// Gives a record's vector, which lasts until the next call. Each thread needs its own copy.
using Embedder = std::function<std::span<const float>(const Record&)>;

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
    if (sentences_) {
      const Embedder embed = embedder_of(model);
      return process_records(RecordSource::of(records), threads_, [&] {
        return std::make_unique<SentencePrinter>(embed, !reading_.id_field.empty());
      });
    }
    const WordVectors vectors = vectors_of(model, model_path_);
    uint64_t unknown = 0;
    process_records(RecordSource::of(records), threads_,
                    [&] { return std::make_unique<WordPrinter>(vectors, unknown); });
    if (unknown > 0) {
      progress.warn(fmt::format("words that are not in the model, and got zeros: {}", unknown));
    }
  }

 private:
  Embedder embedder_of(const Model& model) const {
    if (has_tfidf_features(model)) {
      return [classifier = Classifier(model)](const Record& record) mutable {
        return classifier.embed(record);
      };
    }
    const auto vectors = std::make_shared<const WordVectors>(vectors_of(model, model_path_));
    return [vectors, vector = std::vector<float>(vectors->dim())](const Record& record) mutable {
      vectors->sentence_vector(record, vector);
      return std::span<const float>(vector);
    };
  }

  std::string model_path_;
  std::vector<std::string> inputs_;
  bool sentences_ = false;
  size_t threads_ = 0;
  InputOptions reading_;
};

}  // namespace

std::unique_ptr<Command> make_vectors() { return std::make_unique<Vectors>(); }

}  // namespace wordkiln::app
