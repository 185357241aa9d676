#include "wordkiln/classifier/sparse_rows.h"

#include <algorithm>
#include <array>
#include <utility>

#include "wordkiln/kernels/bfloat16.h"

namespace wordkiln {
namespace {

constexpr size_t kBatch = 32;
constexpr size_t kSampleStride = kCacheLine / sizeof(uint32_t);

// Moves each of `starts` to the first of its `lengths` entries of `list` that is not below `value`.
// The binary searches advance in step and without branches, so that their cache misses overlap.
void search_in_step(const uint32_t* list, size_t value, uint64_t* starts,
                    std::span<uint64_t> lengths) {
  std::array<uint8_t, kBatch> searching{};
  size_t count = 0;
  for (size_t i = 0; i < lengths.size(); ++i) {
    searching[count] = i;
    count += lengths[i] > 0 ? 1 : 0;
  }
  while (count > 0) {
    for (const size_t i : std::span(searching).first(std::exchange(count, 0))) {
      const uint64_t half = lengths[i] / 2;
      starts[i] += (lengths[i] - half) * static_cast<uint64_t>(list[starts[i] + half] < value);
      lengths[i] = half;
      searching[count] = i;
      count += half > 0 ? 1 : 0;
    }
  }
}

Matrix<uint32_t> samples_of(std::span<const uint32_t> columns) {
  Matrix<uint32_t> samples(1, divide_up(columns.size(), kSampleStride));
  for (size_t i = 0; i < samples.cols(); ++i) samples[0][i] = columns[i * kSampleStride];
  return samples;
}

}  // namespace

SparseRows::SparseRows(const Model& model, size_t width)
    : weights_(SparseWeights::of(model, width)),
      offsets_(weights_.offsets.list<uint64_t>().data()),
      columns_(weights_.columns.list<uint32_t>().data()),
      values_(weights_.values.list<uint16_t>().data()),
      samples_(std::make_shared<Matrix<uint32_t>>(samples_of(weights_.columns.list<uint32_t>()))) {}

void SparseRows::add(const IdGroups& vector, std::span<float> sums) const {
  for (const uint32_t id : vector.ids) {
    __builtin_prefetch(columns_ + offsets_[id]);
    __builtin_prefetch(values_ + offsets_[id]);
  }
  for (size_t i = 0; i < vector.ids.size(); ++i) {
    const float value = vector.values[i];
    const uint64_t end = offsets_[vector.ids[i] + 1];
#pragma GCC unroll 4
    for (uint64_t e = offsets_[vector.ids[i]]; e < end; ++e) {
      sums[columns_[e]] += value * BFloat16{values_[e]}.widen();
    }
  }
}

void SparseRows::add_columns(const IdGroups& vector, size_t first, std::span<float> sums) const {
  std::array<uint64_t, kBatch> starts{};
  for (size_t done = 0; done < vector.ids.size(); done += kBatch) {
    const auto ids =
        std::span(vector.ids).subspan(done, std::min(kBatch, vector.ids.size() - done));
    seek(ids, first, starts.data());
    for (size_t i = 0; i < ids.size(); ++i) {
      const float value = vector.values[done + i];
      const uint64_t end = offsets_[ids[i] + 1];
      for (uint64_t e = starts[i]; e < end && columns_[e] - first < sums.size(); ++e) {
        sums[columns_[e] - first] += value * BFloat16{values_[e]}.widen();
      }
    }
  }
}

void SparseRows::seek(std::span<const uint32_t> ids, size_t column, uint64_t* starts) const {
  std::array<uint64_t, kBatch> storage{};
  const std::span<uint64_t> lengths = std::span(storage).first(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    starts[i] = divide_up(offsets_[ids[i]], kSampleStride);
    lengths[i] = divide_up(offsets_[ids[i] + 1], kSampleStride) - starts[i];
  }
  search_in_step((*samples_)[0], column, starts, lengths);
  for (size_t i = 0; i < ids.size(); ++i) {  // between the sample found and the one before it
    const uint64_t sample = starts[i] * kSampleStride;
    starts[i] = std::max(sample, offsets_[ids[i]] + kSampleStride) - kSampleStride;
    lengths[i] = std::min(sample, offsets_[ids[i] + 1]) - starts[i];
    __builtin_prefetch(columns_ + starts[i]);
    __builtin_prefetch(columns_ + starts[i] + kSampleStride);
    __builtin_prefetch(values_ + starts[i] + kSampleStride / 2);
  }
  search_in_step(columns_, column, starts, lengths);
}

}  // namespace wordkiln
