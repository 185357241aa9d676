#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/data/vocabulary.h"

// What files of analogies and of word pairs have in common.
namespace wordkiln {

// What may stand between the cells of a line. A space stands for any run of white space.
inline constexpr std::array kCellSeparators{'\t', ';', ',', '|', ' '};

// The cells, trimmed and unquoted, without the empty ones that spreadsheets leave at either end.
std::vector<std::string> split_cells(std::string_view line, char separator);

// Whether a line is neither blank, nor an empty row, nor a comment.
bool has_content(std::string_view line);

// Whether one of the first few lines `opens` a kind of file, and most from there on fit that kind.
using LineTest = std::function<bool(std::string_view)>;
bool mostly_fits(std::span<const std::string_view> lines, const LineTest& opens,
                 const LineTest& fits);

// The same for words that are equal in upper case, such as "Straße" and "STRASSE".
std::string fold_case(std::string_view word);

// For each of `folded`, the first of the model's `count` first words that folds to it, or kAbsent.
std::vector<uint32_t> match_words(const Vocabulary& folded, const Vocabulary& words, size_t count);

// Like gensim we pass over a malformed line, but not in silence.
class SkippedLines {
 public:
  void add(uint64_t line) {
    if (count_++ == 0) first_ = line;
  }
  void report(const std::string& file, std::string_view expected, const Context& context) const;

 private:
  uint64_t count_ = 0;
  uint64_t first_ = 0;
};

}  // namespace wordkiln
