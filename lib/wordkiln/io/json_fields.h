#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/io/fields.h"
#include "wordkiln/io/json_object.h"

namespace wordkiln {

// The paths of the parts of a JSON record.
struct JsonFields {
  std::vector<std::string> text;
  std::vector<std::string> label_columns;
  std::optional<std::string> label;
  std::optional<std::string> id;
  std::optional<std::string> weight;
  std::optional<std::string> order;
  bool reach_into_lists = false;
};

// The paths that some records have, to choose the fields from.
class JsonPaths {
 public:
  // The object must have been parsed with `gather`.
  void learn(const JsonObject& object);
  // As `choose_fields` does.
  JsonFields choose(const InputOptions& options, Reading reading, std::string_view place) const;

 private:
  struct Path {
    std::string name;
    std::string parent;
    bool is_gathered;
  };

  std::vector<std::string> names_with_maps(const InputOptions& options) const;

  std::vector<Path> paths_;  // in the order first seen
  std::set<std::string> known_;
  std::map<std::string, bool> holds_only_shares_;  // for each nested object
};

}  // namespace wordkiln
