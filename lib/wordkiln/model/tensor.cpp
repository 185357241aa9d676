#include "wordkiln/model/tensor.h"

#include "wordkiln/base/error.h"

namespace wordkiln {

size_t element_bytes(ElementType type) {
  switch (type) {
    case ElementType::u8:
    case ElementType::i8:
      return 1;
    case ElementType::u16:
    case ElementType::bf16:
      return 2;
    case ElementType::u32:
    case ElementType::f32:
      return 4;
    case ElementType::u64:
    case ElementType::f64:
      break;
  }
  return 8;
}

void Tensor::expect(ElementType wanted_type, size_t wanted_rank) const {
  if (type != wanted_type || shape.size() != wanted_rank) {
    throw Error("a tensor of the model has the wrong type or shape; the file is damaged");
  }
}

}  // namespace wordkiln
