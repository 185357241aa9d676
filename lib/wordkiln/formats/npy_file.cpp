#include "wordkiln/formats/npy_file.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/formats/wk_file.h"
#include "wordkiln/io/line_reader.h"
#include "wordkiln/text/tokenizer.h"

namespace wordkiln {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

// The text between `open` and `close` after a key of the header's Python dict.
std::string_view value_of(std::string_view header, std::string_view key, char open, char close) {
  const size_t at = header.find(key);
  const size_t begin = at == std::string_view::npos ? at : header.find(open, at + key.size());
  if (begin == std::string_view::npos) return {};
  header.remove_prefix(begin + 1);
  return trim(header.substr(0, header.find(close)));
}

struct NpyMatrix {
  size_t rows;
  size_t cols;
  bool holds_doubles;
  bool by_columns;
  const char* data;

  template <class T>
  float read(size_t index) const {
    T value;
    std::memcpy(&value, data + index * sizeof value, sizeof value);
    return static_cast<float>(value);
  }
  float at(size_t row, size_t col) const {
    const size_t index = by_columns ? col * rows + row : row * cols + col;
    return holds_doubles ? read<double>(index) : read<float>(index);
  }
};

NpyMatrix open_matrix(const MappedFile& file) {
  std::string_view bytes = file.bytes();
  const size_t start = kMagic.size() + 2;
  const size_t length_bytes = bytes.size() > start && bytes[kMagic.size()] == 1 ? 2 : 4;
  uint32_t length = 0;
  if (bytes.size() >= start + length_bytes) std::memcpy(&length, &bytes[start], length_bytes);
  if (bytes.size() < start + length_bytes + length) throw Error("{}: it is cut short", file.name());
  const std::string_view header = bytes.substr(start + length_bytes, length);
  bytes.remove_prefix(start + length_bytes + length);

  const std::string_view type = value_of(header, "'descr'", '\'', '\'');
  const std::string_view shape = value_of(header, "'shape'", '(', ')');
  const size_t comma = std::min(shape.find(','), shape.size());
  const size_t rows = parse_number<uint32_t>(trim(shape.substr(0, comma))).value_or(0);
  const size_t cols =
      parse_number<uint32_t>(trim(shape.substr(std::min(comma + 1, shape.size())))).value_or(0);
  if ((type != "<f4" && type != "<f8") || rows == 0 || cols == 0) {
    throw Error("{}: expected a matrix of float32 or float64, but found {} of shape ({})",
                file.name(), quote(type), printable(shape));
  }
  const bool holds_doubles = type == "<f8";
  if (bytes.size() / (holds_doubles ? sizeof(double) : sizeof(float)) < rows * cols)
    throw Error("{}: it is cut short", file.name());
  return {rows, cols, holds_doubles, value_of(header, "'fortran_order'", ':', ',') == "True",
          bytes.data()};
}

std::vector<std::string> read_names(const std::string& path, const MappedFile& matrix) {
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) {
    throw Error("{}: a NumPy array has no words; list them in {}, one a line, as export does",
                matrix.name(), printable(path));
  }
  Progress silent;
  LineReader list(path, {}, silent);
  std::vector<std::string> names;
  for (std::string_view line; list.next(line);) names.emplace_back(line);
  return names;
}

}  // namespace

std::string npy_header(size_t rows, size_t cols) {
  constexpr size_t kPrefixBytes = kMagic.size() + 2 + sizeof(uint16_t);
  const std::string fields =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", rows, cols);
  const size_t length = round_up(kPrefixBytes + fields.size() + 1, 64) - kPrefixBytes;
  return fmt::format("{}\x01{}{}{}{:<{}}\n", kMagic, '\0', char(length), char(length >> 8), fields,
                     length - 1);
}

std::string npy_list_path(std::string_view path, std::string_view entries) {
  constexpr std::string_view kEnding = ".npy";
  if (path.ends_with(kEnding)) path.remove_suffix(kEnding.size());
  return fmt::format("{}_{}.txt", path, entries);
}

// TensorBoard's projector skips blank lines, which would shift every later name.
void append_listed(std::string& out, std::string_view name, Escape escape) {
  std::string line;
  escape(line, name);
  const bool is_blank = Tokenizer(TokenizerKind::whitespace).split(line).empty();
  out += is_blank ? fmt::format("\"{}\"\n", line) : line + '\n';
}

bool is_npy_file(std::string_view bytes) { return bytes.starts_with(kMagic); }

Model read_npy(const MappedFile& file, const std::string& path) {
  const NpyMatrix matrix = open_matrix(file);
  const std::vector<std::string> names = read_names(npy_list_path(path), file);
  if (names.size() != matrix.rows) {
    throw Error("{}: it has {} rows, but {} lists {} words", file.name(), matrix.rows,
                printable(npy_list_path(path)), names.size());
  }
  Model model{.options = {.dim = matrix.cols}, .metadata = {{kSourceFormatKey, "npy"}}};
  const auto rows = std::make_shared<Matrix<float>>(matrix.rows, matrix.cols);
  for (size_t row = 0; row < matrix.rows; ++row) {
    const size_t id = model.words.size();
    if (model.words.add(names[row], 0) != id) continue;  // of two equal words the first counts
    for (size_t col = 0; col < matrix.cols; ++col) {
      if (std::isfinite((*rows)[id][col] = matrix.at(row, col))) continue;
      throw Error("{}: the vector of {} is not finite", file.name(), quote(names[row]));
    }
  }
  model.tensors[kInputTable] = Tensor::of<float>(rows->view().slice(0, model.words.size()), rows);
  return model;
}

}  // namespace wordkiln
