#include "wordkiln/model/model.h"

#include "wordkiln/base/error.h"

namespace wordkiln {

const Tensor& Model::tensor(const std::string& name) const {
  const auto found = tensors.find(name);
  if (found == tensors.end()) throw Error("the model has no {} table", quote(name));
  return found->second;
}

}  // namespace wordkiln
