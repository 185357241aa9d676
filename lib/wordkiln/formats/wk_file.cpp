#include "wordkiln/formats/wk_file.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/formats/history.h"
#include "wordkiln/formats/safetensors.h"
#include "wordkiln/io/output_file.h"
#include "wordkiln/options/config.h"

namespace wordkiln {
namespace {

constexpr std::string_view kFormatName = "wordkiln";
// Models from before this key fold case as TokenizerKind::words_v1 does.
constexpr const char* kFoldingKey = "case_folding";
constexpr std::string_view kModelKeyPrefix = "fact.";
// What stands in for the checksum's own digits while it is computed.
constexpr std::string_view kZeroChecksum = "0000000000000000";

class Checksum {
 public:
  Checksum() { XXH3_64bits_reset(&state_); }
  void add(std::string_view bytes) { XXH3_64bits_update(&state_, bytes.data(), bytes.size()); }
  std::string digits() const { return fmt::format("{:016x}", XXH3_64bits_digest(&state_)); }

 private:
  XXH3_state_t state_{};
};

// "checksum" sorts before every other key, so the first match for its digits is the right one.
bool checksum_holds(std::string_view file, const std::string& digits) {
  const size_t at = file.find(digits);
  if (digits.size() != kZeroChecksum.size() || at == std::string_view::npos) return false;
  Checksum checksum;
  checksum.add(file.substr(0, at));
  checksum.add(kZeroChecksum);
  checksum.add(file.substr(at + digits.size()));
  return checksum.digits() == digits;
}

// Whether a number's size is `limit` or more, going by its bits. Infinities and NaNs are the
// largest.
template <class Bits>
bool reaches(const Tensor& tensor, Bits limit) {
  constexpr size_t kLanes = 32 / sizeof(Bits);  // a fixed count lets the compiler use SIMD
  constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  const bool is_padded = tensor.shape.size() == 2 && tensor.stride != tensor.shape[1];
  const size_t rows = is_padded ? tensor.shape[0] : 1;
  const size_t cols = is_padded ? tensor.shape[1] : byte_size(tensor) / sizeof(Bits);
  Bits carries[kLanes] = {};
  for (size_t row = 0; row < rows; ++row) {
    const Bits* bits = static_cast<const Bits*>(tensor.data) + row * tensor.stride;
    const auto add = [&](size_t lane, size_t col) {
      Bits value = 0;
      std::memcpy(&value, bits + col, sizeof value);
      carries[lane] |= (value & ~kSign) + (kSign - limit);
    };
    size_t col = 0;
    for (; col + kLanes <= cols; col += kLanes) {
#pragma GCC unroll 16
      for (size_t lane = 0; lane < kLanes; ++lane) add(lane, col + lane);
    }
    for (; col < cols; ++col) add(0, col);
  }
  return std::any_of(carries, carries + kLanes, [](Bits carry) { return (carry & kSign) != 0; });
}

// No training gives weights this large, and their products would not be finite.
bool is_sound(const Tensor& tensor) {
  constexpr auto kLimit = std::bit_cast<uint32_t>(0x1p32F);
  switch (tensor.type) {
    case ElementType::bf16:
      return !reaches<uint16_t>(tensor, kLimit >> 16);
    case ElementType::f32:
      return !reaches(tensor, kLimit);
    case ElementType::f64:
      return !reaches(tensor, std::bit_cast<uint64_t>(HUGE_VAL));
    default:
      return true;
  }
}

void put_vocabulary(const Vocabulary& vocabulary, const std::string& name, Tensors& tensors) {
  if (vocabulary.empty()) return;
  std::vector<uint8_t> bytes;
  std::vector<uint64_t> offsets{0};
  for (size_t id = 0; id < vocabulary.size(); ++id) {
    bytes.insert(bytes.end(), vocabulary[id].begin(), vocabulary[id].end());
    offsets.push_back(bytes.size());
  }
  const auto counts = vocabulary.counts();
  tensors[name + ".bytes"] = Tensor::of(std::move(bytes));
  tensors[name + ".offsets"] = Tensor::of(std::move(offsets));
  tensors[name + ".counts"] = Tensor::of(std::vector(counts.begin(), counts.end()));
}

template <class T>
std::span<const T> take_list(Tensors& tensors, const std::string& name) {
  const auto node = tensors.extract(name);
  if (node.empty()) throw Error("it has no tensor {}", quote(name));
  return node.mapped().list<T>();
}

Vocabulary take_vocabulary(Tensors& tensors, const std::string& name, const MappedFile& file) {
  if (!tensors.contains(name + ".bytes")) return {};
  const auto bytes = take_list<uint8_t>(tensors, name + ".bytes");
  const auto offsets = take_list<uint64_t>(tensors, name + ".offsets");
  const auto counts = take_list<uint64_t>(tensors, name + ".counts");
  if (offsets.size() != counts.size() + 1 || offsets.back() != bytes.size() ||
      !std::is_sorted(offsets.begin(), offsets.end())) {
    throw Error("the offsets of its {} do not match their bytes", name);
  }
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return Vocabulary({.bytes = text, .starts = offsets, .counts = counts, .owner = file.owner()});
}

Tensors tensors_of(const Model& model) {
  Tensors tensors = model.tensors;
  put_vocabulary(model.words, "words", tensors);
  put_vocabulary(model.labels, "labels", tensors);
  put_vocabulary(model.documents, "document_ids", tensors);
  return tensors;
}

Metadata metadata_of(const Model& model) {
  Metadata metadata{{"checksum", std::string(kZeroChecksum)},
                    {"format", std::string(kFormatName)},
                    {"format_version", std::to_string(kWkVersion)},
                    {"history", history_to_json(model.history)},
                    {"options", to_stored_yaml(model.options)},
                    {"progress", fmt::format("{}", model.progress)}};
  if (model.options.tokenizer == TokenizerKind::words) metadata[kFoldingKey] = "2";
  for (const auto& [name, value] : model.metadata)
    metadata[std::string(kModelKeyPrefix) + name] = value;
  return metadata;
}

// Everything but the options, whose errors name the file themselves.
Model read_contents(const MappedFile& file, Metadata& metadata) {
  Model model;
  model.tensors = read_safetensors(file.bytes(), file.owner());
  if (!checksum_holds(file.bytes(), metadata["checksum"])) {
    throw Error("its checksum does not match");
  }
  for (const auto& [name, tensor] : model.tensors) {
    if (!is_sound(tensor))
      throw Error("its {} table has weights that are not finite, or huge", quote(name));
  }
  model.words = take_vocabulary(model.tensors, "words", file);
  model.labels = take_vocabulary(model.tensors, "labels", file);
  model.documents = take_vocabulary(model.tensors, "document_ids", file);
  model.history = history_from_json(metadata["history"]);
  model.progress = parse_number<double>(metadata["progress"]).value_or(-1);
  if (model.progress < 0 || model.progress > 1) throw Error("its progress is not from 0 to 1");
  for (const auto& [key, value] : metadata) {
    if (key.starts_with(kModelKeyPrefix))
      model.metadata[key.substr(kModelKeyPrefix.size())] = value;
  }
  return model;
}

template <class Read>
auto blaming(const MappedFile& file, Read read) {
  try {
    return read();
  } catch (const Error& cause) {
    throw Error("{}: the model is damaged: {}; copy or train it again", file.name(),
                cause.marked());
  }
}

Metadata read_metadata(const MappedFile& file) {
  Metadata metadata = blaming(file, [&] { return read_safetensors_metadata(file.bytes()); });
  if (metadata["format"] != kFormatName && !metadata.contains("format_version")) {
    throw Error("{}: this safetensors file is not a wordkiln model, or is damaged", file.name());
  }
  // A later version may lay out or check its bytes in another way, so this comes first.
  const auto version = parse_number<uint64_t>(metadata["format_version"]);
  if (version > kWkVersion) {
    throw Error(
        "{}: the model has format version {}, newer than this program's {}; upgrade wordkiln",
        file.name(), *version, kWkVersion);
  }
  return metadata;
}

}  // namespace

Model read_wk(const MappedFile& file) {
  Metadata metadata = read_metadata(file);
  Model model = blaming(file, [&] { return read_contents(file, metadata); });
  model.options = from_stored_yaml(metadata["options"], file.name());
  if (model.options.tokenizer == TokenizerKind::words && !metadata.contains(kFoldingKey))
    model.options.tokenizer = TokenizerKind::words_v1;
  return model;
}

uint64_t wk_file_size(const Model& model) {
  const Tensors tensors = tensors_of(model);
  uint64_t size = safetensors_header(metadata_of(model), tensors).size();
  for (const auto& [name, tensor] : tensors) size += byte_size(tensor);
  return size;
}

Model load_wk(const std::string& path) { return read_wk(MappedFile(path)); }

void save_model(const Model& model, const std::string& path) {
  for (const auto& [name, tensor] : model.tensors) {
    if (is_sound(tensor)) continue;
    throw Error(
        "{}: not written, because the {} table has weights that are not finite, or huge; lower $lr",
        printable(path), quote(name));
  }
  OutputFile file(path, compression_named_by(path));
  write_wk(model, [&](std::string_view piece) { file.write(piece); });
  file.commit();
}

void write_wk(const Model& model, const std::function<void(std::string_view)>& write) {
  const Tensors tensors = tensors_of(model);
  std::string header = safetensors_header(metadata_of(model), tensors);
  Checksum checksum;
  checksum.add(header);
  safetensors_data(tensors, [&](std::string_view piece) { checksum.add(piece); });
  header.replace(header.find(kZeroChecksum), kZeroChecksum.size(), checksum.digits());

  write(header);
  safetensors_data(tensors, write);
}

}  // namespace wordkiln
