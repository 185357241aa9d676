#include "wordkiln/kernels/row_sparse.h"

#include <doctest/doctest.h>

#include "tests/support/arrays.h"
#include "tests/support/isas.h"
#include "tests/support/kernel_oracles.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/kernels/bfloat16.h"
#include "wordkiln/kernels/embedding.h"
#include "wordkiln/kernels/row_list.h"
#include "wordkiln/kernels/sparse_product.h"

namespace wordkiln {
namespace {

using Rows = std::vector<uint32_t>;

template <class T>
Numbers row_of(const RowSparseMatrix<T>& matrix, int64_t id) {
  return {matrix.stored_row(id), matrix.stored_row(id) + matrix.cols()};
}

// 2 x 5, with the entries (0, 4, 2), (0, 1, 1) and (1, 4, -1).
template <class T>
SparseView<T> example_matrix() {
  static const size_t offsets[] = {0, 2, 3};
  static const uint32_t columns[] = {4, 1, 4};
  static const T values[] = {2, 1, -1};
  return {2, 5, offsets, columns, values};
}

template <class T>
RowSparseMatrix<T> example_product() {
  const auto b = array_of<T>({2, 2}, {1, 2, 3, 4});
  RowSparseMatrix<T> c(5, 2, {.variant = RowVariant::auto_grow});
  sparse_product<T>(example_matrix<T>(), b.matrix(), c, {.transpose_a = true});
  return c;
}

}  // namespace

TEST_CASE_TEMPLATE("a product fills an auto-grow matrix in first-touch order", T, float, double) {
  RowSparseMatrix<T> c = example_product<T>();
  CHECK(numbers(c.ids()) == Numbers{4, 1});
  CHECK(row_of(c, 4) == Numbers{-1, 0});
  CHECK(row_of(c, 1) == Numbers{1, 2});
  CHECK_NOTHROW(c.check());

  apply_l1(c, 0.5, 3);
  CHECK(row_of(c, 4) == Numbers{0, 0});
  CHECK(row_of(c, 1) == Numbers{0, 0.5});
  CHECK_ERROR(apply_l1(c, -1, 1), "rate -1");

  c.clear();
  CHECK(c.ids().empty());
  c.row(0);
  c.row(1);
  CHECK(row_of(c, 1) == Numbers{0, 0});
}

TEST_CASE("each variant has its rule for an absent row, and none takes a row outside") {
  auto source = array_of<double>({3, 2}, {1, 2, 3, 4, 5, 6});
  for (const auto variant :
       {RowVariant::plain, RowVariant::auto_grow, RowVariant::cache, RowVariant::prefetch}) {
    RowSparseMatrix<double> matrix(3, 2, {.variant = variant, .source = source.matrix()});
    CHECK_ERROR(matrix.row(3), "row 3 is outside [0, 3)");
    CHECK_ERROR(matrix.row(-1), "row -1 is outside [0, 3)");
    CHECK_ERROR(matrix.stored_row(2), "row 2 is not among");
    if (variant == RowVariant::plain || variant == RowVariant::prefetch) {
      CHECK_ERROR(matrix.row(2), "row 2 is not among");
    } else {
      CHECK(matrix.row(2)[1] == (variant == RowVariant::cache ? 6 : 0));
    }
  }
  CHECK_ERROR(RowSparseMatrix<double>(4, 2, {RowVariant::cache, source.matrix()}), "3 x 2");
  CHECK_ERROR(RowIndex(size_t{1} << 32), "height 4294967296");
}

TEST_CASE("a cache is neither refreshed nor written back until it is cleared") {
  auto source = array_of<double>({3, 2}, {1, 2, 3, 4, 5, 6});
  RowSparseMatrix<double> cache(3, 2, {RowVariant::cache, source.matrix()});
  cache.row(1)[0] = 30;
  source.values[3] = 40;
  std::vector<double*> rows;
  cache.fetch(Rows{1, 0, 2}, rows);
  CHECK(Numbers{rows[0][0], rows[0][1], rows[2][1]} == Numbers{30, 4, 6});
  cache.clear();
  CHECK(Numbers{cache.row(1)[0], cache.row(1)[1]} == Numbers{3, 40});
}

TEST_CASE("prefetching sorts the declared rows and drops repeats") {
  RowSparseMatrix<float> matrix(8, 2, {.variant = RowVariant::prefetch});
  const std::vector<int64_t> ids{7, -1, 2, 7};
  matrix.index().declare(ids);
  CHECK_ERROR(matrix.index().declare(std::vector<int64_t>{0, -2}), "row -2");
  matrix.finish();
  CHECK(numbers(matrix.ids()) == Numbers{2, 7});

  matrix.clear();
  SparseView<float> a = example_matrix<float>();
  matrix.index().declare(ids);
  declare_columns(a, matrix.index());
  matrix.finish();
  CHECK(numbers(matrix.ids()) == Numbers{1, 2, 4, 7});
  a.layout = SparseLayout::dense;
  CHECK_ERROR(declare_columns(a, matrix.index()), "is dense");
}

TEST_CASE("a fixed buffer holds exactly as many rows as it has") {
  auto buffer = array_of<float>({2, 1}, {9, 9});
  RowSparseMatrix<float> matrix(8, 1,
                                {.variant = RowVariant::auto_grow, .buffer = buffer.matrix()});
  std::vector<float*> rows;
  CHECK_ERROR(matrix.fetch(Rows{1, 2, 3}, rows), "3 rows do not fit in a fixed buffer of 2");
  CHECK(matrix.ids().empty());
  matrix.fetch(Rows{5, 6, 5}, rows);
  *rows[1] = 4;
  CHECK(numbers(buffer.values) == Numbers{0, 4});
  CHECK_ERROR(matrix.row(0), "3 rows do not fit");
  matrix.index().declare(Rows{1, 2, 3});
  CHECK_ERROR(matrix.finish(), "3 rows do not fit");
  CHECK_NOTHROW(matrix.check());
  matrix.index().add(0);
  CHECK_ERROR(matrix.check(), "3 rows do not fit");
}

TEST_CASE("matrices that share an index size their own storage") {
  RowSparseMatrix<float> values(9, 2, {.variant = RowVariant::auto_grow});
  RowSparseMatrix<double> gradient(values.shared_index(), 1);
  values.row(7);
  CHECK_ERROR(gradient.slots(), "call fit()");
  gradient.row(7)[0] = 5;
  CHECK(gradient.slots().rows == 1);
  values.clear();
  values.row(3);
  CHECK(gradient.row(3)[0] == 0);
}

TEST_CASE("growing past half of the rows warns once") {
  struct Counter : Progress {
    void warn(std::string_view) override { ++warnings; }
    int warnings = 0;
  } counter;
  RowSparseMatrix<float> matrix(8, 1, {.variant = RowVariant::auto_grow, .progress = &counter});
  for (int id = 0; id < 8; ++id) {
    matrix.row(id);
    CHECK(counter.warnings == (id < 4 ? 0 : 1));
  }
}

TEST_CASE_TEMPLATE("shards split the rows by their remainder", T, float, double) {
  RowSparseMatrix<T> from = example_product<T>();
  RowSparseMatrix<T> sparse = example_product<T>();
  auto dense = Array<T>::zeros({5, 2});
  std::vector<Rows> touched(2);
  run_threads(2, [&](size_t thread) {
    add_shard(from, {thread, 2}, dense.matrix(), touched[thread]);
    add_shard(from, {thread, 2}, sparse);
  });
  CHECK(touched == std::vector<Rows>{{4}, {1}});
  CHECK(numbers(dense.values) == Numbers{0, 0, 1, 2, 0, 0, 0, 0, -1, 0});
  CHECK(row_of(sparse, 1) == Numbers{2, 4});

  from.row(3);
  CHECK_ERROR(add_shard(from, {}, sparse), "row 3 is not among");
  CHECK(row_of(sparse, 1) == Numbers{2, 4});
  dense.shape = {2, 5};
  CHECK_ERROR(add_shard(from, {}, dense.matrix(), touched[0]), "is 2 x 5, but must be 5 x 2");
  CHECK_ERROR(zero_shard(from, {2, 2}), "thread 2");

  zero_shard(from, {0, 2});
  CHECK(row_of(from, 4) == Numbers{0, 0});
  CHECK(row_of(from, 1) == Numbers{1, 2});
}

TEST_CASE_TEMPLATE("the sparse product matches the dense one", T, float, double) {
  constexpr size_t kRows = 7, kCols = 40;
  Random random(1);
  for_each_isa([&] {
    for (size_t mode = 0; mode < 16; ++mode) {
      const bool transpose = mode & 1, binary = mode & 2, keep = mode & 4, cached = mode & 8;
      const size_t width = 1 + 2 * random.below(20);
      std::vector<size_t> offsets{0};
      Rows columns;
      std::vector<T> values;
      Numbers dense(kRows * kCols);
      for (size_t i = 0; i < kRows; ++i) {
        for (size_t left = random.below(12); left > 0; --left) {
          columns.push_back(random.below(kCols));
          if (!binary) values.push_back(random.symmetric(1));
          dense[i * kCols + columns.back()] += binary ? 1 : values.back();
        }
        offsets.push_back(columns.size());
      }
      const auto b = random_array<T>({transpose ? kRows : kCols, width}, random);
      auto c = random_array<T>({transpose ? kCols : kRows, width}, random);
      Numbers expected = keep ? numbers(c.values) : Numbers(c.values.size());
      oracle::add_product(dense, kRows, kCols, transpose, numbers(b.values), expected);

      RowSparseMatrix<T> cache(b.rows(), width, {RowVariant::cache, b.matrix()});
      sparse_product<T>({kRows, kCols, offsets, columns, values},
                        cached ? Operand<const T>(cache) : b.matrix(), c.matrix(),
                        {.beta = keep ? 1.0 : 0.0, .transpose_a = transpose});
      CHECK(largest_error(c.values, expected) < kRounding<T>);
    }
  });
}

TEST_CASE("a product with beta 0 starts a row-sparse result afresh") {
  const auto b = array_of<float>({2, 2}, {1, 2, 3, 4});
  for (const auto variant : {RowVariant::auto_grow, RowVariant::prefetch}) {
    RowSparseMatrix<float> c(5, 2, {.variant = variant});
    c.index().declare(Rows{0, 1, 4});
    c.finish();
    c.row(1)[0] = 9;
    sparse_product<float>(example_matrix<float>(), b.matrix(), c, {.beta = 0, .transpose_a = true});
    CHECK(row_of(c, 1) == Numbers{1, 2});
    CHECK(c.ids().size() == (variant == RowVariant::auto_grow ? 2 : 3));
  }
}

TEST_CASE("a wrong product is refused before it changes anything") {
  const SparseView<float> good = example_matrix<float>();
  const auto b = Array<float>::zeros({5, 1});
  auto c = array_of<float>({2, 1}, {7, 8});
  const auto product = [&](const SparseView<float>& a, SparseProduct how = {.beta = 0}) {
    sparse_product<float>(a, b.matrix(), c.matrix(), how);
  };
  CHECK_ERROR(product(good, {.beta = 0.5}), "beta is 0.5");
  CHECK_ERROR(product(good, {.transpose_b = true}), "B is transposed");
  CHECK_ERROR(product(good, {.transpose_c = true}), "C is transposed");
  CHECK_ERROR(product(good, {.transpose_a = true}), "B is 5 x 1, but must be 2 x 1");
  CHECK_ERROR(product({2, 5, good.offsets, good.columns, {}, SparseLayout::csc}), "is CSC");
  CHECK_ERROR(product({2, 5, good.offsets, Rows{4, 5, 4}}), "column 5 is outside [0, 5)");
  CHECK_ERROR(product({2, 5, std::vector<size_t>{0, 4, 3}, good.columns}), "offset 4");
  CHECK_ERROR(product({2, 5, good.offsets, good.columns, good.values.first(2)}), "values is 2");
  RowSparseMatrix<float> empty(5, 1);
  CHECK_ERROR(sparse_product<float>(good, empty, c.matrix(), {.beta = 0}), "row 4 is not among");
  CHECK(numbers(c.values) == Numbers{7, 8});
}

TEST_CASE_TEMPLATE("merging sorts ids and sums in the order given", T, float, double) {
  const std::vector<RowList<T>> lists{
      {}, {9, 1, {5, 2, 5}, {1e20F, 2, -1e20F}}, {1, 7}, {9, 1, {5, 0}, {1, 3}}};
  const RowList<T> merged = merge<T>(lists);
  CHECK(merged.height == 9);
  CHECK(numbers(merged.ids) == Numbers{0, 2, 5});
  CHECK(numbers(merged.values) == Numbers{3, 2, 1});
  CHECK(numbers(merge(lists[3]).ids) == Numbers{0, 5});

  auto dense = array_of<T>({9, 1}, Numbers(9, 1));
  add_to_dense(merged, dense.matrix());
  CHECK(numbers(dense.values) == Numbers{4, 1, 3, 1, 1, 2, 1, 1, 1});

  CHECK_ERROR(merge<T>(std::vector<RowList<T>>{merged, {8, 1, {0}, {1}}}), "8 x 1");
  CHECK_ERROR(merge(RowList<T>{2, 1, {2}, {1}}), "row 2 is outside [0, 2)");
  CHECK_ERROR(merge(RowList<T>{2, 2, {0}, {1}}), "values is 1, but must be 2");
  CHECK_ERROR(merge<T>(std::vector<RowList<T>>{}), "at least 1");
}

TEST_CASE_TEMPLATE("lookup copies rows and leaves the padding out", T, float, double) {
  const auto table = array_of<T>({3, 2}, {9, 9, 1, -0.0, 3, 4});
  const Ids ids = widen(Array<uint8_t>{{2, 2}, {2, 0, 2, 1}});
  const Array<T> out = lookup(table.matrix(), ids, 0);
  CHECK(out.shape == Shape{2, 2, 2});
  CHECK(numbers(out.values) == Numbers{3, 4, 0, 0, 3, 4, 1, 0});
  CHECK(std::signbit(out.values.back()));
  CHECK(lookup(table.matrix(), ids).values[2] == 9);

  RowSparseMatrix<T> sparse(3, 2, {RowVariant::cache, table.matrix()});
  sparse.row(2);
  sparse.row(1);
  CHECK(lookup(sparse, ids, 0).values == out.values);
  CHECK_ERROR(lookup(sparse, ids), "row 0 is not among");

  const auto upstream = array_of<T>({4, 2}, {1, 2, 3, 4, 5, 6, 7, 8});
  const RowList<T> gradient = lookup_gradient(3, 2, ids, upstream, 0);
  CHECK(gradient.height == 3);
  CHECK(numbers(gradient.ids) == Numbers{2, 2, 1});
  CHECK(numbers(merge(gradient).values) == Numbers{7, 8, 6, 8});
  Array<T> dense = table;
  CHECK_ERROR(lookup_gradient(dense.matrix(), Ids{{4}, {0, 0, 0, 3}}, upstream), "id 3");
  CHECK(dense.values == table.values);
  lookup_gradient(dense.matrix(), ids, upstream, 0);
  CHECK(numbers(dense.values) == Numbers{0, 0, 7, 8, 6, 8});
}

TEST_CASE("lookup checks ids, padding and shapes") {
  const auto table = Array<float>::zeros({3, 2});
  CHECK_ERROR(lookup(table.matrix(), widen(Array<int8_t>{{1}, {-1}})), "id -1 is outside [0, 3)");
  CHECK_ERROR(lookup(table.matrix(), Ids{{}, {3}}), "id 3 is outside [0, 3)");
  CHECK_ERROR(lookup(table.matrix(), Ids{{2}, {1}}), "needs 2 values");
  CHECK_ERROR(lookup(table.matrix(), Ids{{1}, {1}}, 3), "padding index 3");
  CHECK_ERROR(lookup_gradient(3, 2, Ids{{1}, {1}}, table), "is 6, but must be 2");
  CHECK_ERROR(widen(Array<uint64_t>{{1}, {UINT64_MAX}}), "18446744073709551615");
  CHECK(resolve_padding(std::nullopt, 3) == kNoPadding);
  CHECK(resolve_padding(-1, 3) == 2);
  CHECK(resolve_padding(-3, 3) == 0);
  CHECK_ERROR(resolve_padding(-4, 3), "-4 is outside [-3, 3)");
  CHECK_ERROR(resolve_padding(3, 3), "3 is outside [-3, 3)");
}

TEST_CASE("bf16 rounds to even, and a sum is rounded once") {
  CHECK(BFloat16::narrow(1.00390625F).bits == 0x3F80);
  CHECK(BFloat16::narrow(1.01171875F).bits == 0x3F82);
  CHECK(BFloat16::narrow(0.1F).bits == 0x3DCD);
  CHECK(std::isinf(BFloat16::narrow(INFINITY).widen()));
  for (const uint32_t nan : {0x7F800001U, 0xFFFFFFFFU}) {
    CHECK(std::isnan(BFloat16::narrow(std::bit_cast<float>(nan)).widen()));
  }

  // Rounded at each addition, this sum would stop at 256.
  const Array<BFloat16> ones{{1000}, std::vector(1000, BFloat16::narrow(1))};
  auto table = Array<BFloat16>::zeros({1, 1});
  lookup_gradient(table.matrix(), Ids::zeros({1000}), ones);
  CHECK(lookup<BFloat16>(table.matrix(), Ids::zeros({1})).values[0].widen() == 1000);
}

}  // namespace wordkiln
