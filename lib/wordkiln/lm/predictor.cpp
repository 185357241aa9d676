#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "wordkiln/kernels/scalar.h"
#include "wordkiln/lm/language_model.h"
#include "wordkiln/text/corpus.h"
#include "wordkiln/text/tokenizer.h"

namespace wordkiln {
namespace {

class NextWordPredictor final : public Predictor {
 public:
  explicit NextWordPredictor(std::shared_ptr<const LanguageModel> model)
      : model_(std::move(model)), tokenizer_(model_->tokenizer), scorer_(*model_) {}

  std::unique_ptr<Predictor> clone() const override {
    return std::make_unique<NextWordPredictor>(model_);
  }

  const Vocabulary& classes() const override { return model_->words; }

  void predict(const Record& record, size_t k, float threshold,
               std::vector<Prediction>& best) override {
    look_up(record);
    const std::span<const float> context = scorer_.encode(ids_, ids_.size(), 1).row(0);
    best.clear();
    if (model_->tree) {
      search_tree(*model_->tree, context, k, threshold, best);
    } else {
      rank_all(context, k, threshold, best);
    }
  }

  bool predicts_words() const override { return true; }

  double perplexity(const Record& record) override {
    constexpr size_t kSliceTokens = 128;
    look_up(record);
    if (ids_.empty()) return NAN;
    ids_.push_back(Corpus::kRecordEnd);
    double loss = 0;
    for (size_t first = 0; first < ids_.size(); first += kSliceTokens) {
      losses_.resize(std::min(kSliceTokens, ids_.size() - first));
      scorer_.score(ids_, first, losses_, model_->rarest_word);
      loss = std::accumulate(losses_.begin(), losses_.end(), loss);
    }
    return std::exp(loss / static_cast<double>(ids_.size()));
  }

 private:
  void look_up(const Record& record) {
    ids_.clear();
    for (const auto token : tokenizer_.split(record)) ids_.push_back(model_->id_of(token));
  }

  void rank_all(std::span<const float> context, size_t k, float threshold,
                std::vector<Prediction>& best) {
    probabilities_.resize(model_->words.size());
    for (size_t id = 0; id < probabilities_.size(); ++id) {
      probabilities_[id] = scorer_.logit(context, id);
    }
    vector_ops<float>().softmax(probabilities_);
    for (uint32_t id = 0; id < probabilities_.size(); ++id) {
      if (probabilities_[id] >= threshold) best.push_back({id, probabilities_[id]});
    }
    const auto end = best.begin() + static_cast<ptrdiff_t>(std::min(k, best.size()));
    std::partial_sort(best.begin(), end, best.end(), [](Prediction a, Prediction b) {
      return a.probability != b.probability ? a.probability > b.probability : a.id < b.id;
    });
    best.erase(end, best.end());
  }

  // No node is likelier than its parent, so words leave the heap in their exact order.
  void search_tree(const Tree& tree, std::span<const float> context, size_t k, float threshold,
                   std::vector<Prediction>& best) {
    frontier_.assign(1, {1, 0, 0});
    while (best.size() < k && !frontier_.empty()) {
      std::pop_heap(frontier_.begin(), frontier_.end());
      const auto [probability, link, node] = frontier_.back();
      frontier_.pop_back();
      if (tree.is_leaf(node)) {
        best.push_back({tree.label(node), static_cast<float>(probability)});
        continue;
      }
      const double z = scorer_.logit(context, tree.row(node));
      for (const bool bit : {false, true}) {
        const uint32_t next = tree.first_child(node) + (bit ? 1 : 0);
        const Reached child{probability * sigmoid(bit ? z : -z), tree.link_to(next), next};
        if (!(static_cast<float>(child.probability) >= threshold)) continue;
        frontier_.push_back(child);
        std::push_heap(frontier_.begin(), frontier_.end());
      }
    }
  }

  struct Reached {
    double probability;
    uint32_t link;  // breaks ties, for the more frequent word
    uint32_t node;

    bool operator<(const Reached& other) const {
      return probability != other.probability ? probability < other.probability : link > other.link;
    }
  };

  std::shared_ptr<const LanguageModel> model_;
  Tokenizer tokenizer_;
  WordScorer scorer_;
  std::vector<uint32_t> ids_;
  std::vector<float> probabilities_;
  std::vector<float> losses_;
  std::vector<Reached> frontier_;
};

}  // namespace

std::unique_ptr<Predictor> make_next_word_predictor(const Model& model) {
  return std::make_unique<NextWordPredictor>(std::make_shared<const LanguageModel>(model));
}

}  // namespace wordkiln
