#include "wordkiln/model.h"

#include <algorithm>

#include "model_state.h"
#include "wordkiln/base/json.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/base/supervise.h"
#include "wordkiln/compress/quantize.h"
#include "wordkiln/fasttext/file.h"
#include "wordkiln/formats/history.h"
#include "wordkiln/formats/safetensors.h"
#include "wordkiln/formats/summary.h"
#include "wordkiln/formats/vector_export.h"
#include "wordkiln/formats/wk_file.h"
#include "wordkiln/registry/load_model.h"
#include "wordkiln/registry/resolve.h"
#include "wordkiln/vectors/word_vectors.h"

namespace wordkiln {
namespace {

std::vector<Coding> codings_of(const QuantizeOptions& options) {
  if (options.method == QuantizeOptions::Method::int8) {
    if (options.piece_width > 0) throw UsageError("$piece_width goes with $method pq, not int8");
    return {{0}};
  }
  if (options.piece_width > 0) return {{options.piece_width, options.scales_rows}};
  if (options.method == QuantizeOptions::Method::pq) return {{2}, {4}, {8}, {16}};
  return {};
}

void warn_of_spaced_labels(const Vocabulary& labels, const Context& context) {
  for (size_t id = 0; id < labels.size(); ++id) {
    if (std::none_of(labels[id].begin(), labels[id].end(), is_ascii_space)) continue;
    return context.warn(
        message("fastText splits a label such as {} at its space, so no line can name it; to join "
                "its words, export the model with $space_as _",
                quote(labels[id])));
  }
}

auto measure_of(ModelFormat format) {
  return format == ModelFormat::wk ? wk_file_size : fasttext_file_size;
}

}  // namespace

ModelInfo describe(const TrainedModel& model) {
  const Model& content = content_of(model);
  ModelInfo info{summary_of(content), {}, content.history};
  for (const auto& [name, tensor] : content.tensors)
    info.tensors.push_back({name, name_of(tensor.type), tensor.shape, byte_size(tensor)});
  if (!holds_only_vectors(content)) info.config = config_of(content.options);
  return info;
}

std::string describe_as_json(const TrainedModel& model) {
  const ModelInfo info = describe(model);
  JsonWriter json;
  json.begin_object().field("file", model.path());
  for (const auto& entry : info.summary)
    std::visit([&](const auto& value) { json.field(entry.first, value); }, entry.second);
  json.key("tensors").begin_object();
  for (const TensorInfo& tensor : info.tensors) {
    json.key(tensor.name).begin_object().field("dtype", tensor.type).key("shape").begin_array();
    for (const size_t side : tensor.shape) json.value(side);
    json.end_array().field("bytes", tensor.bytes).end_object();
  }
  return json.end_object().key("history").raw(history_to_json(info.history)).end_object().text();
}

Weights::Weights(const TrainedModel& model, const std::string& name)
    : table_(std::make_shared<const WeightTable>(content_of(model), name)) {}

size_t Weights::rows() const { return table_->rows(); }
size_t Weights::cols() const { return table_->cols(); }

std::vector<float> Weights::row(size_t id) const {
  if (id >= rows()) throw UsageError("the table has no row number {}", id);
  std::vector<float> values(cols());
  table_->copy_row(id, values.data());
  return values;
}

TrainedModel with_metadata(const TrainedModel& model, const std::string& key, std::string value) {
  Model content = content_of(model);
  content.metadata[key] = std::move(value);
  return to_trained(std::move(content));
}

uint64_t file_size(const TrainedModel& model, ModelFormat format) {
  return model.state().blaming([&] { return measure_of(format)(content_of(model)); });
}

void save_as(const TrainedModel& model, const std::string& path, ModelFormat format,
             const Context& context) {
  if (format == ModelFormat::wk) return model.save(path);
  file_size(model, format);  // so that a refusal names the model
  supervise(context, [&](const Context& inner) {
    warn_of_spaced_labels(model.labels(), inner);
    write_fasttext(content_of(model), path);
  });
}

TrainedModel with_label_spaces_as(const TrainedModel& model, std::string_view text) {
  Model content = content_of(model);
  if (content.labels.empty())
    throw UsageError("in fastText's format only labels can be renamed; leave out $space_as");
  content.labels = {};
  for (size_t id = 0; id < model.labels().size(); ++id) {
    const std::string label = with_spaces_as(model.labels()[id], text);
    if (content.labels.add(label, model.labels().counts()[id]) != id)
      throw Error("two labels would both become {}; choose another $space_as", quote(label));
  }
  return to_trained(std::move(content));
}

void serialize(const TrainedModel& model, const std::function<void(std::string_view)>& write) {
  write_wk(content_of(model), write);
}

TrainedModel deserialize(std::string_view bytes) {
  return to_trained(load_model(MappedFile("the model's bytes", bytes)));
}

TrainedModel quantize(const TrainedModel& model, const QuantizeOptions& options,
                      const Context& context) {
  const TrainedModel::State& state = model.state();
  const auto retrain = state.kind().traits().retrain;
  if (options.retrain && retrain == nullptr)
    throw UsageError("$retrain is for a fastText classifier");
  return to_trained(supervised(context, [&](const Context& inner) {
    QuantizerSettings settings{codings_of(options), options.codes_output, options.keep,
                               options.max_size, measure_of(options.format)};
    if (options.retrain) {
      settings.retrain = [&, &run = *options.retrain](const Model& pruned) {
        return retrain(pruned, *from_files(run.input, run.reading), run, inner);
      };
    }
    return state.blaming([&] {
      if (options.format == ModelFormat::fasttext &&
          fasttext_header(state.model).kind != FastTextHeader::supervised) {
        throw Error("a .ftz file holds only a classifier; give OUT the ending .wk");
      }
      const Model whole = with_vectors_as_input(state.model);
      return quantize(whole, *state.kind().pruner(whole, inner), settings, inner);
    });
  }));
}

}  // namespace wordkiln
