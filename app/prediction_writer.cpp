#include "app/prediction_writer.h"

#include <cmath>

#include "app/errors.h"
#include "app/number_text.h"
#include "wordkiln/output.h"

namespace wordkiln::app {
namespace {

std::string describe(std::span<const FeatureWeight> features) {
  std::string text;
  for (const auto& [feature, weight] : features) {
    text += fmt::format("{}{} ({:+.3g})", text.empty() ? "" : ", ", feature, weight);
  }
  return text;
}

// Seven digits are all that the model's floats hold, but a large score keeps its whole part.
std::string spell_score(double score) {
  constexpr double kLarge = 1e7;
  constexpr double kVast = 1e15;
  const bool is_large = std::abs(score) >= kLarge && std::abs(score) < kVast;
  return is_large ? fmt::format("{:.1f}", score) : fmt::format("{:.7g}", score);
}

void write_id(JsonWriter& json, const Record& record) {
  if (record.id_is_number) {
    json.key("id").raw(record.id);
  } else {
    json.field("id", record.id);
  }
}

void write_features(JsonWriter& json, std::span<const FeatureWeight> features) {
  json.key("features").begin_array();
  for (const auto& [feature, weight] : features) {
    json.begin_object().field("feature", feature).field("weight", weight).end_object();
  }
  json.end_array();
}

}  // namespace

std::string PredictionWriter::header() const {
  if (format != Format::csv) return "";
  std::string line = with_id ? "id," : "";
  line += of_scores ? "score" : "label,probability";
  for (size_t rank = 2; rank <= most_labels; ++rank) {
    line += fmt::format(",label_{0},probability_{0}", rank);
  }
  return line + (with_features ? ",features\n" : "\n");
}

void PredictionWriter::append(std::string& out, const Record& record,
                              std::span<const Prediction> predictions,
                              std::span<const FeatureWeight> features) const {
  if (format == Format::jsonl) {
    append_object(out, record, predictions, features);
  } else if (format == Format::fasttext) {
    append_fasttext(out, predictions);
  } else {
    append_row(out, record, predictions, features);
  }
  out += '\n';
}

void PredictionWriter::append_score(std::string& out, const Record& record, double score,
                                    std::span<const FeatureWeight> features) const {
  if (format == Format::jsonl) {
    JsonWriter json;
    json.begin_object();
    if (with_id) write_id(json, record);
    json.key("score").raw(std::isfinite(score) ? spell_score(score) : "null");
    if (with_features) write_features(json, features);
    (out += json.end_object().text()) += '\n';
    return;
  }
  if (with_id) append_cell(out, record.id);
  append_cell(out, spell_score(score));
  if (with_features) append_cell(out, describe(features));
  out.back() = '\n';
}

void PredictionWriter::append_cell(std::string& out, std::string_view text) const {
  if (format == Format::csv) {
    append_csv(out, replies ? printable(text) : text);
  } else {
    append_tsv(out, text);
  }
  out += format == Format::csv ? ',' : '\t';
}

void PredictionWriter::append_error(std::string& out, std::string_view problem) const {
  if (format == Format::jsonl) {
    out += JsonWriter().begin_object().field("error", problem).end_object().text();
  }
  out += '\n';
}

void PredictionWriter::append_row(std::string& out, const Record& record,
                                  std::span<const Prediction> predictions,
                                  std::span<const FeatureWeight> features) const {
  const bool csv = format == Format::csv;
  const char separator = csv ? ',' : '\t';
  const size_t start = out.size();
  if (with_id) append_cell(out, record.id);
  for (const auto [id, probability] : predictions) {
    append_cell(out, classes[id]);
    append_number(out, probability, kSixDigits);
    out += separator;
  }
  if (csv) out.append(2 * (most_labels - predictions.size()), separator);
  if (with_features && (csv || !predictions.empty())) append_cell(out, describe(features));
  if (out.size() > start) out.pop_back();
}

void PredictionWriter::append_object(std::string& out, const Record& record,
                                     std::span<const Prediction> predictions,
                                     std::span<const FeatureWeight> features) const {
  JsonWriter json;
  json.begin_object();
  if (with_id) write_id(json, record);
  json.key("labels").begin_array();
  for (const Prediction& prediction : predictions) json.value(classes[prediction.id]);
  json.end_array().key("scores").begin_array();
  for (const Prediction& prediction : predictions) json.value(prediction.probability);
  json.end_array();
  if (with_features) write_features(json, features);
  out += json.end_object().text();
}

void PredictionWriter::append_fasttext(std::string& out,
                                       std::span<const Prediction> predictions) const {
  for (const auto [id, probability] : predictions) {
    append_printable(out, label_prefix);
    append_printable(out, classes[id]);
    out += ' ';
    append_number(out, probability, kSixDigits);
    out += ' ';
  }
  if (!predictions.empty()) out.pop_back();
}

}  // namespace wordkiln::app
