#include "wordkiln/report/report.h"

#include <cmath>

#include "wordkiln/base/json.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/formats/history.h"
#include "wordkiln/formats/summary.h"
#include "wordkiln/kind/scoring.h"
#include "wordkiln/registry/kinds.h"
#include "wordkiln/registry/resolve.h"
#include "wordkiln/report/mistakes.h"
#include "wordkiln/report/page_template.h"
#include "wordkiln/report/score_errors.h"
#include "wordkiln/report/word_map.h"
#include "wordkiln/report/wrong_labels.h"

namespace wordkiln {
namespace {

// The page shows no more digits than this, and they would be most of its size.
double rounded(double number) { return std::round(number * 1e4) / 1e4; }

// A regressor's scores may all be tiny.
double rounded_measure(double number) {
  if (std::abs(number) >= 0.01) return rounded(number);
  return parse_number<double>(fmt::format("{:.3e}", number)).value_or(number);
}

struct CellWriter {
  JsonWriter& json;
  void operator()(double number) const { json.value(rounded_measure(number)); }
  void operator()(Fraction share) const { json.value(rounded(share.value)); }
  void operator()(uint64_t count) const { json.value(count); }
  void operator()(const std::string& text) const { json.value(text); }
};

// The name of the page's format for it.
std::string_view kind_of(const Cell& cell) {
  if (std::holds_alternative<Fraction>(cell)) return "fraction";
  if (std::holds_alternative<uint64_t>(cell)) return "count";
  return std::holds_alternative<double>(cell) ? "number" : "text";
}

void write_table(JsonWriter& json, const Breakdown& table) {
  json.begin_object().field("name", table.name).key("columns").begin_array();
  for (size_t i = 0; i < table.columns.size() && !table.rows.empty(); ++i) {
    json.begin_object().field("name", table.columns[i]);
    json.field("kind", kind_of(table.rows[0][i])).end_object();
  }
  json.end_array().key("rows").begin_array();
  for (const std::vector<Cell>& row : table.rows) {
    json.begin_array();
    for (const Cell& cell : row) std::visit(CellWriter{json}, cell);
    json.end_array();
  }
  json.end_array().end_object();
}

void write_evaluation(JsonWriter& json, const Evaluation& evaluation) {
  json.begin_object().field("file", evaluation.file).field("task", evaluation.task);
  json.key("metrics").begin_array();
  for (const auto& [name, value] : evaluation.metrics) {
    json.begin_object().field("name", name).field("kind", kind_of(value)).key("value");
    std::visit(CellWriter{json}, value);
    json.end_object();
  }
  json.end_array().key("tables").begin_array();
  for (const Breakdown& table : evaluation.breakdowns) write_table(json, table);
  json.end_array().end_object();
}

void write_summary(JsonWriter& json, const Model& model) {
  json.begin_object();
  for (const auto& entry : summary_of(model)) {
    std::visit([&](const auto& value) { json.field(entry.first, value); }, entry.second);
  }
  json.end_object();
}

Breakdown label_counts(const Vocabulary& labels) {
  Breakdown table{"training labels", {"label", "records"}};
  for (size_t id = 0; id < labels.size(); ++id) {
    table.rows.push_back({std::string(labels[id]), labels.counts()[id]});
  }
  return table;
}

void write_map(JsonWriter& json, const Model& model, const Context& context) {
  const WordVectors vectors(
      model, has_only_document_vectors(model) ? VectorTable::documents : VectorTable::chosen);
  json.begin_array();
  size_t id = 0;
  for (const MapPoint& point : map_words(vectors, context)) {
    json.begin_object().field("word", vectors.words()[id++]);
    json.field("x", rounded(point.x)).field("y", rounded(point.y)).key("near").begin_array();
    for (const auto [other, cosine] : point.neighbors) {
      json.begin_array().value(other).value(rounded(cosine)).end_array();
    }
    json.end_array().end_object();
  }
  json.end_array();
}

Evaluation study(const Model& model, TestInput& input, const EvalOptions& options,
                 const Context& context) {
  const Kind::Traits& traits = kind_of(model.options).traits();
  if (options.task.empty() || options.task == traits.task.name) {
    if (traits.reading == Reading::scored) return study_score_errors(model, input, context);
    if (!model.labels.empty()) return study_mistakes(model, input, options, context);
  }
  return load_test_file(input, traits.task, test_settings(kind_of(model.options), options), context)
      .evaluate(model, context);
}

// With no `<` in it, the data cannot end its script element or open a comment.
std::string fill_page(std::string_view json) {
  constexpr std::string_view kSlot = "{{data}}";
  const size_t slot = kPageTemplate.find(kSlot);
  std::string page(kPageTemplate.substr(0, slot));
  for (const char& byte : json) page += byte == '<' ? "\\u003c" : std::string_view(&byte, 1);
  return page += kPageTemplate.substr(slot + kSlot.size());
}

}  // namespace

std::string report_page(const Model& model, const std::string& title, std::span<const Source> files,
                        const EvalOptions& options, const Context& context) {
  JsonWriter json;
  json.begin_object().field("title", title);
  write_summary(json.key("summary"), model);
  if (!holds_only_vectors(model)) json.field("config", config_of(model.options));
  json.key("history").raw(history_to_json(model.history));
  json.key("evaluations").begin_array();
  for (const Source& file : files) {
    const bool may_audit = kind_of(model.options).traits().audit != nullptr &&
                           (options.task.empty() || options.task == "classification");
    const Source data = may_audit && !file->can_reread() ? cached(file) : file;
    TestInput input(data, context);
    Evaluation evaluation = study(model, input, options, context);
    if (auto suspects = may_audit ? audit_training_data(model, data, context) : std::nullopt)
      evaluation.breakdowns.push_back(std::move(*suspects));
    write_evaluation(json, evaluation);
  }
  json.end_array();
  if (kind_of(model.options).traits().reading == Reading::scored) {
    write_table(json.key("labels"), telling_words(model));
  } else if (model.labels.empty()) {
    write_map(json.key("map"), model, context);
  } else if (files.empty()) {
    write_table(json.key("labels"), label_counts(model.labels));
  }
  return fill_page(json.end_object().text());
}

}  // namespace wordkiln
