#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/data/file_source.h"
#include "wordkiln/eval/evaluation.h"
#include "wordkiln/model/model.h"
#include "wordkiln/model/predictor.h"

namespace wordkiln {

// Data to score models on.
class TestSet {
 public:
  virtual ~TestSet() = default;
  // Fills `metrics` and `breakdowns`.
  virtual Evaluation score(const Model& model, const Context& context) = 0;
};

// What a test set is read from. A single file is open already, so that a look at its first lines
// can tell what it holds, even if it is a pipe.
class TestInput {
 public:
  TestInput(Source source, const Context& context);

  std::string name() const { return source_->name(); }
  // As it was given, if this is a single file; or else the name.
  std::string path() const { return file_ != nullptr ? file_->files().front() : name(); }
  // Null unless this is a single file whose records have not been opened.
  LineReader* lines() const { return lines_.get(); }
  // Call it once.
  std::unique_ptr<RecordStream> open(Reading reading);

 private:
  Source source_;
  const Context& context_;
  const FileSource* file_;
  std::unique_ptr<LineReader> lines_;
};

struct TestSettings : EvalOptions {
  // The set will be scored once, while its input and context last, so it need not hold the records.
  bool once = false;
  // The data is known to be for this model, so a file that is no word test is for its own task.
  bool validates = false;
  // How the model that is scored turns a text into a vector.
  std::function<Embedder(const Model&, Pooling)> embedder;
};

// A way to score models. Each kind of model has one of its own, beside the word tests.
struct EvalTask {
  // When it is taken for a file whose task was not named.
  enum class Chosen { always, unless_word_test, for_validation };

  std::string_view name;
  std::function<std::unique_ptr<TestSet>(TestInput&, const TestSettings&, const Context&)> load;
  Chosen chosen = Chosen::always;
  bool scores_each_record = false;  // whether it obeys `per_record`
};

// Analogies, word pairs and sentence pairs, for any model that has word vectors.
std::span<const EvalTask> word_tasks();

// A test set, with where it came from.
struct TestFile {
  std::string path;
  std::string task;
  std::shared_ptr<TestSet> set;

  Evaluation evaluate(const Model& model, const Context& context) const;
};

// Reads and checks the input, for the task that the settings name or else for the one that fits.
TestFile load_test_file(TestInput& input, const EvalTask& own, const TestSettings& settings,
                        const Context& context);
std::vector<TestFile> load_test_files(std::span<const Source> sources, const EvalTask& own,
                                      const TestSettings& settings, const Context& context);

// The evaluation's defined figures, without its counts, in their order.
std::vector<Score> scores_of(const Evaluation& evaluation);

}  // namespace wordkiln
