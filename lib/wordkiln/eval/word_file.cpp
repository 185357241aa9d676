#include "wordkiln/eval/word_file.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>

#include "wordkiln/base/strings.h"
#include "wordkiln/base/utf8.h"
#include "wordkiln/text/tokenizer.h"

namespace wordkiln {
namespace {

std::string_view unquoted(std::string_view cell) {
  const bool quoted = cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"');
  return quoted ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

std::string_view take_cell(std::string_view& line, char separator) {
  const size_t closing_quote = line.starts_with('"') ? line.find('"', 1) : 0;
  const size_t from = closing_quote == std::string_view::npos ? 0 : closing_quote;
  const std::string_view cell = line.substr(0, line.find(separator, from));
  line.remove_prefix(std::min(line.size(), cell.size() + 1));
  return trim(cell);
}

void append_folded(std::string& out, utf8proc_int32_t code) {
  std::array<utf8proc_int32_t, 4> folded{};
  const auto count = utf8proc_decompose_char(utf8proc_toupper(code), folded.data(), folded.size(),
                                             UTF8PROC_CASEFOLD, nullptr);
  for (utf8proc_ssize_t i = 0; i < count; ++i) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    out.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(folded.at(i), bytes.data()));
  }
}

}  // namespace

std::vector<std::string> split_cells(std::string_view line, char separator) {
  constexpr size_t kLongestLine = 4096;  // far more than a few words take
  std::vector<std::string> cells;
  if (line.size() > kLongestLine) return cells;
  const auto add = [&](std::string_view cell) {
    if (!unquoted(cell).empty() || !cells.empty()) cells.emplace_back(unquoted(cell));
  };
  if (separator == ' ') {
    Tokenizer tokenizer(TokenizerKind::whitespace);
    for (const std::string_view word : tokenizer.split(line)) add(word);
  } else {
    while (!line.empty()) add(take_cell(line, separator));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

bool has_content(std::string_view line) {
  return !line.starts_with('#') && line.find_first_not_of(" \t,;|\"") != std::string_view::npos;
}

bool mostly_fits(std::span<const std::string_view> lines, const LineTest& opens,
                 const LineTest& fits) {
  constexpr size_t kMostTitles = 4;
  const auto head = lines.first(std::min(lines.size(), kMostTitles + 1));
  const auto first = std::find_if(head.begin(), head.end(), opens);
  if (first == head.end()) return false;
  const auto body = lines.subspan(first - head.begin());
  return 2 * static_cast<size_t>(std::count_if(body.begin(), body.end(), fits)) > body.size();
}

std::string fold_case(std::string_view word) {
  std::string folded;
  while (!word.empty()) {
    const auto [code, length] = first_code_point(word);
    if (length > 1) {
      append_folded(folded, code);
    } else {
      folded += ascii_lower(word.front());
    }
    word.remove_prefix(length);
  }
  return folded;
}

std::vector<uint32_t> match_words(const Vocabulary& folded, const Vocabulary& words, size_t count) {
  std::vector<uint32_t> matches(folded.size(), Vocabulary::kAbsent);
  for (uint32_t id = 0; id < std::min(count, words.size()); ++id) {
    const uint32_t match = folded.find(fold_case(words[id]));
    if (match != Vocabulary::kAbsent) matches[match] = std::min(matches[match], id);
  }
  return matches;
}

void SkippedLines::report(const std::string& file, std::string_view expected,
                          const Context& context) const {
  if (count_ == 0) return;
  context.warn(fmt::format("{}:{}: skipped a line that is not {}{}", file, first_, expected,
                           count_ > 1 ? fmt::format(", and {} more", count_ - 1) : ""));
}

}  // namespace wordkiln
