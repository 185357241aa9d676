#include <cmath>

#include "app/drop_in/fasttext.h"
#include "app/drop_in/fasttext_lines.h"
#include "app/errors.h"
#include "app/number_text.h"
#include "app/output.h"
#include "wordkiln/fasttext.h"

namespace wordkiln::app::fasttext {
namespace {

float threshold_of(const Call& call) {
  if (call.words.size() <= 3) return 0;
  return static_cast<float>(parsing("THRESHOLD", [&] { return parse_real(call.words[3], 0, 1); }));
}

// MODEL FILE [K [THRESHOLD]]
struct Job {
  explicit Job(const Call& call)
      : k(call.k(2, 1)), threshold(threshold_of(call)), model(call.words[0]), predictor(model) {
    for (size_t id = 0; id < model.labels().size(); ++id) {
      append_name(names.emplace_back(),
                  fmt::format("{}{}", label_prefix(model), model.labels()[id]));
    }
  }

  size_t k;
  float threshold;
  TrainedModel model;
  FastTextClassifier predictor;
  std::vector<std::string> names;
};

class Labeller final : public LineWorker {
 public:
  Labeller(const Job& job, bool shows_probabilities)
      : LineWorker(true),
        job_(job),
        predictor_(job.predictor),
        shows_probabilities_(shows_probabilities) {}

 private:
  void take(std::span<const std::string_view> tokens, bool ends_line) override {
    predictor_.encode(tokens, ends_line);
    predictor_.rank(job_.k, job_.threshold, best_);
    for (const auto [id, probability] : best_) {
      out_ += job_.names[id];
      if (shows_probabilities_) append_number(out_ += ' ', probability, kSixDigits);
      out_ += ' ';
    }
    if (!best_.empty()) out_.pop_back();
    out_ += '\n';
  }

  const Job& job_;
  FastTextClassifier predictor_;
  bool shows_probabilities_;
  std::vector<Prediction> best_;
};

void print_label(const FastTextTest::Tally& tally, const std::string& name) {
  const auto shown = [](double value) {
    return std::isnan(value) ? std::string("--------") : fmt::format("{:.6f}", value);
  };
  print(fmt::format("F1-Score : {}  Precision : {}  Recall : {}   {}\n", shown(tally.f1()),
                    shown(tally.precision()), shown(tally.recall()), name));
}

}  // namespace

void predict(const Call& call) {
  const Job job(call);
  process_lines(call.words[1], call.context,
                [&] { return std::make_unique<Labeller>(job, call.command == "predict-prob"); });
}

void test(const Call& call) {
  const Job job(call);
  const FastTextTest result =
      test_fasttext(job.model, call.words[1], {job.k, job.threshold}, call.context);

  const bool per_label = call.command == "test-label";
  for (size_t id = 0; per_label && id < job.names.size(); ++id)
    print_label(result.labels[id], job.names[id]);
  const FastTextTest::Tally all = result.total();
  const NumberStyle style{per_label ? std::chars_format::fixed : std::chars_format::general, 3};
  const auto k = static_cast<int64_t>(job.k);
  std::string lines = fmt::format("N\t{}\nP@{}\t", result.examples, k);
  append_number(lines, all.precision(), style);
  append_number(lines += fmt::format("\nR@{}\t", k), all.recall(), style);
  print(lines + '\n');
}

}  // namespace wordkiln::app::fasttext
