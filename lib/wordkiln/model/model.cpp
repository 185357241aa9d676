#include "wordkiln/model/model.h"

#include "wordkiln/base/error.h"

namespace wordkiln {

const Tensor& Model::tensor(const std::string& name) const {
  const auto found = tensors.find(name);
  if (found == tensors.end()) throw Error("the model has no {} table", quote(name));
  return found->second;
}

bool has_exclusive_labels(const Model& model) {
  const auto kind = model.metadata.find(kLabelKindKey);
  if (kind != model.metadata.end()) return kind->second == "exclusive";
  return model.options.loss != LossKind::one_vs_all &&
         model.options.loss != LossKind::negative_sampling;
}

}  // namespace wordkiln
