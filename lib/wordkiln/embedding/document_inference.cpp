#include "wordkiln/embedding/document_inference.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/base/denormals.h"
#include "wordkiln/kernels/vector_ops.h"

namespace wordkiln {
namespace {

// The words of one step. Each has a term for every node of its path, so a tree takes fewer.
constexpr size_t kWordsInStep = 16;
constexpr size_t kPathsInStep = 2;

class Inference {
 public:
  Inference(const InferenceSettings& settings, const InferenceTables& tables, uint64_t seed,
            std::span<float> vector)
      : settings_(settings), tables_(tables), vector_(vector), random_(seed) {
    if (settings.noise) draws_.emplace(*settings.noise, random_);
  }

  void train_epoch(std::span<const uint32_t> words, double first_rate, double last_rate) {
    subsample(words);
    const size_t most = settings_.paths.ids.empty() ? kWordsInStep : kPathsInStep;
    const size_t steps = divide_up(kept_.size(), most);
    for (size_t step = 0; step < steps; ++step) {
      const double done = (static_cast<double>(step) + 0.5) / static_cast<double>(steps);
      // A step's words are from all over the text, so that its end does not count most.
      places_.clear();
      for (size_t place = step; place < kept_.size(); place += steps) places_.push_back(place);
      train_step(static_cast<float>(std::lerp(first_rate, last_rate, done)));
    }
  }

 private:
  bool has_memory() const { return tables_.words.rows > 0; }

  void subsample(std::span<const uint32_t> words) {
    const size_t last = settings_.keep.size() - 1;
    kept_.resize(words.size());
    size_t count = 0;
    for (const uint32_t id : words) {
      kept_[count] = id;
      count += (random_.next() >> 33) < settings_.keep[std::min<size_t>(id, last)] ? 1 : 0;
    }
    kept_.resize(count);
  }

  void train_step(float rate) {
    list_terms(rate);
    const size_t all[] = {0, rows_.size()};
    const MatrixView<float> own{vector_.data(), 1, vector_.size()};
    scores_.resize(rows_.size());
    if (has_memory()) {
      ops_.dot_groups(contexts(), groups_, rows_.data(), scores_.data());
    } else {
      ops_.dot_groups(own, all, rows_.data(), scores_.data());
    }
    ops_.add_scaled(scores_, 1, offsets_.data());
    ops_.logistic_deltas(scores_, labels_.data(), weights_.data());
    ops_.sum_groups(own, all, rows_.data(), scores_.data());
  }

  void list_terms(float rate) {
    rows_.clear();
    offsets_.clear();
    labels_.clear();
    weights_.clear();
    groups_.assign(1, 0);
    // One sample stands for all of a word's negatives.
    const float sample_rate = static_cast<float>(settings_.negatives) * rate;
    samples_.resize(places_.size());
    if (draws_) draws_->draw(samples_);
    for (size_t i = 0; i < places_.size(); ++i) {
      const uint32_t word = kept_[places_[i]];
      if (draws_) {
        add_term(tables_.output[word], settings_.score_offset, 1, rate);
        add_term(tables_.output[samples_[i]], settings_.score_offset, 0,
                 samples_[i] == word ? 0 : sample_rate);
      }
      const IdGroups& paths = settings_.paths;
      if (!paths.ids.empty()) {
        for (size_t at = paths.offsets[word]; at < paths.offsets[word + 1]; ++at)
          add_term(tables_.nodes[paths.ids[at]], 0, paths.values[at], rate);
      }
      groups_.push_back(rows_.size());
    }
  }

  void add_term(const float* row, float offset, float label, float rate) {
    __builtin_prefetch(row);
    rows_.push_back(row);
    offsets_.push_back(offset);
    labels_.push_back(label);
    weights_.push_back(-rate);
  }

  // For each word of the step, the mean of the document and the words around it.
  MatrixView<const float> contexts() {
    members_.clear();
    shares_.clear();
    member_groups_.assign(1, 0);
    const size_t most = std::min(settings_.radius, size_t{UINT32_MAX});
    for (const size_t centre : places_) {
      const size_t radius = settings_.shrinks ? 1 + random_.below(most) : most;
      const size_t end = std::min(kept_.size(), centre + 1 + radius);
      for (size_t at = centre - std::min(centre, radius); at < end; ++at)
        members_.push_back(at == centre ? vector_.data() : tables_.words[kept_[at]]);
      shares_.resize(members_.size(), 1 / static_cast<float>(members_.size() - shares_.size()));
      member_groups_.push_back(members_.size());
    }
    hidden_.resize(places_.size() * vector_.size());
    const MatrixView<float> hidden{hidden_.data(), places_.size(), vector_.size()};
    ops_.combine_groups(hidden, member_groups_, members_.data(), shares_.data());
    return hidden;
  }

  const InferenceSettings& settings_;
  const InferenceTables& tables_;
  std::span<float> vector_;
  const VectorOps<float>& ops_ = vector_ops<float>();
  Random random_;
  std::optional<Noise::Sweep> draws_;
  std::vector<uint32_t> kept_;
  std::vector<size_t> places_;  // of the step's words in `kept_`
  std::vector<uint32_t> samples_;

  // An entry for each logistic term of the step, in a group for each word.
  std::vector<size_t> groups_;
  std::vector<const float*> rows_;
  std::vector<float> offsets_;
  std::vector<float> labels_;
  std::vector<float> weights_;
  std::vector<float> scores_;

  std::vector<size_t> member_groups_;
  std::vector<const float*> members_;
  std::vector<float> shares_;
  std::vector<float> hidden_;
};

}  // namespace

void infer_document(const InferenceSettings& settings, const InferenceTables& tables,
                    const InferenceRun& run, std::span<const uint32_t> words,
                    std::span<float> out) {
  [[maybe_unused]] const FlushDenormals flush;
  std::ranges::fill(out, 0.0F);
  if (words.empty()) return;
  const double scale = document_rate(expected_kept(words, settings.keep));
  const auto rate_at = [&](size_t epoch) {
    const double done = static_cast<double>(epoch) / static_cast<double>(run.epochs);
    return scale * std::lerp(run.first_rate, run.last_rate, done);
  };
  Inference inference(settings, tables, run.seed, out);
  for (size_t epoch = 0; epoch < run.epochs; ++epoch)
    inference.train_epoch(words, rate_at(epoch), rate_at(epoch + 1));
}

// A short document has few steps in which to get anywhere, and a long one would only jitter.
float document_rate(double kept_words) {
  constexpr double kUsualWords = 100;
  return static_cast<float>(std::clamp(std::sqrt(kUsualWords / (kept_words + 1)), 0.25, 3.0));
}

double expected_kept(std::span<const uint32_t> words, std::span<const uint32_t> keep) {
  double kept = 0;
  for (const uint32_t id : words) kept += keep[std::min<size_t>(id, keep.size() - 1)];
  return kept * 0x1p-31;
}

}  // namespace wordkiln
