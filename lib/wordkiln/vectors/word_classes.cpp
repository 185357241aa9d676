#include "wordkiln/vectors/word_classes.h"

#include <algorithm>

#include "wordkiln/base/threads.h"
#include "wordkiln/kernels/blas.h"
#include "wordkiln/kernels/vector_ops.h"

namespace wordkiln {

std::vector<uint32_t> word_classes(const WordVectors& vectors, size_t count,
                                   const Context& context) {
  constexpr size_t kRounds = 10;
  constexpr size_t kBatch = 256;
  count = std::min(count, vectors.size());
  Matrix<float> words(vectors.size(), vectors.dim());
  std::vector<uint32_t> classes(words.rows());
  for (size_t id = 0; id < words.rows(); ++id) {
    context.check_stop();
    vectors.copy_vector(id, words.view().row(id));
    classes[id] = id % count;
  }
  for (size_t round = 0; round < kRounds; ++round) {
    Matrix<float> centres(count, words.cols());
    for (size_t id = 0; id < words.rows(); ++id) {
      vector_ops<float>().add_scaled(centres.view().row(classes[id]), 1, words[id]);
    }
    for (size_t centre = 0; centre < count; ++centre) normalize(centres.view().row(centre));
    parallel_for(divide_up(words.rows(), kBatch), context.thread_count(),
                 [&](size_t batch, size_t /*thread*/) {
                   context.check_stop();
                   const size_t first = batch * kBatch;
                   Matrix<float> scores(std::min(kBatch, words.rows() - first), count);
                   multiply(words.view().slice(first, scores.rows()), centres.view(), scores.view(),
                            {.transpose_b = true});
                   for (size_t i = 0; i < scores.rows(); ++i) {
                     classes[first + i] =
                         std::max_element(scores[i], scores[i] + count) - scores[i];
                   }
                 });
  }
  return classes;
}

}  // namespace wordkiln
