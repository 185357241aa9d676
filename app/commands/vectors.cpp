#include <algorithm>
#include <utility>

#include "app/command.h"
#include "app/errors.h"
#include "app/output.h"
#include "app/vector_arguments.h"
#include "wordkiln/vectors.h"

namespace wordkiln::app {
namespace {

// Counts in `all_unknown` the vectors that are zeros for want of a known word.
class VectorPrinter : public RecordWorker {
 public:
  explicit VectorPrinter(uint64_t& all_unknown) : all_unknown_(all_unknown) {}

  void deliver() final {
    all_unknown_ += std::exchange(unknown_, 0);
    print(std::exchange(lines_, {}));
    flush_output();
  }

 protected:
  void end_line(std::span<const float> vector, bool is_known) {
    unknown_ += is_known ? 0 : 1;
    append_numbers(lines_, vector, ' ');
    lines_ += '\n';
  }

  std::string lines_;

 private:
  uint64_t unknown_ = 0;
  uint64_t& all_unknown_;
};

// A line for each word of a record: the word, then its numbers.
class WordPrinter final : public VectorPrinter {
 public:
  WordPrinter(const Vectors& vectors, uint64_t& all_unknown)
      : VectorPrinter(all_unknown), vectors_(vectors), vector_(vectors.dim()) {}

  void process(std::span<const Record> batch) override {
    for (const Record& record : batch) {
      for (const std::string& word : vectors_.words_in(record)) {
        append_printable(lines_, word);
        lines_ += ' ';
        end_line(vector_, vectors_.lookup(word, vector_));
      }
    }
  }

 private:
  const Vectors& vectors_;
  std::vector<float> vector_;
};

// A line for each record.
class SentencePrinter final : public VectorPrinter {
 public:
  SentencePrinter(Embedder embed, bool shows_ids, uint64_t& all_unknown)
      : VectorPrinter(all_unknown), embed_(std::move(embed)), shows_ids_(shows_ids) {}

  void process(std::span<const Record> batch) override {
    for (const Record& record : batch) {
      if (shows_ids_) {
        append_tsv(lines_, record.id);
        lines_ += '\t';
      }
      const std::span<const float> vector = embed_(record);
      end_line(vector, std::ranges::count(vector, 0.0F) < std::ssize(vector));
    }
  }

 private:
  Embedder embed_;
  bool shows_ids_;
};

class VectorsCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.model(model_path_);
    arguments.positionals("FILE", inputs_, "Words or texts. Default: standard input.");
    arguments.flag("--sentences", sentences_, "Print one vector for each record, not each word.");
    declare_pooling(arguments, pooling_);
    arguments.text("-o,--output", "FILE", output_, "Write a NumPy array to this .npy file.");
    arguments.threads();
    arguments.reading(reading_);
  }

  void run(const Context& context) override {
    if (inputs_.empty()) inputs_.emplace_back("-");
    if (pooling_ != Pooling::mean && !sentences_)
      throw UsageError("--pooling makes the vector of a text; add --sentences");
    if (!output_.empty()) check_output();
    const Source records = from_files(inputs_, reading_);
    const TrainedModel model(model_path_);
    if (output_.empty()) return print_all(model, records, context);
    if (sentences_) return write_text_vectors(model, records, output_, pooling_, context);
    write_word_vectors(Vectors(model), records, output_, context);
  }

 private:
  void check_output() const {
    if (!output_.ends_with(".npy"))
      throw UsageError("-o writes a NumPy array, so name it .npy; for text, redirect the output");
    std::vector<std::string> inputs = inputs_;
    inputs.push_back(model_path_);
    check_writable(output_, inputs);
    const std::string stem = output_.substr(0, output_.rfind('.'));
    check_writable(stem + (sentences_ ? "_ids.txt" : "_words.txt"), inputs);
  }

  void print_all(const TrainedModel& model, const Source& records, const Context& context) const {
    uint64_t unknown = 0;
    MakeWorker make_printer;
    if (sentences_) {
      const bool has_ids = !reading_.id_field.empty() || !reading_.group_by.empty();
      make_printer = [&unknown, has_ids, embed = make_embedder(model, pooling_)] {
        return std::make_unique<SentencePrinter>(embed, has_ids, unknown);
      };
    } else {
      make_printer = [&unknown, vectors = Vectors(model)] {
        return std::make_unique<WordPrinter>(vectors, unknown);
      };
    }
    process_records(records, Reading::queries, make_printer, context);
    if (unknown == 0) return;
    context.warn(fmt::format(
        "{}, and got zeros: {}",
        sentences_ ? "texts that have no known word" : "words that are not in the model", unknown));
  }

  std::string model_path_;
  std::vector<std::string> inputs_;
  bool sentences_ = false;
  Pooling pooling_ = Pooling::mean;
  std::string output_;
  InputOptions reading_;
};

}  // namespace

std::unique_ptr<Command> make_vectors() { return std::make_unique<VectorsCommand>(); }

}  // namespace wordkiln::app
