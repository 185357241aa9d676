// A whole model: what it holds, its file formats, and making it smaller.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/data/vocabulary.h"
#include "wordkiln/model/history.h"
#include "wordkiln/options/options.h"
#include "wordkiln/wordkiln.h"

namespace wordkiln {

class WeightTable;

struct TensorInfo {
  std::string name;
  std::string_view type;  // as safetensors spells it: "F32"
  std::vector<size_t> shape;
  size_t bytes;
};

struct ModelInfo {
  // Its kind, its sizes, its progress and its metadata.
  std::vector<std::pair<std::string, std::variant<std::string, uint64_t, double>>> summary;
  std::vector<TensorInfo> tensors;
  std::vector<EpochRecord> history;
  std::optional<std::string> config;  // that trains it again; a file of vectors has none
};
WORDKILN_EXPORT ModelInfo describe(const TrainedModel& model);
// The object that `info --json` prints.
WORDKILN_EXPORT std::string describe_as_json(const TrainedModel& model);

// A table of weights, "input" or "output", however it is stored. It keeps its data alive.
class WORDKILN_EXPORT Weights {
 public:
  Weights(const TrainedModel& model, const std::string& name);

  size_t rows() const;
  size_t cols() const;
  std::vector<float> row(size_t id) const;

 private:
  std::shared_ptr<const WeightTable> table_;
};

// The same model with one more named value, which its file keeps and `describe` shows.
WORDKILN_EXPORT TrainedModel with_metadata(const TrainedModel& model, const std::string& key,
                                           std::string value);

enum class ModelFormat { wk, fasttext };

// These throw if the format cannot hold the model exactly.
WORDKILN_EXPORT uint64_t file_size(const TrainedModel& model, ModelFormat format);
WORDKILN_EXPORT void save_as(const TrainedModel& model, const std::string& path, ModelFormat format,
                             const Context& context = {});

// The same model with `text` for each ASCII space in a label, so that fastText can name it.
WORDKILN_EXPORT TrainedModel with_label_spaces_as(const TrainedModel& model, std::string_view text);

// The bytes of its .wk file, piece by piece, and a model from a copy of such bytes.
WORDKILN_EXPORT void serialize(const TrainedModel& model,
                               const std::function<void(std::string_view)>& write);
WORDKILN_EXPORT TrainedModel deserialize(std::string_view bytes);

struct QuantizeOptions {
  // A byte for each weight, or for each piece of a row. `automatic` is int8 unless `piece_width` or
  // `max_size` calls for pq.
  enum class Method { automatic, int8, pq };

  Method method = Method::automatic;
  size_t piece_width = 0;   // 0: 2, unless `max_size` calls for more
  bool scales_rows = true;  // whether pq codes each row's length apart; it needs a `piece_width`
  std::optional<bool> codes_output;  // unset: only if the output table is large
  std::optional<size_t> keep;        // at most this many words and features stay
  std::optional<uint64_t> max_size;  // of the file, in `format`
  ModelFormat format = ModelFormat::wk;
  // If set, a fastText classifier that has lost rows trains on this input again, with these epochs
  // and lr, before it is coded.
  std::optional<Options> retrain;
};

// A smaller model that is used as the original is. If `max_size` cannot be met, the error gives the
// smallest size.
WORDKILN_EXPORT TrainedModel quantize(const TrainedModel& model,
                                      const QuantizeOptions& options = {},
                                      const Context& context = {});

}  // namespace wordkiln
