#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/model/tensor.h"

// The safetensors container: the header's length, the header in JSON, then each tensor's bytes.
namespace wordkiln {

using Metadata = std::map<std::string, std::string>;
using Tensors = std::map<std::string, Tensor>;

// Whether a file that starts with these bytes is one.
bool is_safetensors(std::string_view start);

// The bytes that precede the data.
std::string safetensors_header(const Metadata& metadata, const Tensors& tensors);
// Passes the data to `write` in pieces, straight from the tensors and without their rows' padding.
void safetensors_data(const Tensors& tensors, const std::function<void(std::string_view)>& write);

// Reading takes two steps, so that the metadata can say whether the rest should be trusted. Errors
// give the cause alone, and leave the file's name to the caller.
Metadata read_safetensors_metadata(std::string_view file);
// The tensors point into `file`, which starts on a multiple of 8 and which `owner` keeps alive.
Tensors read_safetensors(std::string_view file, const std::shared_ptr<const void>& owner);

// A tensor of another program's file, which may have any type and alignment.
struct ForeignTensor {
  std::string type;
  std::vector<size_t> shape;
  std::string_view bytes;

  // Its elements in order. Throws Error if their type is unknown or they do not fill the shape.
  std::vector<float> to_floats() const;
};
std::map<std::string, ForeignTensor> read_foreign_safetensors(std::string_view file);

// As the format spells it: "F32".
std::string_view name_of(ElementType type);
size_t byte_size(const Tensor& tensor);

}  // namespace wordkiln
