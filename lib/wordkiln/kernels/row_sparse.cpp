#include "wordkiln/kernels/row_sparse.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "wordkiln/base/error.h"
#include "wordkiln/kernels/bfloat16.h"
#include "wordkiln/kernels/vector_ops.h"

namespace wordkiln {

template <class T>
RowSparseMatrix<T>::RowSparseMatrix(size_t height, size_t cols, RowSparseSetup<T> setup)
    : RowSparseMatrix(std::make_shared<RowIndex>(height), cols, setup) {}

template <class T>
RowSparseMatrix<T>::RowSparseMatrix(std::shared_ptr<RowIndex> index, size_t cols,
                                    RowSparseSetup<T> setup)
    : index_(std::move(index)),
      setup_(setup),
      storage_(
          setup.buffer.value_or(MatrixView<T>{nullptr, 0, cols, Matrix<T>::stride_for(cols)})) {
  if (!index_) throw Error("a row-sparse matrix needs an index, but was given none");
  if (variant() == RowVariant::cache) check_shape("the source", setup.source, height(), cols);
  check_shape("the fixed buffer", storage_, storage_.rows, cols);
  check_capacity(index_->size(), capacity());
  fill_zeros(storage_);
  fit();
}

template <class T>
void RowSparseMatrix<T>::fetch(std::span<const uint32_t> ids, std::vector<T*>& rows) {
  absent_.resize(ids.size());
  size_t count = 0;
  for (const uint32_t id : ids) {  // without a branch, which could not be predicted
    absent_[count] = id;
    count += static_cast<size_t>(index_->slot_of(id) == RowIndex::kAbsent);
  }
  absent_.resize(count);
  if (!grows() || setup_.buffer) check_fetch(absent_);
  for (const uint32_t id : absent_) index_->add(id);
  fit();
  rows.resize(ids.size());
  const MatrixView<T> storage = storage_;
  const std::span<const uint32_t> slots = index_->slots();
  for (size_t k = 0; k < ids.size(); ++k) rows[k] = storage[slots[ids[k]]];
}

template <class T>
void RowSparseMatrix<T>::check_fetch(std::span<const uint32_t> ids, bool after_clear) const {
  std::vector<uint32_t> absent;
  for (const uint32_t id : ids) {
    if (index_->slot_of(id) != RowIndex::kAbsent && !after_clear) continue;
    if (!grows()) throw_absent(id);
    if (setup_.buffer) absent.push_back(id);
  }
  sort_unique(absent);
  check_capacity((after_clear ? 0 : index_->size()) + absent.size(), capacity());
}

template <class T>
void RowSparseMatrix<T>::fit() {
  check_capacity(index_->size(), capacity());
  if (!is_current()) {
    const bool refills = variant() == RowVariant::cache && !setup_.buffer;
    if (!refills) fill_zeros(storage_.slice(0, ready_));
    ready_ = 0;
    generation_ = index_->generation();
  }
  reserve(index_->size());
  if (variant() == RowVariant::cache) {
    for (size_t slot = ready_; slot < index_->size(); ++slot) {
      std::copy_n(setup_.source[ids()[slot]], cols(), storage_[slot]);
    }
  }
  ready_ = index_->size();
}

template <class T>
void RowSparseMatrix<T>::finish() {
  index_->finish(capacity());
  fit();
}

template <class T>
void RowSparseMatrix<T>::clear() {
  index_->clear();
  fit();
}

template <class T>
void RowSparseMatrix<T>::throw_absent(int64_t id) const {
  if (index_->slot_of(id) != RowIndex::kAbsent) fitted_size();
  throw Error("row {} is not among the {} stored rows of [0, {})", id, index_->size(), height());
}

template <class T>
size_t RowSparseMatrix<T>::fitted_size() const {
  if (is_current() && ready_ == index_->size()) return ready_;
  throw Error("the index has changed to {} rows since this matrix held {}; call fit() first",
              index_->size(), ready_);
}

template <class T>
T* RowSparseMatrix<T>::admit(int64_t id) {
  if (index_->slot_of(id) == RowIndex::kAbsent) {
    if (!grows()) throw_absent(id);
    check_capacity(index_->size() + 1, capacity());
  }
  const uint32_t slot = index_->add(id);
  fit();
  return storage_[slot];
}

template <class T>
void RowSparseMatrix<T>::reserve(size_t slots) {
  if (setup_.progress != nullptr && !setup_.buffer && slots > height() / 2) {
    std::exchange(setup_.progress, nullptr)
        ->warn(fmt::format("a row-sparse matrix holds {} of its {} rows; dense would be cheaper",
                           slots, height()));
  }
  if (slots <= storage_.rows) return;
  Matrix<T> larger(std::min(std::max(slots, 2 * storage_.rows), height()), cols());
  copy_rows(storage_.slice(0, ready_), larger.view());
  owned_ = std::move(larger);
  storage_ = owned_.view();
}

namespace {

// Calls visit(id, values) for each stored row of the shard.
template <class Sparse, class Visit>
void for_each_row(Sparse& matrix, Shard shard, Visit visit) {
  check_index("thread", static_cast<int64_t>(shard.thread), shard.threads);
  const auto slots = matrix.slots();
  const std::span<const uint32_t> ids = matrix.ids();
  for (size_t slot = 0; slot < slots.rows; ++slot) {
    if (shard.owns(ids[slot])) visit(ids[slot], slots.row(slot));
  }
}

}  // namespace

template <class T>
void add_shard(const RowSparseMatrix<T>& from, Shard shard, MatrixView<T> to,
               std::vector<uint32_t>& touched) {
  check_shape("the destination", to, from.height(), from.cols());
  const VectorOps<T>& ops = vector_ops<T>();
  for_each_row(from, shard, [&](uint32_t id, std::span<const T> values) {
    ops.add_scaled(to.row(id), 1, values.data());
    touched.push_back(id);
  });
}

template <class T>
void add_shard(const RowSparseMatrix<T>& from, Shard shard, RowSparseMatrix<T>& to) {
  check_shape("the destination", to.height(), to.cols(), from.height(), from.cols());
  // A missing row must be found before any other is changed.
  for_each_row(from, shard, [&](uint32_t id, std::span<const T>) { to.stored_row(id); });
  const VectorOps<T>& ops = vector_ops<T>();
  for_each_row(from, shard, [&](uint32_t id, std::span<const T> values) {
    ops.add_scaled({to.stored_row(id), values.size()}, 1, values.data());
  });
}

template <class T>
void zero_shard(RowSparseMatrix<T>& matrix, Shard shard) {
  for_each_row(matrix, shard,
               [](uint32_t, std::span<T> values) { std::fill(values.begin(), values.end(), 0); });
}

template <class T>
void apply_l1(RowSparseMatrix<T>& matrix, double rate, double strength) {
  check_between("the rate", rate, 0, INFINITY);
  check_between("the strength", strength, 0, INFINITY);
  matrix.fit();
  const VectorOps<T>& ops = vector_ops<T>();
  for_each_row(matrix, {}, [&](uint32_t, std::span<T> values) {
    ops.shrink(values, 1, static_cast<T>(rate * strength));
  });
}

template class RowSparseMatrix<float>;
template class RowSparseMatrix<double>;
template class RowSparseMatrix<BFloat16>;

#define WORDKILN_INSTANTIATE(T)                                                   \
  template void add_shard(const RowSparseMatrix<T>&, Shard, MatrixView<T>,        \
                          std::vector<uint32_t>&);                                \
  template void add_shard(const RowSparseMatrix<T>&, Shard, RowSparseMatrix<T>&); \
  template void zero_shard(RowSparseMatrix<T>&, Shard);                           \
  template void apply_l1(RowSparseMatrix<T>&, double, double);
WORDKILN_INSTANTIATE(float)
WORDKILN_INSTANTIATE(double)

}  // namespace wordkiln
