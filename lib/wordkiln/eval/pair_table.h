#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Finds two texts and a rating in each row of a table, or in each JSON line.
namespace wordkiln {

struct TextRow {
  uint64_t line;
  std::vector<std::string> cells;
};

// `lines` are a file's, from its first. The keys of JSON lines become a header.
std::vector<TextRow> split_table(std::span<const std::string_view> lines);

struct PairColumns {
  size_t first;
  size_t second;
  size_t rating;
  size_t first_row;  // after any title and header
  bool is_evident;   // whether the table can hardly be anything else
};

// The two columns with the most words, and the numbers that are named as a rating or beside them.
std::optional<PairColumns> find_pair_columns(std::span<const TextRow> rows);

// It may have a decimal comma.
std::optional<double> parse_rating(std::string_view cell);

}  // namespace wordkiln
