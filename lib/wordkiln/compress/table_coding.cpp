#include "wordkiln/compress/table_coding.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <vector>

#include "wordkiln/base/denormals.h"
#include "wordkiln/base/error.h"
#include "wordkiln/base/random.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/kernels/float4.h"
#include "wordkiln/kernels/vector_ops.h"

namespace wordkiln {
namespace {

constexpr size_t kLevels = CodedTable::kLevels;
constexpr float kLargestCode = 127;
// Rows that are smaller than this share of the largest get its scale.
constexpr double kSmallestScale = 1e-5;
constexpr size_t kTrainingRows = 48 * kLevels;
constexpr size_t kRounds = 8;
constexpr size_t kRowsPerTask = 1024;

// The centroids of one piece.
class Codebook {
 public:
  explicit Codebook(size_t width) : columns_(width, kLevels) {}

  size_t width() const { return columns_.rows(); }
  float at(size_t code, size_t column) const { return columns_[column][code]; }

  uint8_t nearest(const float* piece) const {
    // A squared distance carries its code in its lowest bits, so one minimum finds both.
    constexpr size_t kVectors = 4;
    const MatrixView<const float> columns = columns_.view();
    constexpr Float4 kFar = Float4{} + std::numeric_limits<float>::max();
    constexpr Float4 kNear = Float4{} + std::numeric_limits<float>::min();
    Float4 least[kVectors] = {kFar, kFar, kFar, kFar};
    Int4 codes{0, 1, 2, 3};
    for (size_t first = 0; first < kLevels; first += 4 * kVectors) {
      Float4 squares[kVectors] = {kNear, kNear, kNear, kNear};
      for (size_t i = 0; i < columns.rows; ++i) {
        const auto* centroids = reinterpret_cast<const Float4*>(columns[i] + first);
#pragma GCC unroll 4  // or the vectors would live in memory
        for (size_t v = 0; v < kVectors; ++v) {
          const Float4 gaps = centroids[v] - piece[i];
          squares[v] += gaps * gaps;
        }
      }
#pragma GCC unroll 4
      for (size_t v = 0; v < kVectors; ++v, codes += 4) {
        const auto tagged =
            std::bit_cast<Float4>((std::bit_cast<Int4>(squares[v]) & ~0xFF) | codes);
        least[v] = least[v] < tagged ? least[v] : tagged;
      }
    }
#pragma GCC unroll 4
    for (size_t v = 1; v < kVectors; ++v) least[0] = least[0] < least[v] ? least[0] : least[v];
    return std::bit_cast<uint32_t>(std::min({least[0][0], least[0][1], least[0][2], least[0][3]}));
  }

  // k-means, in which each of `pieces` counts by its weight.
  void learn(MatrixView<const float> pieces, std::span<const float> weights, Random random) {
    for (size_t code = 0; code < kLevels; ++code) place(code, pieces[code % pieces.rows]);
    if (pieces.rows <= kLevels) return;
    for (size_t round = 0; round < kRounds; ++round) {
      Matrix<double> sums(kLevels, width());
      std::vector<double> totals(kLevels);
      for (size_t row = 0; row < pieces.rows; ++row) {
        const uint8_t code = nearest(pieces[row]);
        totals[code] += weights[row];
        for (size_t i = 0; i < width(); ++i) sums[code][i] += weights[row] * pieces[row][i];
      }
      for (size_t code = 0; code < kLevels; ++code) {
        if (totals[code] == 0) {
          place(code, pieces[random.below(pieces.rows)]);
          continue;
        }
        for (size_t i = 0; i < width(); ++i) {
          columns_[i][code] = static_cast<float>(sums[code][i] / totals[code]);
        }
      }
    }
  }

 private:
  void place(size_t code, const float* piece) {
    for (size_t i = 0; i < width(); ++i) columns_[i][code] = piece[i];
  }

  Matrix<float> columns_;
};

// 0, then even steps on a log scale from the smallest size that is not 0 to the largest.
std::vector<float> scale_levels(std::span<const float> sizes) {
  float largest = 0;
  float smallest = std::numeric_limits<float>::max();
  for (const float size : sizes) {
    largest = std::max(largest, size);
    if (size > 0) smallest = std::min(smallest, size);
  }
  std::vector<float> levels(kLevels);
  if (largest == 0) return levels;
  const double range = std::max(double{smallest} / largest, kSmallestScale);
  for (size_t code = 1; code < kLevels; ++code) {
    const double from_top = static_cast<double>(kLevels - 1 - code) / (kLevels - 2);
    levels[code] = static_cast<float>(largest * std::pow(range, from_top));
  }
  return levels;
}

template <class Measure>
std::vector<float> measure_rows(const WeightTable& table, const Context& context,
                                const Measure& measure) {
  std::vector<float> sizes(table.rows());
  std::vector<float> row(table.cols());
  for (size_t id = 0; id < table.rows(); ++id) {
    context.check_stop();
    table.copy_row(id, row.data());
    const float squares = vector_ops<float>().dot(row, row.data());
    if (!std::isfinite(squares)) throw Error("the model has weights that are not finite, or huge");
    sizes[id] = measure(row, squares);
  }
  return sizes;
}

std::vector<float> even_steps(const WeightTable& table, const Context& context) {
  return measure_rows(table, context, [](std::span<const float> row, float /*squares*/) {
    float largest = 0;
    for (const float value : row) largest = std::max(largest, std::abs(value));
    return largest / kLargestCode;
  });
}

class TableEncoder {
 public:
  TableEncoder(const WeightTable& table, Coding coding, const Context& context)
      : table_(table),
        width_(std::min(coding.piece_width, table.cols())),
        sizes_(width_ == 0 ? even_steps(table, context) : row_norms(table, context)) {
    if (!coding.scales) return;
    levels_ = scale_levels(sizes_);
    for (const float size : sizes_) {
      scale_codes_.push_back(std::lower_bound(levels_.begin(), levels_.end(), size) -
                             levels_.begin());
    }
  }

  CodedTable encode(const Context& context) && {
    if (width_ > 0) learn_codebooks(context);
    CodedTable coded{table_.cols(), std::max<size_t>(width_, 1)};
    const size_t pieces = divide_up(coded.cols, coded.piece_width);
    const auto bytes = std::make_shared<std::vector<uint8_t>>(table_.rows() * pieces);
    const MatrixView<uint8_t> codes{bytes->data(), table_.rows(), pieces};
    encode_rows(codes, context);
    coded.codes = Tensor::of<uint8_t>(codes, bytes);
    if (width_ > 0) coded.centroids = Tensor::of(centroids());
    if (levels_.empty()) return coded;
    coded.scale_codes = Tensor::of(std::move(scale_codes_));
    coded.scales = Tensor::of(std::move(levels_));
    return coded;
  }

 private:
  float scale_of(size_t id) const { return levels_.empty() ? 1 : levels_[scale_codes_[id]]; }

  void copy_unit_row(size_t id, std::span<float> out) const {
    table_.copy_row(id, out.data());
    const float scale = scale_of(id);
    if (scale == 0) return;
    for (float& value : out) value /= scale;
  }

  void learn_codebooks(const Context& context) {
    std::vector<uint32_t> ids;
    for (uint32_t id = 0; id < table_.rows(); ++id) {
      if (sizes_[id] > 0) ids.push_back(id);
    }
    Random(0).shuffle(ids);
    ids.resize(std::min(ids.size(), kTrainingRows));
    // A last row of zeros, which without scales stands for all the rows that are zero.
    Matrix<float> sample(ids.size() + 1, table_.cols());
    std::vector<float> weights(sample.rows());
    if (levels_.empty())
      weights.back() = static_cast<float>(std::count(sizes_.begin(), sizes_.end(), 0.0F));
    for (size_t i = 0; i < ids.size(); ++i) {
      copy_unit_row(ids[i], sample.view().row(i));
      weights[i] = scale_of(ids[i]);  // large rows matter more
    }
    for (size_t first = 0; first < table_.cols(); first += width_) {
      books_.emplace_back(std::min(width_, table_.cols() - first));
    }
    parallel_for(books_.size(), context.thread_count(), [&](size_t piece, size_t /*thread*/) {
      context.check_stop();
      const FlushDenormals fast;
      Codebook& book = books_[piece];
      book.learn({sample[0] + piece * width_, sample.rows(), book.width(), sample.stride()},
                 weights, Random(0, piece));
    });
  }

  void encode_row(std::span<const float> row, uint8_t* codes) const {
    for (size_t piece = 0; piece < books_.size(); ++piece) {
      codes[piece] = books_[piece].nearest(&row[piece * width_]);
    }
    if (width_ > 0) return;
    for (size_t i = 0; i < row.size(); ++i) {  // the half rounds it
      codes[i] = static_cast<uint8_t>(std::clamp(row[i], -kLargestCode, kLargestCode) +
                                      (CodedTable::kZeroCode + 0.5F));
    }
  }

  void encode_rows(MatrixView<uint8_t> codes, const Context& context) const {
    std::vector<uint8_t> zero_codes(codes.cols);
    encode_row(std::vector<float>(table_.cols()), zero_codes.data());
    std::atomic<uint64_t> done = 0;
    parallel_for(
        divide_up(codes.rows, kRowsPerTask), context.thread_count(),
        [&](size_t task, size_t /*thread*/) {
          context.check_stop();
          const FlushDenormals fast;
          std::vector<float> row(table_.cols());
          const size_t first = task * kRowsPerTask;
          const size_t end = std::min(codes.rows, first + kRowsPerTask);
          for (size_t id = first; id < end; ++id) {
            if (sizes_[id] == 0) {
              std::copy(zero_codes.begin(), zero_codes.end(), codes[id]);
            } else {
              copy_unit_row(id, row);
              encode_row(row, codes[id]);
            }
          }
          const uint64_t rows = done += end - first;
          context.update({"quantising", static_cast<double>(rows) / codes.rows, rows, "rows"});
        });
  }

  std::vector<float> centroids() const {
    std::vector<float> values;
    for (const Codebook& book : books_) {
      for (size_t code = 0; code < kLevels; ++code) {
        for (size_t i = 0; i < book.width(); ++i) values.push_back(book.at(code, i));
      }
    }
    return values;
  }

  const WeightTable& table_;
  size_t width_;
  std::vector<float> sizes_;
  std::vector<float> levels_;
  std::vector<uint8_t> scale_codes_;
  std::vector<Codebook> books_;
};

}  // namespace

CodedTable encode_table(const WeightTable& table, Coding coding, const Context& context) {
  return TableEncoder(table, coding, context).encode(context);
}

CodedTable outline_of_table(size_t rows, size_t cols, Coding coding) {
  CodedTable table{cols, std::clamp<size_t>(coding.piece_width, 1, cols)};
  const size_t pieces = divide_up(cols, table.piece_width);
  table.codes = {ElementType::u8, {rows, pieces}, pieces};
  if (coding.piece_width > 0) table.centroids = {ElementType::f32, {kLevels * cols}};
  if (!coding.scales) return table;
  table.scale_codes = {ElementType::u8, {rows}};
  table.scales = {ElementType::f32, {kLevels}};
  return table;
}

std::vector<float> row_norms(const WeightTable& table, const Context& context) {
  return measure_rows(table, context,
                      [](std::span<const float>, float squares) { return std::sqrt(squares); });
}

}  // namespace wordkiln
