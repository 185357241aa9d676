#include "model_state.h"

#include "wordkiln/kind/scoring.h"

namespace wordkiln {

std::unique_ptr<Predictor> TrainedModel::State::borrow_predictor() {
  const std::lock_guard lock(mutex_);
  if (!prototype_) prototype_ = kind().predictor(model);
  if (spare_predictors_.empty()) return prototype_->clone();
  auto predictor = std::move(spare_predictors_.back());
  spare_predictors_.pop_back();
  return predictor;
}

void TrainedModel::State::give_back(std::unique_ptr<Predictor> predictor) {
  const std::lock_guard lock(mutex_);
  spare_predictors_.push_back(std::move(predictor));
}

const Embedder& TrainedModel::State::embedder(Pooling pooling) {
  const std::lock_guard lock(mutex_);
  Embedder& kept =
      pooling == Pooling::weighted && pools_words(kind()) ? weighted_embedder_ : mean_embedder_;
  if (!kept) kept = blaming([&] { return embedder_of(kind(), model, pooling); });
  return kept;
}

const WordVectors& TrainedModel::State::word_vectors() {
  const std::lock_guard lock(mutex_);
  return vectors_ ? *vectors_ : vectors_.emplace(model);
}

const NeighborSearch& TrainedModel::State::neighbor_search() {
  const WordVectors& candidates = word_vectors();
  const std::lock_guard lock(mutex_);
  return search_ ? *search_ : search_.emplace(candidates, candidates.size(), Context{.threads = 1});
}

}  // namespace wordkiln
