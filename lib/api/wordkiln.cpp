#include "wordkiln/wordkiln.h"

#include <algorithm>
#include <mutex>
#include <optional>

#include "wordkiln/formats/model_file.h"
#include "wordkiln/model/neighbors.h"
#include "wordkiln/model/predictor.h"
#include "wordkiln/model/word_vectors.h"

namespace wordkiln {

// What a kind of query needs is made when it is first asked for, as few models can answer all.
struct TrainedModel::State {
  explicit State(const std::string& path) : model(load_model(path)) {}

  std::unique_ptr<Predictor> borrow_predictor() {
    const std::lock_guard lock(mutex);
    if (!prototype) prototype = make_predictor(model);
    if (spare_predictors.empty()) return prototype->clone();
    auto predictor = std::move(spare_predictors.back());
    spare_predictors.pop_back();
    return predictor;
  }

  void give_back(std::unique_ptr<Predictor> predictor) {
    const std::lock_guard lock(mutex);
    spare_predictors.push_back(std::move(predictor));
  }

  const WordVectors& word_vectors() {
    const std::lock_guard lock(mutex);
    return vectors ? *vectors : vectors.emplace(model);
  }

  const NeighborSearch& neighbor_search() {
    const WordVectors& candidates = word_vectors();
    const std::lock_guard lock(mutex);
    return search ? *search : search.emplace(candidates, candidates.size(), /*threads=*/1);
  }

  const Model model;
  std::mutex mutex;
  std::unique_ptr<Predictor> prototype;
  std::vector<std::unique_ptr<Predictor>> spare_predictors;
  std::optional<WordVectors> vectors;
  std::optional<NeighborSearch> search;
};

TrainedModel::TrainedModel(const std::string& path) : state_(std::make_shared<State>(path)) {}

std::vector<Scored> TrainedModel::predict(std::string_view text, size_t k, float threshold) const {
  if (k == 0) return {};
  auto predictor = state_->borrow_predictor();
  const Vocabulary& classes = predictor->classes();
  std::vector<Prediction> best;
  predictor->predict({.text = std::string(text)}, std::min(k, classes.size()), threshold, best);
  std::vector<Scored> result;
  result.reserve(best.size());
  for (const auto [id, probability] : best)
    result.push_back({std::string(classes[id]), probability});
  state_->give_back(std::move(predictor));
  return result;
}

std::vector<float> TrainedModel::word_vector(std::string_view word) const {
  const WordVectors& vectors = state_->word_vectors();
  std::vector<float> vector(vectors.dim());
  if (!vectors.lookup(word, vector)) vector.clear();
  return vector;
}

std::vector<Scored> TrainedModel::neighbors(std::string_view word, size_t k) const {
  const std::vector<float> direction = word_vector(word);
  if (direction.empty() || k == 0) return {};
  const WordVectors& vectors = state_->word_vectors();
  const uint32_t own_id = vectors.find(word);
  Queries query(vectors.dim());
  query.add(direction, {&own_id, own_id == Vocabulary::kAbsent ? 0U : 1U});
  const auto nearest = state_->neighbor_search().nearest(query, std::min(k, vectors.size()));
  std::vector<Scored> result;
  result.reserve(nearest.front().size());
  for (const auto [id, cosine] : nearest.front()) {
    result.push_back({std::string(vectors.words()[id]), cosine});
  }
  return result;
}

}  // namespace wordkiln
