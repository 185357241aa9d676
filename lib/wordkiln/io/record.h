#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wordkiln {

struct SparseFeature {
  uint32_t id;
  float value;
};

// One line of text, CSV row, JSON object or sparse example. Readers reuse its buffers.
struct Record {
  std::string text;                     // the text fields, joined by spaces
  std::vector<std::string> tokens;      // a JSON list, whose items no tokenizer splits
  std::vector<SparseFeature> features;  // sparse data, which has no text
  std::vector<std::string> labels;
  std::string id;
  bool id_is_number = false;  // a JSON number, which `id` spells
  float weight = 1;
  uint64_t line = 0;  // where it starts in its file, from 1
};

}  // namespace wordkiln
