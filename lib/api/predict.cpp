#include "wordkiln/predict.h"

#include <span>

#include "model_state.h"

namespace wordkiln {
namespace {

// Appends ask(predictor, record) to `all` for each record.
template <class Answer, class Ask>
class Collector final : public RecordWorker {
 public:
  Collector(TrainedModel::State& model, const Ask& ask, std::vector<Answer>& all)
      : model_(model), predictor_(model.borrow_predictor()), ask_(ask), all_(all) {}
  ~Collector() override { model_.give_back(std::move(predictor_)); }

  void process(std::span<const Record> batch) override {
    for (const Record& record : batch) batch_.push_back(ask_(*predictor_, record));
  }

  void deliver() override {
    std::move(batch_.begin(), batch_.end(), std::back_inserter(all_));
    batch_.clear();
  }

 private:
  TrainedModel::State& model_;
  std::unique_ptr<Predictor> predictor_;
  Ask ask_;
  std::vector<Answer>& all_;
  std::vector<Answer> batch_;
};

template <class Answer, class Ask>
std::vector<Answer> collect(const TrainedModel& model, const Source& source, const Ask& ask,
                            const Context& context) {
  std::vector<Answer> all;
  process_records(
      source, Reading::queries,
      [&] { return std::make_unique<Collector<Answer, Ask>>(model.state(), ask, all); }, context);
  return all;
}

}  // namespace

std::unique_ptr<Predictor> make_predictor(const TrainedModel& model) {
  return model.state().borrow_predictor();
}

std::vector<std::vector<Prediction>> predict(const TrainedModel& model, const Source& source,
                                             const Question& question, const Context& context) {
  const auto ask = [&, answers = std::vector<Prediction>()](Predictor& predictor,
                                                            const Record& record) mutable {
    answers.clear();
    if (record.error.empty()) predictor.answer(record, question, answers);
    return answers;  // a copy, without the room for every class
  };
  return collect<std::vector<Prediction>>(model, source, ask, context);
}

std::vector<double> estimate(const TrainedModel& model, const Source& source,
                             const Context& context) {
  const auto ask = [](Predictor& predictor, const Record& record) -> double {
    return record.error.empty() ? predictor.estimate(record) : NAN;
  };
  return collect<double>(model, source, ask, context);
}

}  // namespace wordkiln
