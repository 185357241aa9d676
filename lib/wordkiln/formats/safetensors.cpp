#include "wordkiln/formats/safetensors.h"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/base/json.h"

namespace wordkiln {
namespace {

static_assert(std::endian::native == std::endian::little, "model files are mapped as they are");

constexpr size_t kLengthBytes = sizeof(uint64_t);
constexpr size_t kLongestHeader = 100'000'000;
constexpr std::string_view kMetadataKey = "__metadata__";

constexpr std::array<std::pair<ElementType, std::string_view>, 8> kTypeNames{{
    {ElementType::u8, "U8"},
    {ElementType::i8, "I8"},
    {ElementType::u16, "U16"},
    {ElementType::bf16, "BF16"},
    {ElementType::u32, "U32"},
    {ElementType::f32, "F32"},
    {ElementType::u64, "U64"},
    {ElementType::f64, "F64"},
}};

// Wider types come first, which keeps every tensor aligned with no gap between them.
std::vector<const Tensors::value_type*> in_file_order(const Tensors& tensors) {
  std::vector<const Tensors::value_type*> order;
  for (const auto& entry : tensors) order.push_back(&entry);
  std::stable_sort(order.begin(), order.end(), [](const auto* a, const auto* b) {
    return element_bytes(a->second.type) > element_bytes(b->second.type);
  });
  return order;
}

void check_header_length(uint64_t length) {
  if (length > kLongestHeader) {
    throw Error("its header has {} bytes, past the limit of {}", length, kLongestHeader);
  }
}

std::string_view header_of(std::string_view file) {
  if (file.size() < kLengthBytes) throw Error("it is cut short inside its header");
  uint64_t length = 0;
  std::memcpy(&length, file.data(), kLengthBytes);
  check_header_length(length);
  if (length > file.size() - kLengthBytes) throw Error("it is cut short inside its header");
  return file.substr(kLengthBytes, length);
}

// Calls visit(key, value) for each entry of the header.
template <class Visit>
void for_each_entry(std::string_view header, Visit visit) {
  try {
    simdjson::dom::parser parser;
    const simdjson::dom::object entries = parser.parse(header.data(), header.size());
    for (const auto entry : entries) visit(entry.key, entry.value);
  } catch (const simdjson::simdjson_error&) {
    throw Error("its header is not valid");
  }
}

std::vector<size_t> numbers_of(simdjson::dom::array array) {
  std::vector<size_t> numbers;
  for (const uint64_t number : array) numbers.push_back(number);
  return numbers;
}

struct Extent {
  size_t begin;
  size_t end;
  bool operator<(const Extent& other) const {
    return std::pair(begin, end) < std::pair(other.begin, other.end);
  }
};

std::pair<Tensor, Extent> describe_tensor(std::string_view name, simdjson::dom::element entry) {
  const std::string_view type_name = entry["dtype"];
  const auto* type = std::find_if(kTypeNames.begin(), kTypeNames.end(),
                                  [&](const auto& known) { return known.second == type_name; });
  if (type == kTypeNames.end()) {
    throw Error("tensor {} has the unknown type {}", quote(name), quote(type_name));
  }
  Tensor tensor;
  tensor.type = type->first;
  tensor.shape = numbers_of(entry["shape"]);
  tensor.stride = tensor.shape.size() == 2 ? tensor.shape[1] : 1;
  const std::vector<size_t> offsets = numbers_of(entry["data_offsets"]);

  size_t bytes = element_bytes(tensor.type);
  bool sound = offsets.size() == 2 && offsets[0] <= offsets[1];
  for (const size_t side : tensor.shape) sound &= !__builtin_mul_overflow(bytes, side, &bytes);
  if (!sound || bytes != offsets[1] - offsets[0]) {
    throw Error("the shape of tensor {} does not match its size", quote(name));
  }
  return {tensor, {offsets[0], offsets[1]}};
}

void check_coverage(std::vector<Extent> extents, size_t data_bytes) {
  std::sort(extents.begin(), extents.end());
  size_t end = 0;
  for (const Extent extent : extents) {
    if (extent.begin != end) throw Error("its tensors overlap or leave a gap");
    end = extent.end;
  }
  if (end > data_bytes) throw Error("it is cut short by {} bytes", end - data_bytes);
  if (end < data_bytes) throw Error("it has {} bytes too many", data_bytes - end);
}

// IEEE binary16. Its bits, moved into a float's places, are too small by the gap between the two
// exponent biases. Infinities and NaNs keep an exponent of all ones.
struct Half {
  uint16_t bits;
  explicit operator float() const {
    constexpr uint32_t kExponent = 0x7C00;
    const uint32_t moved = (bits & 0x8000U) << 16 | (bits & 0x7FFFU) << 13;
    if ((bits & kExponent) == kExponent) return std::bit_cast<float>(moved | 0x7F80'0000);
    return std::bit_cast<float>(moved) * 0x1p112F;
  }
};

template <class T>
std::vector<float> floats_from(const ForeignTensor& tensor) {
  size_t bytes = sizeof(T);
  bool sound = true;
  for (const size_t side : tensor.shape) sound &= !__builtin_mul_overflow(bytes, side, &bytes);
  if (!sound || bytes != tensor.bytes.size())
    throw Error("the shape of a tensor does not match its size");
  std::vector<float> floats(bytes / sizeof(T));
  for (size_t i = 0; i < floats.size(); ++i) {
    T element{};
    std::memcpy(&element, tensor.bytes.data() + i * sizeof(T), sizeof(T));
    floats[i] = static_cast<float>(element);
  }
  return floats;
}

}  // namespace

std::vector<float> ForeignTensor::to_floats() const {
  if (type == "F32") return floats_from<float>(*this);
  if (type == "F16") return floats_from<Half>(*this);
  if (type == "F64") return floats_from<double>(*this);
  if (type == "I8") return floats_from<int8_t>(*this);
  if (type == "I32") return floats_from<int32_t>(*this);
  if (type == "I64") return floats_from<int64_t>(*this);
  throw Error("it has a tensor of the type {}, which is not supported", quote(type));
}

std::map<std::string, ForeignTensor> read_foreign_safetensors(std::string_view file) {
  const std::string_view header = header_of(file);
  const std::string_view data = file.substr(kLengthBytes + header.size());
  std::map<std::string, ForeignTensor> tensors;
  for_each_entry(header, [&](std::string_view name, simdjson::dom::element entry) {
    if (name == kMetadataKey) return;
    const std::vector<size_t> ends = numbers_of(entry["data_offsets"]);
    if (ends.size() != 2 || ends[0] > ends[1]) throw Error("its header is not valid");
    if (ends[1] > data.size()) throw Error("it is cut short");
    tensors[std::string(name)] = {std::string(std::string_view(entry["dtype"])),
                                  numbers_of(entry["shape"]),
                                  data.substr(ends[0], ends[1] - ends[0])};
  });
  return tensors;
}

std::string_view name_of(ElementType type) { return kTypeNames.at(size_t(type)).second; }

size_t byte_size(const Tensor& tensor) {
  size_t bytes = element_bytes(tensor.type);
  for (const size_t side : tensor.shape) bytes *= side;
  return bytes;
}

bool is_safetensors(std::string_view start) {
  if (start.size() <= kLengthBytes) return false;
  // Either sign will do, so that a file with one damaged byte is still known for what it is.
  const bool has_small_length = start.substr(4, 5) == std::string_view("\0\0\0\0{", 5);
  return has_small_length || start.substr(kLengthBytes + 1, 16).find(kMetadataKey) == 1;
}

std::string safetensors_header(const Metadata& metadata, const Tensors& tensors) {
  JsonWriter json;
  json.begin_object().key(kMetadataKey).begin_object();
  for (const auto& [key, value] : metadata) json.field(key, value);
  json.end_object();
  size_t offset = 0;
  for (const auto* entry : in_file_order(tensors)) {
    const auto& [name, tensor] = *entry;
    json.key(name).begin_object().field("dtype", name_of(tensor.type)).key("shape").begin_array();
    for (const size_t side : tensor.shape) json.value(side);
    json.end_array().key("data_offsets").begin_array().value(offset);
    offset += byte_size(tensor);
    json.value(offset).end_array().end_object();
  }
  json.end_object();

  const uint64_t length = round_up(kLengthBytes + json.text().size(), kCacheLine) - kLengthBytes;
  check_header_length(length);
  std::string header(reinterpret_cast<const char*>(&length), kLengthBytes);
  header += json.text();
  header.resize(kLengthBytes + length, ' ');
  return header;
}

void safetensors_data(const Tensors& tensors, const std::function<void(std::string_view)>& write) {
  for (const auto* entry : in_file_order(tensors)) {
    const Tensor& tensor = entry->second;
    const auto* bytes = static_cast<const char*>(tensor.data);
    if (byte_size(tensor) == 0) continue;
    if (tensor.shape.size() != 2 || tensor.stride == tensor.shape[1]) {
      write({bytes, byte_size(tensor)});
      continue;
    }
    const size_t width = element_bytes(tensor.type);
    for (size_t row = 0; row < tensor.shape[0]; ++row) {
      write({bytes + row * tensor.stride * width, tensor.shape[1] * width});
    }
  }
}

Metadata read_safetensors_metadata(std::string_view file) {
  Metadata metadata;
  for_each_entry(header_of(file), [&](std::string_view key, simdjson::dom::element value) {
    if (key != kMetadataKey) return;
    for (const auto item : simdjson::dom::object(value)) {
      metadata.emplace(item.key, std::string_view(item.value));
    }
  });
  return metadata;
}

Tensors read_safetensors(std::string_view file, const std::shared_ptr<const void>& owner) {
  const std::string_view header = header_of(file);
  const size_t data_start = kLengthBytes + header.size();
  Tensors tensors;
  std::vector<Extent> extents;
  for_each_entry(header, [&](std::string_view name, simdjson::dom::element entry) {
    if (name == kMetadataKey) return;
    auto [tensor, extent] = describe_tensor(name, entry);
    if ((data_start + extent.begin) % element_bytes(tensor.type) != 0) {
      throw Error("tensor {} is not aligned", quote(name));
    }
    tensor.data = file.data() + data_start + std::min(extent.begin, file.size() - data_start);
    tensor.owner = owner;
    if (!tensors.emplace(name, tensor).second) throw Error("it names {} twice", quote(name));
    extents.push_back(extent);
  });
  check_coverage(std::move(extents), file.size() - data_start);
  return tensors;
}

}  // namespace wordkiln
