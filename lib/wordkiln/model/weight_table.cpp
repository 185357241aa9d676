#include "wordkiln/model/weight_table.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/kernels/vector_ops.h"

namespace wordkiln {
namespace {

constexpr const char* kCodes = ".codes";
constexpr const char* kLayout = ".layout";  // the columns and the width of a piece
constexpr const char* kCentroids = ".centroids";
constexpr const char* kScaleCodes = ".scale_codes";
constexpr const char* kScales = ".scales";

constexpr size_t kLevels = CodedTable::kLevels;
constexpr size_t kRowsAtOnce = 32;
constexpr size_t kMostDecodedBytes = size_t{64} << 20;

constexpr std::array<float, kRowsAtOnce> kOnes = [] {
  std::array<float, kRowsAtOnce> ones{};
  ones.fill(1);
  return ones;
}();

// `Width` is a size_t, or a constant that lets the compiler unroll the copy.
template <class Width>
void join_centroids(const uint8_t* codes, size_t pieces, Width width, const float* centroids,
                    float factor, float* __restrict out) {
  for (size_t piece = 0; piece < pieces; ++piece) {
    const float* centroid = centroids + (piece * kLevels + codes[piece]) * width;
    for (size_t i = 0; i < width; ++i) out[piece * width + i] = factor * centroid[i];
  }
}

void decode(const CodedTable& table, const uint8_t* codes, float factor, float* __restrict out) {
  if (!table.has_centroids()) {
    for (size_t i = 0; i < table.cols; ++i) {
      out[i] = factor * static_cast<float>(codes[i] - CodedTable::kZeroCode);
    }
    return;
  }
  const auto* centroids = static_cast<const float*>(table.centroids.data);
  const size_t width = table.piece_width;
  const size_t whole = table.cols / width;
  if (width == 2) {  // fastText's default
    join_centroids(codes, whole, std::integral_constant<size_t, 2>(), centroids, factor, out);
  } else {
    join_centroids(codes, whole, width, centroids, factor, out);
  }
  const size_t done = whole * width;
  if (done == table.cols) return;
  join_centroids(codes + whole, 1, table.cols - done, centroids + done * kLevels, factor,
                 out + done);
}

}  // namespace

void CodedTable::store(Model& model, const std::string& name) const {
  erase_table(model, name);
  model.tensors[name + kCodes] = codes;
  model.tensors[name + kLayout] = Tensor::of(
      std::vector<uint32_t>{static_cast<uint32_t>(cols), static_cast<uint32_t>(piece_width)});
  if (has_centroids()) model.tensors[name + kCentroids] = centroids;
  if (!has_scales()) return;
  model.tensors[name + kScaleCodes] = scale_codes;
  model.tensors[name + kScales] = scales;
}

WeightTable::WeightTable(const Model& model, const std::string& name) {
  if (model.tensors.contains(name + kCodes)) {
    open_coded(model, name);
  } else {
    open_dense(model.tensor(name));
  }
}

void WeightTable::open_dense(const Tensor& tensor) {
  const MatrixView<const float> view = tensor.matrix<float>();
  floats_ = tensor;
  rows_ = view.rows;
  cols_ = view.cols;
  bytes_ = static_cast<const char*>(tensor.data);
  row_bytes_ = cols_ * sizeof(float);
  row_stride_ = view.stride * sizeof(float);
  // A fastText file has its tables wherever its words happen to end.
  readable_in_place_ = reinterpret_cast<uintptr_t>(bytes_) % alignof(float) == 0;
}

void WeightTable::open_coded(const Model& model, const std::string& name) {
  const auto require = [&](bool holds) {
    if (!holds)
      throw Error("the parts of the {} table do not fit; the file is damaged", quote(name));
  };
  const auto layout = model.tensor(name + kLayout).list<uint32_t>();
  require(layout.size() == 2 && layout[0] > 0 && layout[1] > 0);
  is_coded_ = true;
  coded_ = {layout[0], layout[1], model.tensor(name + kCodes)};
  const auto codes = coded_.codes.matrix<uint8_t>();
  rows_ = codes.rows;
  cols_ = coded_.cols;
  bytes_ = static_cast<const char*>(coded_.codes.data);
  row_bytes_ = codes.cols;
  row_stride_ = codes.stride;
  require(codes.cols == divide_up(cols_, coded_.piece_width));

  if (coded_.piece_width > 1 || model.tensors.contains(name + kCentroids)) {
    coded_.centroids = model.tensor(name + kCentroids);
    require(coded_.centroids.list<float>().size() == kLevels * cols_);
  }
  if (!model.tensors.contains(name + kScales)) return;
  coded_.scale_codes = model.tensor(name + kScaleCodes);
  coded_.scales = model.tensor(name + kScales);
  require(coded_.scale_codes.list<uint8_t>().size() == rows_ &&
          coded_.scales.list<float>().size() == kLevels);
  scale_codes_ = coded_.scale_codes.list<uint8_t>().data();
  scales_ = coded_.scales.list<float>().data();
}

void WeightTable::copy_unscaled_row(size_t id, float* out, float factor) const {
  if (is_coded_) return decode(coded_, reinterpret_cast<const uint8_t*>(bytes_of(id)), factor, out);
  std::memcpy(out, bytes_of(id), row_bytes_);
}

void WeightTable::add_rows(std::span<const uint32_t> ids, const float* weights, float* sum) const {
  thread_local std::vector<float> copies;
  if (!readable_in_place_ && copies.size() < kRowsAtOnce * cols_)
    copies.resize(kRowsAtOnce * cols_);
  const VectorOps<float>& ops = vector_ops<float>();
  std::array<const float*, kRowsAtOnce> rows{};
  size_t requested = 0;
  for (size_t first = 0; first < ids.size(); first += kRowsAtOnce) {
    for (; requested < std::min(ids.size(), first + 2 * kRowsAtOnce); ++requested) {
      const char* row = bytes_of(ids[requested]);
      for (size_t at = 0; at < row_bytes_; at += kCacheLine) __builtin_prefetch(row + at);
      __builtin_prefetch(row + row_bytes_ - 1);  // a mapped row may start anywhere in a line
    }
    const std::array<size_t, 2> group{0, std::min(kRowsAtOnce, ids.size() - first)};
    for (size_t i = 0; i < group[1]; ++i) {
      if (readable_in_place_) {
        rows[i] = reinterpret_cast<const float*>(bytes_of(ids[first + i]));
      } else {
        rows[i] = &copies[i * cols_];
        copy_row(ids[first + i], &copies[i * cols_]);
      }
    }
    ops.sum_groups({sum, 1, cols_}, group, rows.data(),
                   weights == nullptr ? kOnes.data() : weights + first);
  }
}

Tensor WeightTable::dense() const {
  if (readable_in_place_) return floats_;
  Matrix<float> matrix(rows_, cols_);
  for (size_t id = 0; id < rows_; ++id) copy_row(id, matrix[id]);
  return Tensor::of(std::move(matrix));
}

Matrix<float> WeightTable::gather(std::span<const uint32_t> ids) const {
  Matrix<float> matrix(ids.size(), cols_);
  for (size_t i = 0; i < ids.size(); ++i) copy_row(ids[i], matrix[i]);
  return matrix;
}

WeightTable WeightTable::decoded_if_small() const {
  const size_t bytes = rows_ * Matrix<float>::stride_for(cols_) * sizeof(float);
  if (!is_coded_ || bytes > kMostDecodedBytes) return *this;
  WeightTable decoded;
  decoded.open_dense(dense());
  return decoded;
}

bool has_table(const Model& model, const std::string& name) {
  return model.tensors.contains(name) || model.tensors.contains(name + kCodes);
}

void erase_table(Model& model, const std::string& name) {
  for (const char* part : {"", kCodes, kLayout, kCentroids, kScaleCodes, kScales}) {
    model.tensors.erase(name + part);
  }
}

Model with_float_tables(Model model) {
  std::vector<std::string> names;
  for (const auto& [name, tensor] : model.tensors) {
    if (name.ends_with(kCodes)) names.push_back(name.substr(0, name.size() - std::strlen(kCodes)));
  }
  for (const std::string& name : names) {
    Tensor floats = WeightTable(model, name).dense();
    erase_table(model, name);
    model.tensors[name] = std::move(floats);
  }
  return model;
}

}  // namespace wordkiln
