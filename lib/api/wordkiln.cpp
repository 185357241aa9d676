#include "wordkiln/wordkiln.h"

#include <algorithm>

#include "model_state.h"
#include "wordkiln/formats/vector_file.h"
#include "wordkiln/formats/wk_file.h"
#include "wordkiln/io/mapped_file.h"
#include "wordkiln/kernels/vector_ops.h"
#include "wordkiln/kind/scoring.h"
#include "wordkiln/registry/load_model.h"

namespace wordkiln {

const char* version() { return WORDKILN_VERSION; }

std::string instruction_set() {
  vector_ops<float>();
  return std::string(current_isa());
}

TrainedModel::TrainedModel(const std::string& path)
    : state_(std::make_shared<State>(load_model(path), path)) {}

TrainedModel TrainedModel::from_glove(const std::string& path) {
  const MappedFile file(path);
  return TrainedModel(std::make_shared<State>(
      read_vector_file(file.bytes(), file.name(), FirstLine::record), path));
}

void TrainedModel::save(const std::string& path) const { save_model(state_->model, path); }

const std::string& TrainedModel::path() const { return state_->path; }
const Options& TrainedModel::options() const { return state_->model.options; }
const Vocabulary& TrainedModel::words() const { return state_->model.words; }
const Vocabulary& TrainedModel::labels() const { return state_->model.labels; }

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

bool TrainedModel::is_regressor() const {
  return state_->kind().traits().reading == Reading::scored;
}

double TrainedModel::estimate(std::string_view text) const {
  auto predictor = state_->borrow_predictor();
  const double score = predictor->estimate({.text = std::string(text)});
  state_->give_back(std::move(predictor));
  return score;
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
