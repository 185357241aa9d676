#include "wordkiln/formats/vector_file.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/formats/wk_file.h"
#include "wordkiln/io/limits.h"
#include "wordkiln/io/line_reader.h"

namespace wordkiln {
namespace {

constexpr size_t kMostDimensions = 100'000;
constexpr size_t kLongestLine = kLongestToken + 32 * kMostDimensions;

using Fields = std::vector<std::string_view>;

bool is_number(std::string_view field) { return parse_number<double>(field).has_value(); }
bool is_control(char byte) {
  return static_cast<unsigned char>(byte) < ' ' && !is_ascii_space(byte);
}

// The lines of a file that hold something, split at spaces and tabs.
class Lines {
 public:
  explicit Lines(std::string_view bytes) : rest_(bytes) {
    if (rest_.starts_with(kBom)) rest_.remove_prefix(kBom.size());
    // A word may hold a CR, so CR ends lines only in a file that has no LF.
    const std::string_view start = rest_.substr(0, kLongestLine);
    if (start.find('\n') == std::string_view::npos) ending_ = '\r';
  }

  bool next() {
    fields_.clear();
    while (fields_.empty() && !rest_.empty()) {
      line_ = rest_.substr(0, std::min(rest_.substr(0, kLongestLine).find(ending_), kLongestLine));
      rest_.remove_prefix(std::min(rest_.size(), line_.size() + 1));
      ++number_;
      split(line_.ends_with('\r') ? line_.substr(0, line_.size() - 1) : line_);
    }
    return !fields_.empty();
  }

  const Fields& fields() const { return fields_; }
  std::string_view line() const { return line_; }
  bool too_long() const { return line_.size() == kLongestLine; }
  size_t number() const { return number_; }
  std::string_view rest() const { return rest_; }

  // How many of the fields that follow the first are numbers, counting from the last.
  size_t trailing_numbers() const {
    return std::find_if_not(fields_.rbegin(), fields_.rend() - 1, is_number) - fields_.rbegin();
  }

  // Whether the line is a word and then numbers.
  bool is_plain_record() const {
    return fields_.size() > 1 && trailing_numbers() == fields_.size() - 1;
  }

  // Whether the line is `dim` numbers after a word that is empty, or all spaces and tabs.
  bool has_blank_word(size_t dim) const {
    return fields_.size() == dim && fields_[0].begin() != line_.begin() && is_number(fields_[0]);
  }

 private:
  void split(std::string_view line) {
    const auto is_gap = [](char byte) { return byte == ' ' || byte == '\t'; };
    for (const char* at = line.begin(); at != line.end();) {
      const char* start = std::find_if_not(at, line.end(), is_gap);
      at = std::find_if(start, line.end(), is_gap);
      if (at != start) fields_.emplace_back(start, at);
    }
  }

  std::string_view rest_;
  std::string_view line_;
  Fields fields_;
  size_t number_ = 0;
  char ending_ = '\n';
};

struct Header {
  uint64_t words;
  uint64_t dim;
};

std::optional<Header> header_in(const Fields& fields) {
  if (fields.size() != 2) return std::nullopt;
  const auto words = parse_number<uint64_t>(fields[0]);
  const auto dim = parse_number<uint64_t>(fields[1]);
  if (!words || !dim) return std::nullopt;
  return Header{*words, *dim};
}

// Nothing marks a file as binary. A faulty first record counts as text if it looks like text, so
// that it is reported and not read as floats.
bool records_are_text(Lines lines, size_t dim) {
  const std::string_view start = lines.rest().substr(0, 4096);
  if (!lines.next() || lines.trailing_numbers() >= dim) return true;
  if (lines.has_blank_word(dim) && lines.trailing_numbers() + 1 == dim) return true;
  const std::string_view values(lines.fields()[0].end(), lines.line().end());
  return values.size() > 3 && std::none_of(start.begin(), start.end(), is_control) &&
         std::all_of(values.begin(), values.end(), [](char byte) { return (byte & 0x80) == 0; });
}

// Gathers records into a model.
class Collector {
 public:
  Collector(size_t dim, size_t expected_words) : dim_(dim) {
    values_.reserve(expected_words * dim);
  }

  void add(std::string_view word, std::span<const float> vector) {
    const size_t known = words_.size();
    if (words_.add(word, 0) == known) values_.insert(values_.end(), vector.begin(), vector.end());
  }

  Model finish(const char* format) && {
    Model model;
    model.options.dim = dim_;
    model.metadata[kSourceFormatKey] = format;
    const auto values = std::make_shared<const std::vector<float>>(std::move(values_));
    model.tensors[kInputTable] = Tensor::of<float>({values->data(), words_.size(), dim_}, values);
    model.words = std::move(words_);
    return model;
  }

 private:
  size_t dim_;
  Vocabulary words_;
  std::vector<float> values_;
};

// Fills `vector` from the line's last fields and returns the word, which may hold spaces.
std::string_view parse_text_record(const Lines& lines, std::span<float> vector,
                                   const std::string& name) {
  const Fields& fields = lines.fields();
  const auto fail = [&](std::string_view problem) {
    return Error("{}:{}: {}; the file is damaged", name, lines.number(), problem);
  };
  if (lines.too_long())
    throw fail(fmt::format("a line is past the limit of {} bytes", kLongestLine));
  const size_t dim = vector.size();
  if (fields.size() <= dim ? !lines.has_blank_word(dim)
                           : fields.size() > dim + 1 && lines.is_plain_record()) {
    throw fail(fmt::format("{} has {} numbers, but the vectors' dimension is {}", quote(fields[0]),
                           fields.size() - 1, dim));
  }
  const size_t first = fields.size() - dim;
  for (size_t i = 0; i < dim; ++i) {
    // By way of double, so that a number too small for a float becomes 0.
    vector[i] = static_cast<float>(parse_number<double>(fields[first + i]).value_or(NAN));
    if (!std::isfinite(vector[i])) {
      throw fail(fmt::format("{} is not a finite number", quote(fields[first + i])));
    }
  }
  if (first == 0) return {lines.line().begin(), fields[0].begin() - 1};
  return {fields[0].begin(), fields[first - 1].end()};
}

Error too_few_records(const std::string& name, size_t found, size_t promised) {
  return Error(
      "{0}: the header promises {1} words, but the file ends after {2}; if it was cut on purpose, "
      "correct the header with sed -i '1s/{1}/{2}/'",
      name, promised, found);
}

Model read_word2vec_text(Lines lines, Header header, const std::string& name) {
  Collector collector(header.dim, std::min(header.words, lines.rest().size() / 2 / header.dim));
  std::vector<float> vector(header.dim);
  for (size_t record = 0; record < header.words; ++record) {
    if (!lines.next()) throw too_few_records(name, record, header.words);
    collector.add(parse_text_record(lines, vector, name), vector);
  }
  return std::move(collector).finish("word2vec-text");
}

// `lines` stands on the first record.
Model read_glove(Lines lines, size_t dim, const std::string& name) {
  Collector collector(dim, lines.rest().size() / lines.line().size() * 9 / 8);
  std::vector<float> vector(dim);
  do {
    collector.add(parse_text_record(lines, vector, name), vector);
  } while (lines.next());
  return std::move(collector).finish("glove");
}

struct BinaryRecord {
  std::string_view word;
  const char* floats;
};

std::optional<BinaryRecord> take_binary_record(std::string_view& bytes, size_t dim) {
  bytes.remove_prefix(std::min(bytes.find_first_not_of('\n'), bytes.size()));
  const size_t space = bytes.substr(0, kLongestToken).find(' ');
  if (space == std::string_view::npos || bytes.size() - space <= dim * sizeof(float)) return {};
  const BinaryRecord record{bytes.substr(0, space), bytes.data() + space + 1};
  bytes.remove_prefix(space + 1 + dim * sizeof(float));
  return record;
}

// Whether `bytes` are exactly this many records, with words that look like words.
bool fits_binary(std::string_view bytes, Header shape) {
  for (size_t i = 0; i < shape.words; ++i) {
    const auto record = take_binary_record(bytes, shape.dim);
    if (!record || std::any_of(record->word.begin(), record->word.end(), is_control)) return false;
  }
  return bytes.empty() || bytes == "\n";
}

// With a wrong dimension a binary file still splits into records, but of garbage.
void check_binary_dimension(std::string_view bytes, Header header, const std::string& name) {
  constexpr size_t kSpareBytes = 256;  // more than a record's word takes, on average
  if (header.words < 2 || fits_binary(bytes, header)) return;
  const size_t most = bytes.size() / header.words / sizeof(float);
  for (size_t dim = most; dim > 0 && (most - dim) * sizeof(float) < kSpareBytes; --dim) {
    if (!fits_binary(bytes, {header.words, dim})) continue;
    throw Error("{}: the header gives dimension {}, but the vectors have {}; correct the header",
                name, header.dim, dim);
  }
}

Model read_word2vec_binary(std::string_view bytes, Header header, const std::string& name) {
  check_binary_dimension(bytes, header, name);
  Collector collector(header.dim,
                      std::min(header.words, bytes.size() / sizeof(float) / header.dim));
  std::vector<float> vector(header.dim);
  for (size_t i = 0; i < header.words; ++i) {
    const auto record = take_binary_record(bytes, header.dim);
    if (!record) throw too_few_records(name, i, header.words);
    std::memcpy(vector.data(), record->floats, header.dim * sizeof(float));
    if (!std::all_of(vector.begin(), vector.end(), [](float x) { return std::isfinite(x); })) {
      throw Error("{}: the vector of {} is not finite; the file is damaged", name,
                  quote(record->word));
    }
    collector.add(record->word, vector);
  }
  return std::move(collector).finish("word2vec");
}

// The dimension of a file without a header, at whose first line `lines` stands, or 0 if it is no
// such file. The first word may be as odd as any other.
size_t dimension_at(Lines lines) {
  const Lines first = lines;
  if (lines.next() && lines.is_plain_record()) {
    const size_t dim = lines.fields().size() - 1;
    if (first.has_blank_word(dim) || first.trailing_numbers() == dim) return dim;
  }
  return first.is_plain_record() ? first.fields().size() - 1 : 0;
}

}  // namespace

bool is_vector_file(std::string_view bytes) {
  Lines lines(bytes);
  return lines.next() && (lines.is_plain_record() || dimension_at(lines) > 1);
}

Model read_vector_file(std::string_view bytes, const std::string& name, FirstLine first) {
  Lines lines(bytes);
  if (!lines.next()) throw Error("{}: the file holds no vectors", name);
  const auto header = first == FirstLine::record ? std::nullopt : header_in(lines.fields());
  const size_t dim = header ? header->dim : dimension_at(lines);
  if (dim == 0 || dim > kMostDimensions) {
    throw Error("{}:{}: a dimension of {} is outside the limits of 1 to {}", name, lines.number(),
                dim, kMostDimensions);
  }
  if (!header) return read_glove(lines, dim, name);
  if (header->words == 0) throw Error("{}: the file holds no vectors", name);
  if (records_are_text(lines, dim)) return read_word2vec_text(lines, *header, name);
  return read_word2vec_binary(lines.rest(), *header, name);
}

}  // namespace wordkiln
