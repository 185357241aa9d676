#include "wordkiln/formats/history.h"

#include <simdjson.h>

#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/base/json.h"

namespace wordkiln {
namespace {

double number_or_nan(simdjson::dom::element value) { return value.is_null() ? NAN : double(value); }

EpochRecord epoch_from(simdjson::dom::element entry) {
  EpochRecord record{uint64_t(entry["epoch"]), number_or_nan(entry["loss"])};
  for (const simdjson::dom::element score : simdjson::dom::array(entry["validation"])) {
    record.validation.push_back({std::string(std::string_view(score["file"])),
                                 std::string(std::string_view(score["metric"])),
                                 number_or_nan(score["value"])});
  }
  return record;
}

}  // namespace

std::string history_to_json(std::span<const EpochRecord> history) {
  JsonWriter json;
  json.begin_array();
  for (const EpochRecord& record : history) {
    json.begin_object().field("epoch", record.epoch).field("loss", record.loss);
    json.key("validation").begin_array();
    for (const Score& score : record.validation) {
      json.begin_object().field("file", score.file).field("metric", score.metric);
      json.field("value", score.value).end_object();
    }
    json.end_array().end_object();
  }
  return json.end_array().text();
}

std::vector<EpochRecord> history_from_json(std::string_view json) {
  std::vector<EpochRecord> history;
  try {
    simdjson::dom::parser parser;
    const simdjson::dom::array entries = parser.parse(json.data(), json.size());
    for (const simdjson::dom::element entry : entries) history.push_back(epoch_from(entry));
  } catch (const simdjson::simdjson_error&) {
    throw Error("its history is not valid");
  }
  return history;
}

}  // namespace wordkiln
