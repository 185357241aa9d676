#include "wordkiln/predict.h"

#include <span>

#include "model_state.h"

namespace wordkiln {
namespace {

using Answers = std::vector<std::vector<Prediction>>;

class Collector final : public RecordWorker {
 public:
  Collector(TrainedModel::State& model, const Question& question, Answers& all)
      : model_(model), predictor_(model.borrow_predictor()), question_(question), all_(all) {}
  ~Collector() override { model_.give_back(std::move(predictor_)); }

  void process(std::span<const Record> batch) override {
    for (const Record& record : batch) {
      answers_.clear();
      if (record.error.empty()) predictor_->answer(record, question_, answers_);
      batch_.push_back(answers_);  // a copy, without the room for every class
    }
  }

  void deliver() override {
    std::move(batch_.begin(), batch_.end(), std::back_inserter(all_));
    batch_.clear();
  }

 private:
  TrainedModel::State& model_;
  std::unique_ptr<Predictor> predictor_;
  const Question& question_;
  Answers& all_;
  Answers batch_;
  std::vector<Prediction> answers_;
};

}  // namespace

std::unique_ptr<Predictor> make_predictor(const TrainedModel& model) {
  return model.state().borrow_predictor();
}

Answers predict(const TrainedModel& model, const Source& source, const Question& question,
                const Context& context) {
  Answers all;
  process_records(
      source, Reading::queries,
      [&] { return std::make_unique<Collector>(model.state(), question, all); }, context);
  return all;
}

}  // namespace wordkiln
