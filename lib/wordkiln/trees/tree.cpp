#include "wordkiln/trees/tree.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/base/error.h"

namespace wordkiln {

Tree::Tree(std::vector<uint32_t> first_child, std::vector<uint32_t> labels, size_t classes)
    : first_child_(std::move(first_child)),
      labels_(std::move(labels)),
      rows_(size()),
      parents_(size()),
      leaves_(classes, kInner) {
  bool sound = first_child_.size() == size() + 1 && first_child_.front() == 1 &&
               first_child_.back() == size() &&
               std::is_sorted(first_child_.begin(), first_child_.end());
  uint32_t next_row = 0;
  for (size_t node = 0; sound && node < size(); ++node) {
    if (is_leaf(node)) {
      sound = child_count(node) == 0 && label(node) < classes && leaf(label(node)) == kInner;
      if (sound) leaves_[label(node)] = node;
    } else {
      sound = child_count(node) > 0 && first_child_[node] > node;
      std::fill_n(parents_.begin() + first_child_[node], child_count(node), node);
      rows_[node] = next_row++;
    }
  }
  if (!sound || std::count(leaves_.begin(), leaves_.end(), kInner) > 0) {
    throw Error("the model's label tree is not a tree of its labels; the file is damaged");
  }
}

Tree Tree::from_links(std::span<const uint32_t> links, uint32_t root) {
  if (links.size() % 2 != 0) throw Error("the tree's last node has only one child");
  std::vector<bool> has_parent(links.size() + 1);
  has_parent.at(root) = true;
  for (size_t at = 0; at < links.size(); ++at) {
    if ((root == 0 && links[at] <= at / 2) || links[at] > links.size() || has_parent[links[at]]) {
      throw Error("the tree is not valid: node {} cannot have the child {}", at / 2, links[at]);
    }
    has_parent[links[at]] = true;
  }
  const size_t rows = links.size() / 2;
  std::vector<uint32_t> order{root};
  std::vector<uint32_t> first_child{1};
  std::vector<uint32_t> labels;
  for (size_t node = 0; node < order.size(); ++node) {
    const size_t link = order[node];
    if (link < rows) order.insert(order.end(), {links[2 * link], links[2 * link + 1]});
    first_child.push_back(order.size());
    labels.push_back(link < rows ? kInner : link - rows);
  }
  Tree tree(std::move(first_child), std::move(labels), rows + 1);
  tree.rows_ = std::move(order);
  return tree;
}

size_t Tree::width() const {
  size_t most = 0;
  for (size_t node = 0; node < size(); ++node) most = std::max(most, child_count(node));
  return most;
}

size_t Tree::depth() const {
  size_t steps = 0;
  for (size_t node = size() - 1; node != 0; node = parent(node)) ++steps;
  return steps;
}

std::vector<uint32_t> Tree::links() const {
  std::vector<uint32_t> all(2 * rows());
  for (size_t node = 1; node < size(); ++node) {
    all[2 * row(parent(node)) + node - first_child(parent(node))] = link_to(node);
  }
  return all;
}

IdGroups Tree::paths(From start) const {
  IdGroups all;
  for (size_t id = 0; id < classes(); ++id) {
    climb(id, [&](uint32_t step, bool bit) {
      all.ids.push_back(step);
      all.values.push_back(bit ? 1 : 0);
    });
    if (start == From::root) {
      std::reverse(all.ids.begin() + all.offsets.back(), all.ids.end());
      std::reverse(all.values.begin() + all.offsets.back(), all.values.end());
    }
    all.end_group();
  }
  return all;
}

std::vector<float> Tree::prior_logits(std::span<const uint64_t> counts) const {
  std::vector<double> mass(size());
  std::vector<float> logits(rows());
  for (size_t node = size(); node-- > 0;) {
    const size_t child = first_child(node);
    mass[node] =
        is_leaf(node) ? static_cast<double>(counts[label(node)]) : mass[child] + mass[child + 1];
    if (!is_leaf(node)) logits[row(node)] = std::log(mass[child + 1] / mass[child]);
  }
  return logits;
}

}  // namespace wordkiln
