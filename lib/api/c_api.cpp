#include "wordkiln/c_api.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include "model_state.h"

struct wordkiln_model {
  wordkiln::TrainedModel model;
};

namespace {

// Of a fixed size, so that running out of memory can be reported too.
thread_local std::array<char, 1024> last_error;

template <class Result, class Action>
Result guarded(Result on_failure, const Action& action) {
  try {
    return action();
  } catch (const std::exception& error) {
    std::snprintf(last_error.data(), last_error.size(), "%s", error.what());
    return on_failure;
  }
}

void require_pointer(const void* pointer, size_t size = 1) {
  if (pointer == nullptr && size > 0) throw wordkiln::UsageError("an argument is NULL");
}

}  // namespace

const char* wordkiln_version() { return wordkiln::version(); }

wordkiln_model* wordkiln_open(const char* path) {
  return guarded<wordkiln_model*>(nullptr, [&] {
    require_pointer(path);
    return new wordkiln_model{wordkiln::TrainedModel(path)};
  });
}

ptrdiff_t wordkiln_predict(const wordkiln_model* model, const char* text, size_t text_size,
                           float threshold, wordkiln_prediction* predictions, size_t k) {
  return guarded<ptrdiff_t>(-1, [&] {
    require_pointer(model);
    require_pointer(text, text_size);
    require_pointer(predictions, k);
    auto predictor = model->model.state().borrow_predictor();
    std::vector<wordkiln::Prediction> best;
    if (k > 0)
      predictor->answer({.text = std::string(std::string_view(text, text_size))}, {k, threshold},
                        best);
    for (const auto [id, probability] : best) {
      const std::string_view label = predictor->classes()[id];
      *predictions++ = {label.data(), label.size(), probability};
    }
    model->model.state().give_back(std::move(predictor));
    return std::ssize(best);
  });
}

int wordkiln_estimate(const wordkiln_model* model, const char* text, size_t text_size,
                      double* score) {
  return guarded(-1, [&] {
    require_pointer(model);
    require_pointer(text, text_size);
    require_pointer(score);
    *score = model->model.estimate({text, text_size});
    return 0;
  });
}

ptrdiff_t wordkiln_vector(const wordkiln_model* model, const char* word, size_t word_size,
                          float* values, size_t capacity) {
  return guarded<ptrdiff_t>(-1, [&] {
    require_pointer(model);
    require_pointer(word, word_size);
    require_pointer(values, capacity);
    const std::vector<float> vector = model->model.word_vector({word, word_size});
    std::copy_n(vector.begin(), std::min(vector.size(), capacity), values);
    return std::ssize(vector);
  });
}

const char* wordkiln_error() { return last_error.data(); }

void wordkiln_close(wordkiln_model* model) { delete model; }
