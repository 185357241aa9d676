#include <algorithm>
#include <memory>
#include <span>

#include "arrays.h"
#include "context.h"
#include "sources.h"
#include "text.h"
#include "wordkiln/predict.h"

namespace wordkiln::python {
namespace {

// Python's collector would walk the growing result again and again, and find no cycle in it.
class PausedCollector {
 public:
  PausedCollector() = default;
  PausedCollector(const PausedCollector&) = delete;
  ~PausedCollector() {
    if (was_enabled_) PyGC_Enable();
  }

 private:
  bool was_enabled_ = PyGC_Disable() != 0;
};

// Appends a row of probabilities for each record: those of the question's classes, or else of all.
class ProbabilityRows final : public RecordWorker {
 public:
  ProbabilityRows(const TrainedModel& model, const Question& question, size_t width,
                  std::vector<float>& all)
      : predictor_(make_predictor(model)), question_(question), width_(width), all_(all) {}

  void process(std::span<const Record> batch) override {
    rows_.assign(batch.size() * width_, 0);
    for (size_t row = 0; row < batch.size(); ++row) {
      predictor_->answer(batch[row], question_, answers_);
      for (size_t i = 0; i < answers_.size(); ++i) {
        const size_t column = question_.classes.empty() ? answers_[i].id : i;
        rows_[row * width_ + column] = answers_[i].probability;
      }
    }
  }
  void deliver() override { all_.insert(all_.end(), rows_.begin(), rows_.end()); }

 private:
  std::unique_ptr<Predictor> predictor_;
  const Question& question_;
  size_t width_;
  std::vector<float>& all_;
  std::vector<Prediction> answers_;
  std::vector<float> rows_;
};

// Python's `Predictor`, which any number of its threads may share.
class SharedPredictor {
 public:
  explicit SharedPredictor(TrainedModel model) : model_(std::move(model)) {
    idle_.push_back(make_workspace());
    classes_ = &idle_.back()->predictor->classes();
    names_.resize(classes_->size());
  }
  SharedPredictor(const SharedPredictor&) = delete;

  nb::list one(nb::handle text, int64_t k, float threshold) {
    const Question question = question_of(k, threshold);
    std::unique_ptr<Workspace> space = borrow_workspace();
    space->record.clear();
    read_record(text, space->record);
    without_gil([&] { space->predictor->answer(space->record, question, space->answers); });
    nb::list pairs = pairs_of(space->answers);
    idle_.push_back(std::move(space));
    return pairs;
  }

  nb::list many(const Records& records, int64_t k, float threshold, Caller& caller) {
    const Question question = question_of(k, threshold);
    const auto all = caller.run(
        [&](const Context& context) { return predict(model_, records.source, question, context); });
    const PausedCollector paused;
    nb::list lists;
    for (const std::vector<Prediction>& answers : all) {
      check_signals();
      lists.append(pairs_of(answers));
    }
    return lists;
  }

  Array<float> probabilities(const Records& records, std::vector<uint32_t> classes,
                             Caller& caller) const {
    const size_t width = classes.empty() ? classes_->size() : classes.size();
    const Question question{classes_->size(), 0, std::move(classes)};
    std::vector<float> all;
    caller.run([&](const Context& context) {
      process_records(
          records.source, Reading::queries,
          [&] { return std::make_unique<ProbabilityRows>(model_, question, width, all); }, context);
    });
    const size_t rows = all.size() / width;
    return to_array(std::move(all), {rows, width});
  }

  double estimate_one(nb::handle text) {
    std::unique_ptr<Workspace> space = borrow_workspace();
    space->record.clear();
    read_record(text, space->record);
    const double score = without_gil([&] { return space->predictor->estimate(space->record); });
    idle_.push_back(std::move(space));
    return score;
  }

  Array<double> estimate_many(const Records& records, Caller& caller) const {
    return to_array(caller.run(
        [&](const Context& context) { return estimate(model_, records.source, context); }));
  }

  uint32_t find(const Text& name) const { return find_class(*classes_, name); }

 private:
  struct Workspace {
    std::unique_ptr<Predictor> predictor;
    Record record;
    std::vector<Prediction> answers;
  };

  std::unique_ptr<Workspace> make_workspace() const {
    return without_gil(
        [&] { return std::make_unique<Workspace>(Workspace{make_predictor(model_)}); });
  }

  std::unique_ptr<Workspace> borrow_workspace() {
    if (idle_.empty()) return make_workspace();
    std::unique_ptr<Workspace> space = std::move(idle_.back());
    idle_.pop_back();
    return space;
  }

  static Question question_of(int64_t k, float threshold) {
    if (k < 1 && k != -1) throw nb::value_error("`k` must be 1 or more, or -1 for all");
    if (!(threshold >= 0 && threshold <= 1)) throw nb::value_error("`threshold` must be 0 to 1");
    return {static_cast<size_t>(k), threshold};
  }

  nb::list pairs_of(std::span<const Prediction> answers) {
    nb::list pairs;
    for (const auto [id, probability] : answers) {
      if (!names_[id].is_valid()) names_[id] = to_python((*classes_)[id]);
      pairs.append(nb::make_tuple(names_[id], probability));
    }
    return pairs;
  }

  TrainedModel model_;
  const Vocabulary* classes_ = nullptr;
  // The GIL guards these two, so a fork cannot leave them locked.
  std::vector<nb::object> names_;
  std::vector<std::unique_ptr<Workspace>> idle_;
};

}  // namespace

void bind_predictor(nb::module_& module) {
  nb::class_<SharedPredictor>(module, "Predictor")
      .def(nb::init<TrainedModel>())
      .def("one", &SharedPredictor::one, nb::arg().none(), nb::arg(), nb::arg())
      .def("many", &SharedPredictor::many)
      .def("probabilities", &SharedPredictor::probabilities)
      .def("estimate_one", &SharedPredictor::estimate_one, nb::arg().none())
      .def("estimate_many", &SharedPredictor::estimate_many)
      .def("find_class", &SharedPredictor::find);
}

}  // namespace wordkiln::python
