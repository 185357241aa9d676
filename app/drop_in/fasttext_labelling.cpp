#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "app/drop_in/fasttext.h"
#include "app/drop_in/fasttext_lines.h"
#include "app/drop_in/number_text.h"
#include "app/errors.h"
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
      append_tsv(names.emplace_back(),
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

struct Tally {
  double gold = 0;
  double predicted = 0;
  double hits = 0;

  static double share(double part, double whole) {
    return whole > 0 ? part / whole : std::numeric_limits<double>::quiet_NaN();
  }
  double precision() const { return share(hits, predicted); }
  double recall() const { return share(hits, gold); }
  double f1() const { return share(2 * hits, predicted + gold); }
};

struct Tallies {
  uint64_t examples = 0;
  std::vector<Tally> labels;
};

class Tester final : public LineWorker {
 public:
  Tester(const Job& job, Tallies& tallies)
      : LineWorker(true), job_(job), predictor_(job.predictor), tallies_(tallies) {}

  void deliver() override {
    tallies_.examples += std::exchange(examples_, 0);
    for (const auto& [label, count] : std::exchange(events_, {}))
      tallies_.labels[label].*count += 1;
  }

 private:
  void take(std::span<const std::string_view> tokens, bool ends_line) override {
    gold_.clear();
    for (const std::string_view token : tokens) gold_.push_back(predictor_.find_label(token));
    std::erase(gold_, Vocabulary::kAbsent);
    if (gold_.empty() || !predictor_.encode(tokens, ends_line)) return;
    predictor_.rank(job_.k, job_.threshold, best_);
    ++examples_;
    std::sort(gold_.begin(), gold_.end());
    for (const uint32_t label : gold_) events_.emplace_back(label, &Tally::gold);
    for (const Prediction& prediction : best_) {
      events_.emplace_back(prediction.id, &Tally::predicted);
      if (std::binary_search(gold_.begin(), gold_.end(), prediction.id)) {
        events_.emplace_back(prediction.id, &Tally::hits);
      }
    }
  }

  const Job& job_;
  FastTextClassifier predictor_;
  Tallies& tallies_;
  std::vector<uint32_t> gold_;
  std::vector<Prediction> best_;
  uint64_t examples_ = 0;
  std::vector<std::pair<uint32_t, double Tally::*>> events_;
};

void print_label(const Tally& tally, const std::string& name) {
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
  Tallies tallies{.labels = std::vector<Tally>(job.names.size())};
  process_lines(call.words[1], call.context,
                [&] { return std::make_unique<Tester>(job, tallies); });

  const bool per_label = call.command == "test-label";
  Tally all;
  for (size_t id = 0; id < job.names.size(); ++id) {
    const Tally& tally = tallies.labels[id];
    if (per_label) print_label(tally, job.names[id]);
    all = {all.gold + tally.gold, all.predicted + tally.predicted, all.hits + tally.hits};
  }
  const NumberStyle style{per_label ? std::chars_format::fixed : std::chars_format::general, 3};
  const auto k = static_cast<int64_t>(job.k);
  std::string lines = fmt::format("N\t{}\nP@{}\t", tallies.examples, k);
  append_number(lines, all.precision(), style);
  append_number(lines += fmt::format("\nR@{}\t", k), all.recall(), style);
  print(lines + '\n');
}

}  // namespace wordkiln::app::fasttext
