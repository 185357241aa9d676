#include <algorithm>

#include "app/command.h"
#include "app/errors.h"
#include "app/output.h"
#include "app/prediction_writer.h"
#include "wordkiln/fasttext.h"

namespace wordkiln::app {
namespace {

using Format = PredictionWriter::Format;

constexpr size_t kExplainedFeatures = 5;
constexpr size_t kBatchRecords = 256;
constexpr size_t kBatchPredictions = 1 << 16;

class Answerer final : public RecordWorker {
 public:
  Answerer(std::unique_ptr<Predictor> predictor, const Question& question,
           const PredictionWriter& writer)
      : predictor_(std::move(predictor)), question_(question), writer_(writer) {}

  void process(std::span<const Record> batch) override {
    lines_.clear();
    for (const Record& record : batch) {
      if (!record.error.empty()) {
        writer_.append_error(lines_, spell_keys(record.error, key_as_flag));
        continue;
      }
      try {
        append_answer(record);
      } catch (const Exception& error) {
        if (!writer_.replies) throw;
        writer_.append_error(lines_, error.message(key_as_flag));
      }
    }
  }

  void deliver() override {
    print(lines_);
    flush_output();
  }

 private:
  void append_answer(const Record& record) {
    std::vector<FeatureWeight> features;
    if (writer_.of_scores) {
      if (writer_.with_features) features = predictor_->explain(record, 0, kExplainedFeatures);
      return writer_.append_score(lines_, record, predictor_->estimate(record), features);
    }
    predictor_->answer(record, question_, predictions_);
    if (writer_.with_features && !predictions_.empty()) {
      features = predictor_->explain(record, predictions_.front().id, kExplainedFeatures);
    }
    writer_.append(lines_, record, predictions_, features);
  }

  std::unique_ptr<Predictor> predictor_;
  const Question& question_;
  const PredictionWriter& writer_;
  std::vector<Prediction> predictions_;
  std::string lines_;
};

class Predict final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("MODEL", model_path_, "A classifier, a regressor or a next-word model.");
    arguments.positionals("FILE", files_, "The texts. Default: standard input.");
    arguments.text("-k", "N", k_, "How many labels or words to give, or all. Default: 1.");
    arguments.real("--threshold", threshold_, 0, 1, "Leave out those that are less likely.");
    arguments.texts("--label", "NAME", labels_,
                    "Give this label's probability instead of the likeliest. It may repeat.");
    arguments.flag("--explain", explain_,
                   "Add the features that did most for the first label or the score.");
    arguments.choice(
        "--format", format_,
        {std::begin(PredictionWriter::kFormatNames), std::end(PredictionWriter::kFormatNames)},
        "The form of the output. Default: tsv.");
    arguments.threads();
    arguments.reading(reading_, /*may_reply=*/true);
  }

  void run(const Context& context) override {
    const auto format = static_cast<Format>(parse_choice(format_, PredictionWriter::kFormatNames));
    if (format == Format::fasttext && (explain_ || !reading_.id_field.empty())) {
      throw UsageError("--format fasttext has no place for an id or --explain; use tsv or jsonl");
    }
    const size_t k = requested_k();
    const Source records = open_texts();
    const TrainedModel model(model_path_);
    const auto predictor = make_predictor(model);
    const Vocabulary& classes = predictor->classes();
    if (model.is_regressor() &&
        (k != 1 || threshold_ > 0 || !labels_.empty() || format == Format::fasttext)) {
      throw UsageError(
          "a regressor gives one score, and no labels; leave out -k, --threshold, --label and "
          "--format fasttext");
    }

    Question question{std::min(k, classes.size()), static_cast<float>(threshold_)};
    for (const auto& label : labels_) question.classes.push_back(find_class(classes, label));
    const size_t most = labels_.empty() ? question.k : labels_.size();
    const PredictionWriter writer{classes,
                                  format,
                                  most,
                                  !reading_.id_field.empty(),
                                  explain_,
                                  label_prefix(model),
                                  reading_.bad_records == BadRecords::reply,
                                  model.is_regressor()};
    print(writer.header());
    flush_output();
    process_records(
        records, Reading::queries,
        [&] { return std::make_unique<Answerer>(predictor->clone(), question, writer); }, context,
        std::clamp<size_t>(kBatchPredictions / (most + 1), 1, kBatchRecords));
  }

 private:
  Source open_texts() const {
    try {
      return from_files(files_, reading_);
    } catch (const Exception& error) {
      if (error.kind() != ErrorKind::cannot_open) throw;
      throw Exception(error.kind(), error.marked() + ", or give a text on standard input");
    }
  }

  size_t requested_k() const {
    if (k_ == "all" || k_ == "-1") return SIZE_MAX;  // -1 is how fastText says it
    return parsing("-k", [&] { return parse_count(k_, 1, SIZE_MAX); });
  }

  std::string model_path_;
  std::vector<std::string> files_{"-"};
  std::string k_ = "1";
  double threshold_ = 0;
  std::vector<std::string> labels_;
  bool explain_ = false;
  std::string format_ = "tsv";
  InputOptions reading_;
};

}  // namespace

std::unique_ptr<Command> make_predict() { return std::make_unique<Predict>(); }

}  // namespace wordkiln::app
