#include "wordkiln/kernels/svd.h"

#include <Eigen/SVD>

#include "wordkiln/base/error.h"

namespace wordkiln {

SingularVectors singular_vectors(MatrixView<const float> a) {
  if (a.rows != a.cols) throw Error("singular_vectors: {}x{} is not square", a.rows, a.cols);
  const auto side = static_cast<Eigen::Index>(a.rows);
  Eigen::MatrixXd square(side, side);
  for (Eigen::Index row = 0; row < side; ++row) {
    for (Eigen::Index col = 0; col < side; ++col) square(row, col) = a[row][col];
  }
  const Eigen::JacobiSVD<Eigen::MatrixXd, Eigen::NoQRPreconditioner> svd(
      square, Eigen::ComputeFullU | Eigen::ComputeFullV);
  SingularVectors result{{a.rows, a.rows}, {a.rows, a.rows}};
  for (Eigen::Index row = 0; row < side; ++row) {
    for (Eigen::Index col = 0; col < side; ++col) {
      result.u[row][col] = static_cast<float>(svd.matrixU()(row, col));
      result.v[row][col] = static_cast<float>(svd.matrixV()(row, col));
    }
  }
  return result;
}

}  // namespace wordkiln
