#include "wordkiln/optim/hot_rows.h"

#include <algorithm>
#include <utility>

namespace wordkiln {

HotRows::HotRows(const SparseSgd<float>& table, size_t count)
    : table_(table),
      copies_(std::min(count, table.weights().rows), table.weights().cols),
      originals_(copies_.rows(), copies_.cols()),
      combined_(copies_.cols()) {}

void HotRows::take_copies(uint64_t step) {
  for (uint32_t id = 0; id < size(); ++id) table_.catch_up({&id, 1}, step);
  copy_rows<float>(table_.weights().slice(0, size()), originals_.view());
  copy_rows<float>(originals_.view(), copies_.view());
  held_ = true;
}

void HotRows::write_back() {
  if (!std::exchange(held_, false)) return;
  for (size_t id = 0; id < size(); ++id) {
    float* shared = table_.weights()[id];
    combined_.add_difference(copies_[id], originals_[id]);
    combined_.add_difference(shared, originals_[id]);
    combined_.apply_to(originals_[id]);
    std::copy_n(originals_[id], copies_.cols(), shared);
  }
}

}  // namespace wordkiln
