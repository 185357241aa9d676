#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/registry/kinds.h"
#include "wordkiln/vectors/neighbors.h"
#include "wordkiln/wordkiln.h"

namespace wordkiln {

// What a kind of query needs is made when it is first asked for, as few models can answer all.
struct TrainedModel::State {
  explicit State(Model trained, std::string file = {})
      : model(std::move(trained)), path(std::move(file)) {}

  const Kind& kind() const { return kind_of(model.options); }
  std::string name() const { return path.empty() ? "the model" : input_name(path); }

  // Puts the model's file at the front of an error about its content.
  template <class Action>
  auto blaming(const Action& action) const {
    try {
      return action();
    } catch (const Error& error) {
      if (path.empty() || error.kind() != ErrorKind::failed) throw;
      throw Error("{}: {}", name(), error.marked());
    }
  }

  // It shares its weights with the others.
  std::unique_ptr<Predictor> borrow_predictor();
  void give_back(std::unique_ptr<Predictor> predictor);
  // Copies of it share its weights.
  const Embedder& embedder(Pooling pooling);
  const WordVectors& word_vectors();
  const NeighborSearch& neighbor_search();

  const Model model;
  const std::string path;

 private:
  std::mutex mutex_;
  std::unique_ptr<Predictor> prototype_;
  std::vector<std::unique_ptr<Predictor>> spare_predictors_;
  Embedder mean_embedder_;
  Embedder weighted_embedder_;
  std::optional<WordVectors> vectors_;
  std::optional<NeighborSearch> search_;
};

inline const Model& content_of(const TrainedModel& model) { return model.state().model; }

inline TrainedModel to_trained(Model model) {
  return TrainedModel(std::make_shared<TrainedModel::State>(std::move(model)));
}

}  // namespace wordkiln
