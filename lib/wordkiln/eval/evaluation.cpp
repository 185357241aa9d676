#include "wordkiln/eval/evaluation.h"

#include "wordkiln/base/json.h"

namespace wordkiln {

namespace {

void write_cell(JsonWriter& json, const Cell& cell) {
  const auto write = [&]<class T>(const T& content) {
    if constexpr (std::is_same_v<T, Fraction>) {
      json.value(content.value);
    } else {
      json.value(content);
    }
  };
  std::visit(write, cell);
}

void write_metrics(JsonWriter& json, std::span<const Metric> metrics) {
  for (const auto& [name, value] : metrics) write_cell(json.key(name), value);
}

}  // namespace

std::string to_json(std::span<const Metric> metrics) {
  JsonWriter json;
  write_metrics(json.begin_object(), metrics);
  return json.end_object().text();
}

std::string to_json(const Evaluation& evaluation) {
  JsonWriter json;
  json.begin_object().field("file", evaluation.file).field("task", evaluation.task);
  write_metrics(json, evaluation.metrics);
  for (const Breakdown& breakdown : evaluation.breakdowns) {
    json.key(breakdown.name).begin_array();
    for (const std::vector<Cell>& row : breakdown.rows) {
      json.begin_object();
      for (size_t i = 0; i < row.size(); ++i) write_cell(json.key(breakdown.columns[i]), row[i]);
      json.end_object();
    }
    json.end_array();
  }
  return json.end_object().text();
}

}  // namespace wordkiln
