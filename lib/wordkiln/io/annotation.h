#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace wordkiln {

// Something that each copied record gains.
struct Annotation {
  // In a table, `label_scores` takes a column for each label and one for its score.
  enum class Form { number, text, label_scores };

  std::string key;
  Form form = Form::number;
  size_t labels = 0;
};

struct AddedColumn {
  std::string name;
  bool is_text = false;
};
std::vector<AddedColumn> columns_of(std::span<const Annotation> annotations);

// A record's value in one of those columns, if it has one.
using AddedCell = std::variant<std::monostate, float, std::string_view>;

}  // namespace wordkiln
