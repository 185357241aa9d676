#include "wordkiln/trees/binary_trees.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "wordkiln/base/error.h"

namespace wordkiln {
namespace {

void check_classes(size_t classes) {
  if (classes < 2) throw Error("a tree needs two classes or more, and there are {}", classes);
}

// Joins the two lightest until one is left. `leaves` are taken from the back.
Tree join_lightest(std::span<const uint64_t> counts, std::vector<uint32_t> leaves,
                   bool as_fasttext) {
  const size_t rows = counts.size() - 1;
  const auto row_of = [&](size_t join) { return as_fasttext ? join : rows - 1 - join; };
  std::vector<uint64_t> joined;  // their weights, which rise
  std::vector<uint32_t> links(2 * rows);
  size_t next = 0;
  const auto takes_leaf = [&] {
    if (leaves.empty() || next == joined.size()) return !leaves.empty();
    return as_fasttext ? counts[leaves.back()] < joined[next]
                       : counts[leaves.back()] <= joined[next];
  };
  while (joined.size() < rows) {
    uint64_t weight = 0;
    for (uint32_t& link : std::span(links).subspan(2 * row_of(joined.size()), 2)) {
      const bool leaf = takes_leaf();
      weight += leaf ? counts[leaves.back()] : joined[next];
      link = leaf ? rows + leaves.back() : row_of(next++);
      if (leaf) leaves.pop_back();
    }
    joined.push_back(weight);
  }
  return Tree::from_links(links, rows == 0 ? 0 : row_of(rows - 1));
}

std::vector<uint32_t> numbers_from(uint32_t first, size_t count) {
  std::vector<uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

}  // namespace

Tree huffman_tree(std::span<const uint64_t> counts) {
  check_classes(counts.size());
  std::vector<uint32_t> leaves = numbers_from(0, counts.size());
  std::stable_sort(leaves.begin(), leaves.end(),
                   [&](size_t a, size_t b) { return counts[a] > counts[b]; });
  return join_lightest(counts, std::move(leaves), /*as_fasttext=*/false);
}

Tree fasttext_tree(std::span<const uint64_t> counts) {
  return join_lightest(counts, numbers_from(0, counts.size()), /*as_fasttext=*/true);
}

Tree balanced_tree(size_t classes) {
  check_classes(classes);
  return Tree::from_links(numbers_from(1, 2 * (classes - 1)));
}

Tree extend_tree(const Tree& known, std::span<const uint32_t> places,
                 std::span<const uint64_t> counts) {
  std::vector<uint32_t> old_classes(known.classes());
  std::vector<uint32_t> new_classes;
  std::vector<uint64_t> new_counts;
  for (uint32_t id = 0; id < places.size(); ++id) {
    if (places[id] != UINT32_MAX) {
      old_classes.at(places[id]) = id;
    } else {
      new_classes.push_back(id);
      new_counts.push_back(counts[id]);
    }
  }
  const size_t rows = known.rows() + new_classes.size();
  std::vector<uint32_t> links(2 * rows);
  // Returns the link to the part's root.
  const auto graft = [&](const Tree& part, size_t first_row, std::span<const uint32_t> classes) {
    const auto moved = [&](uint32_t link) -> uint32_t {
      return link < part.rows() ? first_row + link : rows + classes[link - part.rows()];
    };
    std::ranges::transform(part.links(), links.begin() + 2 * first_row, moved);
    return moved(0);
  };
  const uint32_t old_root = graft(known, new_classes.size(), old_classes);
  if (!new_classes.empty()) {
    links[0] = old_root;
    links[1] = graft(new_classes.size() > 1 ? huffman_tree(new_counts) : Tree::from_links({}), 1,
                     new_classes);
  }
  return Tree::from_links(links);
}

}  // namespace wordkiln
