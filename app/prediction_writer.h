#pragma once

#include <span>
#include <string>
#include <string_view>
#include "wordkiln/predict.h"

namespace wordkiln::app {

// Spells predictions in one of the output formats, one line for each record.
struct PredictionWriter {
  enum class Format { tsv, csv, jsonl, fasttext };
  static constexpr std::string_view kFormatNames[] = {"tsv", "csv", "jsonl", "fasttext"};

  const Vocabulary& classes;
  Format format = Format::tsv;
  size_t most_labels = 1;  // on one line; a CSV row always has this many
  bool with_id = false;
  bool with_features = false;
  std::string_view label_prefix;  // for fastText's format
  bool replies = false;           // each record gets exactly one line, even if it is bad
  bool of_scores = false;         // a regressor's, which go to `append_score`

  // Empty, except for CSV.
  std::string header() const;
  void append(std::string& out, const Record& record, std::span<const Prediction> predictions,
              std::span<const FeatureWeight> features) const;
  void append_score(std::string& out, const Record& record, double score,
                    std::span<const FeatureWeight> features) const;
  void append_error(std::string& out, std::string_view problem) const;

 private:
  // With the separator that follows it.
  void append_cell(std::string& out, std::string_view text) const;
  void append_row(std::string& out, const Record& record, std::span<const Prediction> predictions,
                  std::span<const FeatureWeight> features) const;
  void append_object(std::string& out, const Record& record,
                     std::span<const Prediction> predictions,
                     std::span<const FeatureWeight> features) const;
  void append_fasttext(std::string& out, std::span<const Prediction> predictions) const;
};

}  // namespace wordkiln::app
