#include "wordkiln/train/row_message.h"

#include <algorithm>

#include "wordkiln/kernels/float4.h"
#include "wordkiln/kernels/prefetch_queue.h"

namespace wordkiln {
namespace {

constexpr size_t kGroup = 8;
constexpr size_t kLookAhead = 4;  // rows

// A group of values: four in the top halves of the lanes and four in the bottom halves, so that
// neither packing nor unpacking moves a value to another lane.
using Packed = uint32_t __attribute__((vector_size(16), aligned(4), may_alias));

constexpr uint32_t kTopHalf = 0xFFFF0000;
constexpr uint32_t kRounding = 0x8000;

Packed pack(Float4 first, Float4 second) {
  return ((reinterpret_cast<Packed>(first) + kRounding) & kTopHalf) |
         ((reinterpret_cast<Packed>(second) + kRounding) >> 16);
}
Float4 first_of(Packed group) { return reinterpret_cast<Float4>(group & kTopHalf); }
Float4 second_of(Packed group) { return reinterpret_cast<Float4>(group << 16); }

const Float4* lanes(const float* row) { return reinterpret_cast<const Float4*>(row); }
Float4* lanes(float* row) { return reinterpret_cast<Float4*>(row); }

size_t bytes_per_row(size_t groups) { return sizeof(uint32_t) + groups * sizeof(Packed); }

// Writes the ids, and returns where the values go.
Packed* start(std::span<const uint32_t> ids, size_t groups, std::string& bytes) {
  bytes.resize(ids.size() * bytes_per_row(groups));
  return reinterpret_cast<Packed*>(
      std::copy(ids.begin(), ids.end(), reinterpret_cast<uint32_t*>(bytes.data())));
}

const Packed* values_after(std::span<const uint32_t> ids) {
  return reinterpret_cast<const Packed*>(ids.data() + ids.size());
}

}  // namespace

void RowMessage::write_differences(std::span<const uint32_t> ids, MatrixView<const float> after,
                                   MatrixView<const float> before, std::string& bytes) {
  const size_t groups = divide_up(after.cols, kGroup);
  Packed* out = start(ids, groups, bytes);
  for (size_t k = 0; k < ids.size(); ++k) {
    const uint32_t later = ids[std::min(k + kLookAhead, ids.size() - 1)];
    prefetch_row(after.row(later));
    prefetch_row(before.row(later));
    const Float4* now = lanes(after[ids[k]]);
    const Float4* then = lanes(before[ids[k]]);
    for (size_t i = 0; i < 2 * groups; i += 2) {
      *out++ = pack(now[i] - then[i], now[i + 1] - then[i + 1]);
    }
  }
}

void RowMessage::write(std::span<const uint32_t> ids, MatrixView<const float> changes,
                       std::string& bytes) {
  const size_t groups = divide_up(changes.cols, kGroup);
  Packed* out = start(ids, groups, bytes);
  for (size_t k = 0; k < ids.size(); ++k) {
    const Float4* change = lanes(changes[k]);
    for (size_t i = 0; i < 2 * groups; i += 2) *out++ = pack(change[i], change[i + 1]);
  }
}

RowMessage::RowMessage(std::string_view bytes, size_t cols)
    : groups_(divide_up(cols, kGroup)),
      ids_(reinterpret_cast<const uint32_t*>(bytes.data()), bytes.size() / bytes_per_row(groups_)) {
}

void RowMessage::read(size_t k, float* change) const {
  const Packed* in = values_after(ids_) + k * groups_;
  for (Float4 *out = lanes(change), *end = out + 2 * groups_; out != end; ++in) {
    *out++ = first_of(*in);
    *out++ = second_of(*in);
  }
}

void RowMessage::add_to(MatrixView<float> rows, MatrixView<float> copies) const {
  const size_t end = 2 * groups_;
  const Packed* in = values_after(ids_);
  for (const uint32_t id : ids_) {
    Float4* row = lanes(rows[id]);
    Float4* copy = lanes(copies[id]);
    for (size_t i = 0; i < end; i += 2) {
      const Packed group = *in++;
      copy[i] = row[i] += first_of(group);
      copy[i + 1] = row[i + 1] += second_of(group);
    }
  }
}

}  // namespace wordkiln
