#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "tests/support/arrays.h"

// The kernels' formulas in plain scalar doubles. Nothing here calls the library.
namespace wordkiln::oracle {

// A linear layer that collects the gradients of the logits that are taken from it.
struct Layer {
  size_t cols;
  Numbers x, weights, bias;
  Numbers dx = Numbers(x.size());
  Numbers dweights = Numbers(weights.size());
  Numbers dbias = Numbers(bias.size());

  double logit(size_t example, size_t row) const {
    double z = bias[row];
    for (size_t d = 0; d < cols; ++d) z += weights[row * cols + d] * x[example * cols + d];
    return z;
  }

  void add_gradient(size_t example, size_t row, double delta) {
    dbias[row] += delta;
    for (size_t d = 0; d < cols; ++d) {
      dx[example * cols + d] += delta * weights[row * cols + d];
      dweights[row * cols + d] += delta * x[example * cols + d];
    }
  }

  // One term of the hierarchical sigmoid or of the logistic loss. Returns its loss.
  double logistic_term(size_t example, size_t row, double target, double weight, double upstream) {
    const double z = logit(example, row);
    add_gradient(example, row, upstream * weight * (1 / (1 + std::exp(-z)) - target));
    return weight * (std::log(1 + std::exp(z)) - target * z);
  }
};

struct CrossEntropy {
  Numbers probabilities, loss, gradient;
};

// With soft labels `y`, on an outer x classes x inner array of logits.
inline CrossEntropy cross_entropy(const Numbers& z, const Numbers& y, const Numbers& upstream,
                                  size_t classes, size_t inner) {
  CrossEntropy out{Numbers(z.size()), Numbers(upstream.size()), Numbers(z.size())};
  for (size_t i = 0; i < upstream.size() / inner; ++i) {
    for (size_t j = 0; j < inner; ++j) {
      const auto at = [&](size_t k) { return (i * classes + k) * inner + j; };
      double sum = 0;
      double mass = 0;
      for (size_t k = 0; k < classes; ++k) {
        sum += std::exp(z[at(k)]);
        mass += y[at(k)];
      }
      for (size_t k = 0; k < classes; ++k) {
        const double p = std::exp(z[at(k)]) / sum;
        out.probabilities[at(k)] = p;
        out.loss[i * inner + j] -= y[at(k)] * std::log(p);
        out.gradient[at(k)] = upstream[i * inner + j] * (p * mass - y[at(k)]);
      }
    }
  }
  return out;
}

// c += op(a) b, all dense; `a` is rows x cols.
inline void add_product(const Numbers& a, size_t rows, size_t cols, bool transpose,
                        const Numbers& b, Numbers& c) {
  const size_t width = b.size() / (transpose ? rows : cols);
  for (size_t i = 0; i < rows; ++i) {
    for (size_t j = 0; j < cols; ++j) {
      for (size_t d = 0; d < width; ++d) {
        c[(transpose ? j : i) * width + d] += a[i * cols + j] * b[(transpose ? i : j) * width + d];
      }
    }
  }
}

}  // namespace wordkiln::oracle
