#include "wordkiln/kernels/blas.h"

#include <dlfcn.h>
#include <doctest/doctest.h>

#include <filesystem>

#include "tests/support/arrays.h"
#include "wordkiln/base/error.h"

namespace wordkiln {

TEST_CASE_TEMPLATE("multiply transposes, scales and adds, on padded rows", T, float, double) {
  const T a[] = {1, 2, 3, -99, 4, 5, 6, -99};
  const T b[] = {1, 0, 2, 0, 1, 1};
  const MatrixView<const T> left{a, 2, 3, 4};
  std::vector<T> out{10, 20, 30, 40};
  const MatrixView<T> square{out.data(), 2, 2};

  multiply(left, {b, 2, 3}, square, {.transpose_b = true, .scale = 2, .keep = 1});
  CHECK(numbers(out) == Numbers{24, 30, 62, 62});
  multiply(left, {b, 3, 2}, square);
  CHECK(numbers(out) == Numbers{8, 3, 20, 6});
  multiply({b, 3, 2}, {b, 3, 2}, square, {.transpose_a = true});
  CHECK(numbers(out) == Numbers{6, 1, 1, 1});
  multiply({a, 2, 0}, {b, 0, 2}, square);
  CHECK(numbers(out) == Numbers{0, 0, 0, 0});
  CHECK_ERROR(multiply(left, left, square), "2x3 times 2x3 does not give 2x2");
}

TEST_CASE("multiply starts no thread, and leaves the process's own OpenBLAS unloaded") {
  const Matrix<float> square(400, 400);
  Matrix<float> product(400, 400);
  multiply(square.view(), square.view(), product.view());
  CHECK(std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}) == 1);
  CHECK(dlopen("libopenblas.so.0", RTLD_LAZY | RTLD_NOLOAD) == nullptr);
}

}  // namespace wordkiln
