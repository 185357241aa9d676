#include "wordkiln/optim/sparse_sgd.h"

#include <algorithm>
#include <atomic>

#include "wordkiln/base/error.h"

namespace wordkiln {

template <class T>
SparseSgd<T>::SparseSgd(MatrixView<T> weights, std::span<uint64_t> stamps, const Schedule& schedule)
    : weights_(weights), schedule_(&schedule) {
  if (!stamps.empty() && stamps.size() != weights.rows) {
    throw Error("there are {} stamps for a table of {} rows", stamps.size(), weights.rows);
  }
  if (schedule.decays()) stamps_ = stamps;
}

template <class T>
void SparseSgd<T>::check_step(uint64_t step) const {
  if (step > schedule_->last_step()) {
    throw Error("step {} is outside the schedule's [0, {}]", step, schedule_->last_step());
  }
}

template <class T>
void SparseSgd<T>::decay(T* row, uint64_t from, Schedule::Totals now) const {
  const Decay owed = schedule_->decay_since(from, now);
  ops_->shrink({row, weights_.cols}, static_cast<T>(owed.scale), static_cast<T>(owed.threshold));
}

template <class T>
void SparseSgd<T>::claim_and_decay(size_t id, uint64_t step, Schedule::Totals now) const {
  // A stamp that could move back would let a frequent row decay many times over.
  const std::atomic_ref stamp(stamps_[id]);
  uint64_t seen = stamp.load(std::memory_order_relaxed);
  while (seen < step) {
    if (stamp.compare_exchange_weak(seen, step, std::memory_order_relaxed)) {
      return decay(weights_[id], seen, now);
    }
  }
}

template <class T>
void SparseSgd<T>::catch_up(std::span<const uint32_t> ids, uint64_t step) const {
  if (!decays() || ids.empty()) return;
  check_step(step);
  if (const uint32_t top = *std::max_element(ids.begin(), ids.end()); top >= weights_.rows) {
    throw Error("row {} is outside [0, {})", top, weights_.rows);
  }
  const Schedule::Totals now = schedule_->totals(step);
  for (const uint32_t id : ids) claim_and_decay(id, step, now);
}

template <class T>
void SparseSgd<T>::catch_up_all(uint64_t step) const {
  if (!decays()) return;
  check_step(step);
  const Schedule::Totals now = schedule_->totals(step);
  for (size_t id = 0; id < weights_.rows; ++id) claim_and_decay(id, step, now);
}

template <class T>
void SparseSgd<T>::catch_up_copy(size_t id, uint64_t step, T* copy) const {
  if (!decays() || stamps_[id] >= step) return;
  check_step(step);
  decay(copy, stamps_[id], schedule_->totals(step));
}

template <class T>
Matrix<T> SparseSgd<T>::caught_up_table(uint64_t step) const {
  Matrix<T> copy(weights_.rows, weights_.cols);
  copy_rows<T>(weights_, copy.view());
  for (size_t id = 0; id < copy.rows(); ++id) catch_up_copy(id, step, copy[id]);
  return copy;
}

template <class T>
void SparseSgd<T>::apply(const RowList<T>& gradient, uint64_t step) const {
  if (gradient.height != weights_.rows || gradient.cols != weights_.cols) {
    throw Error("a {} x {} gradient cannot update a {} x {} table", gradient.height, gradient.cols,
                weights_.rows, weights_.cols);
  }
  check_step(step);
  check_step(step + 1);
  const RowList<T> merged = merge(gradient);
  const std::vector<uint32_t> ids(merged.ids.begin(), merged.ids.end());
  catch_up(ids, step);
  for (size_t k = 0; k < ids.size(); ++k) {
    ops_->add_scaled(weights_.row(ids[k]), static_cast<T>(-schedule_->rate(step)),
                     merged.rows()[k]);
  }
  catch_up(ids, step + 1);
}

template class SparseSgd<float>;
template class SparseSgd<double>;

}  // namespace wordkiln
