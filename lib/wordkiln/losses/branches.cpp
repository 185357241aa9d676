#include "wordkiln/losses/branches.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "wordkiln/base/error.h"

namespace wordkiln {
namespace {

constexpr uint32_t kNone = UINT32_MAX;

std::vector<uint32_t> children_of(const ClassTree& tree) {
  std::vector<uint32_t> children(2 * tree.nodes);
  for (size_t id = 0; id < tree.paths.size(); ++id) {
    const size_t end = tree.paths.offsets[id + 1];
    for (size_t step = tree.paths.offsets[id]; step < end; ++step) {
      children[2 * tree.paths.ids[step] + (tree.paths.values[step] != 0)] =
          step + 1 < end ? tree.paths.ids[step + 1] : tree.nodes + id;
    }
  }
  return children;
}

void append_path(const ClassTree& from, size_t id, size_t first_node, IdGroups& paths) {
  for (size_t step = from.paths.offsets[id]; step < from.paths.offsets[id + 1]; ++step) {
    paths.ids.push_back(first_node + from.paths.ids[step]);
    paths.values.push_back(from.paths.values[step]);
  }
}

}  // namespace

Branches::Branches(std::vector<uint32_t> children)
    : children_(std::move(children)), links_(children_.size() + 1, kNone) {
  if (children_.size() % 2 != 0) throw Error("the tree's last node has only one child");
  for (size_t link = 0; link < children_.size(); ++link) {
    const uint32_t vertex = children_[link];
    if (vertex <= link / 2 || vertex >= links_.size() || links_[vertex] != kNone) {
      throw Error("the tree is not valid: node {} cannot have the child {}", link / 2, vertex);
    }
    links_[vertex] = link;
  }
}

Branches::Branches(const ClassTree& tree) : Branches(children_of(tree)) {}

ClassTree Branches::paths() const {
  ClassTree tree{nodes()};
  IdGroups& paths = tree.paths;
  for (size_t id = 0; id <= nodes(); ++id) {
    climb(id, [&](uint32_t node, bool bit) {
      paths.ids.push_back(node);
      paths.values.push_back(bit ? 1 : 0);
    });
    std::reverse(paths.ids.begin() + paths.offsets.back(), paths.ids.end());
    std::reverse(paths.values.begin() + paths.offsets.back(), paths.values.end());
    paths.end_group();
  }
  return tree;
}

std::vector<float> Branches::prior_logits(std::span<const uint64_t> counts) const {
  std::vector<double> mass(nodes());
  mass.insert(mass.end(), counts.begin(), counts.end());
  std::vector<float> logits(nodes());
  for (size_t node = nodes(); node-- > 0;) {
    mass[node] = mass[child(node, false)] + mass[child(node, true)];
    logits[node] = std::log(mass[child(node, true)] / mass[child(node, false)]);
  }
  return logits;
}

ClassTree extend_tree(const ClassTree& known, std::span<const uint32_t> places,
                      std::span<const uint64_t> counts) {
  std::vector<uint64_t> new_counts;
  for (size_t id = 0; id < places.size(); ++id) {
    if (places[id] == kNone) new_counts.push_back(counts[id]);
  }
  const size_t added = new_counts.size();
  const ClassTree others = added > 1 ? huffman_tree(new_counts) : ClassTree{0, {{0, 0}}};

  ClassTree tree{known.nodes + added};
  size_t next_other = 0;
  for (const uint32_t place : places) {
    if (added > 0) {
      tree.paths.ids.push_back(0);
      tree.paths.values.push_back(place == kNone ? 1 : 0);
    }
    if (place == kNone) {
      append_path(others, next_other++, 1, tree.paths);
    } else {
      append_path(known, place, added, tree.paths);
    }
    tree.paths.end_group();
  }
  return tree;
}

}  // namespace wordkiln
