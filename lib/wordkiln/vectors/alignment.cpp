#include "wordkiln/vectors/alignment.h"

#include <numeric>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/kernels/blas.h"
#include "wordkiln/kernels/svd.h"

namespace wordkiln {

Alignment align(const WordVectors& vectors, const WordVectors& target, const Context& context) {
  // Rarer words have noisy vectors, and this many fix a rotation of any usual dimension.
  constexpr size_t kMostAnchors = 20'000;
  const size_t dim = vectors.dim();
  if (target.dim() != dim) {
    throw Error("cannot align vectors of dimension {} to those of dimension {}", dim, target.dim());
  }
  std::vector<uint32_t> ids;
  std::vector<uint32_t> target_ids;
  for (uint32_t id = 0; id < vectors.size() && ids.size() < kMostAnchors; ++id) {
    const uint32_t target_id = target.words().find(vectors.words()[id]);
    if (target_id == Vocabulary::kAbsent) continue;
    ids.push_back(id);
    target_ids.push_back(target_id);
  }
  if (ids.empty()) throw Error("cannot align two models that share no word");

  Matrix<float> covariance(dim, dim);
  multiply(vectors.unit_vectors(ids, context).view(),
           target.unit_vectors(target_ids, context).view(), covariance.view(),
           {.transpose_a = true, .scale = 1.0F / ids.size()});
  const SingularVectors factors = singular_vectors(covariance.view());
  Alignment alignment{{dim, dim}, ids.size()};
  multiply(factors.u.view(), factors.v.view(), alignment.rotation.view(), {.transpose_b = true});
  for (size_t row = 0; row < dim; ++row) {
    alignment.mean_cosine +=
        std::inner_product(covariance[row], covariance[row] + dim, alignment.rotation[row], 0.0);
  }
  return alignment;
}

}  // namespace wordkiln
