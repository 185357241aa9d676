#include "wordkiln/data/arrow_column.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <fmt/core.h>
#include "wordkiln/base/strings.h"

namespace wordkiln {
namespace {

constexpr std::string_view kNumbers = "cCsSiIlLfg";

// A timestamp or a date, which is read as its number.
bool is_time(std::string_view format) {
  return format.starts_with("ts") || format.starts_with("td");
}

bool is_scalar(const ArrowSchema& schema) {
  if (schema.dictionary != nullptr) return is_scalar(*schema.dictionary);
  const std::string_view format = schema.format;
  if (format.size() != 1) return format == "vu" || format == "vz" || is_time(format);
  return kNumbers.find(format) != std::string_view::npos ||
         std::strchr("uUzZbn", format[0]) != nullptr;
}

}  // namespace

bool ArrowColumn::can_read(const ArrowSchema& schema) {
  const std::string_view format = schema.format;
  return is_scalar(
      format == "+l" || format == "+L" || format.starts_with("+w:") ? *schema.children[0] : schema);
}

bool ArrowColumn::is_map(const ArrowSchema& schema) {
  const std::string_view format = schema.format;
  if (format == "+m") return is_map(*schema.children[0]);
  return format == "+s" && std::all_of(schema.children, schema.children + schema.n_children,
                                       [](const ArrowSchema* part) { return is_scalar(*part); });
}

void ArrowColumn::for_each_entry(
    int64_t row, const std::function<void(std::string_view, std::string_view)>& visit) const {
  if (is_null(row)) return;
  std::string key;
  std::string value;
  if (schema_.format[1] == 's') {
    for (int64_t i = 0; i < schema_.n_children; ++i) {
      const char* name = schema_.children[i]->name;
      visit(name != nullptr ? name : "", child(i).text(array_.offset + row, value));
    }
    return;
  }
  const ArrowColumn entries = items();
  for (auto [at, end] = extent(row); at < end; ++at) {
    const int64_t place = entries.array_.offset + at;
    visit(entries.child(0).text(place, key), entries.child(1).text(place, value));
  }
}

bool ArrowColumn::holds_numbers() const {
  return kNumbers.find((schema_.dictionary != nullptr ? *schema_.dictionary : schema_).format[0]) !=
         std::string_view::npos;
}

// A buffer need not be aligned.
template <class T>
T ArrowColumn::value(int64_t row) const {
  T result;
  std::memcpy(&result,
              static_cast<const char*>(array_.buffers[1]) + (array_.offset + row) * sizeof(T),
              sizeof(T));
  return result;
}

bool ArrowColumn::bit(int buffer, int64_t row) const {
  const int64_t at = array_.offset + row;
  return (static_cast<const uint8_t*>(array_.buffers[buffer])[at / 8] >> at % 8 & 1) != 0;
}

bool ArrowColumn::is_null(int64_t row) const {
  return schema_.format[0] == 'n' || (array_.buffers[0] != nullptr && !bit(0, row));
}

int64_t ArrowColumn::integer(int64_t row) const {
  switch (schema_.format[0]) {
    case 'c':
      return value<int8_t>(row);
    case 'C':
      return value<uint8_t>(row);
    case 's':
      return value<int16_t>(row);
    case 'S':
      return value<uint16_t>(row);
    case 'i':
      return value<int32_t>(row);
    case 'I':
      return value<uint32_t>(row);
    default:
      return value<int64_t>(row);
  }
}

std::pair<int64_t, int64_t> ArrowColumn::extent(int64_t row) const {
  const std::string_view format = schema_.format;
  if (is_null(row)) return {};
  if (format.starts_with("+w:")) {
    const int64_t size = parse_number<int64_t>(format.substr(3)).value_or(0);
    return {(array_.offset + row) * size, (array_.offset + row + 1) * size};
  }
  if (format == "+l" || format == "+m" || format == "u" || format == "z")
    return {value<int32_t>(row), value<int32_t>(row + 1)};
  return {value<int64_t>(row), value<int64_t>(row + 1)};
}

std::string_view ArrowColumn::viewed_text(int64_t row) const {
  constexpr size_t kLongestInline = 12;
  struct View {
    uint32_t size, prefix, buffer, offset;
  };
  const auto view = value<View>(row);
  if (view.size > kLongestInline)
    return {static_cast<const char*>(array_.buffers[2 + view.buffer]) + view.offset, view.size};
  return {static_cast<const char*>(array_.buffers[1]) + (array_.offset + row) * sizeof view +
              sizeof view.size,
          view.size};
}

std::string_view ArrowColumn::text(int64_t row, std::string& scratch) const {
  if (is_null(row)) return {};
  if (schema_.dictionary != nullptr)
    return ArrowColumn(*schema_.dictionary, *array_.dictionary).text(integer(row), scratch);
  const auto real = [](auto number) { return std::isnan(number) ? "" : fmt::format("{}", number); };
  switch (schema_.format[0]) {
    case 'v':
      return viewed_text(row);
    case 't':
      return scratch = std::to_string(
                 std::string_view(schema_.format) == "tdD" ? value<int32_t>(row) : integer(row));
    case 'b':
      return bit(1, row) ? "true" : "false";
    case 'f':
      return scratch = real(value<float>(row));
    case 'g':
      return scratch = real(value<double>(row));
    case 'L':
      return scratch = std::to_string(value<uint64_t>(row));
    default:
      break;
  }
  if (holds_numbers()) return scratch = std::to_string(integer(row));
  const auto [begin, end] = extent(row);
  return {static_cast<const char*>(array_.buffers[2]) + begin, static_cast<size_t>(end - begin)};
}

}  // namespace wordkiln
