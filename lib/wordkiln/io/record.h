#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wordkiln {

struct SparseFeature {
  uint32_t id;
  float value;
};

struct LabelShare {
  std::string label;
  float share;  // from 0 to 1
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
  uint64_t line = 0;       // where it starts in its file, from 1
  bool continued = false;  // it is a piece of a line that goes on in the next record
  // What is wrong with it. Only under `bad_records: reply` does a reader deliver such a record.
  // To show it, pass it through `spell_keys`.
  std::string error;
  std::string order;  // an event's `order_by` field; its `group_by` field is the id
  // Soft labels. If there are any, a source makes `labels` from them: those with half or more, or
  // else the largest of shares that sum to 1.
  std::vector<LabelShare> shares;
  // What a regressor learns. If it is not set, a source reads it from the record's one label.
  std::optional<double> score;

  // Empties it, and keeps its buffers.
  void clear() {
    text.clear();
    tokens.clear();
    features.clear();
    labels.clear();
    shares.clear();
    score.reset();
    id.clear();
    error.clear();
    order.clear();
    id_is_number = continued = false;
    weight = 1;
  }
};

// What the records are for.
enum class Reading {
  // Text to learn words from. `__label__x` is an ordinary word, blank lines are passed over, and
  // a very long line comes as several records (see `Record::continued`).
  corpus,
  // Training or scoring a classifier. Tables need a label field, though a record may have no
  // label. Blank lines are passed over.
  labelled,
  // Texts to answer one by one. A blank line of text is a record, labels are left out, and
  // standard input is plain text unless a field or a format is named.
  queries,
  // Training or scoring a regressor. As `labelled`, but a record without a score is malformed.
  scored,
};

constexpr bool has_targets(Reading reading) {
  return reading == Reading::labelled || reading == Reading::scored;
}

}  // namespace wordkiln
