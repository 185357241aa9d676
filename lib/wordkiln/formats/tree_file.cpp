#include "wordkiln/formats/tree_file.h"

#include <algorithm>
#include <array>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/io/csv_row.h"
#include "wordkiln/io/line_reader.h"
#include "wordkiln/trees/binary_trees.h"

namespace wordkiln {
namespace {

constexpr size_t kLongestPath = 1000;
constexpr uint32_t kNone = Vocabulary::kAbsent;
constexpr std::string_view kSeparators = " \t,;";

struct Entry {
  std::string name;
  std::string bits;
};

// A cell of a CSV file, without its quotes.
std::string unquoted(std::string_view cell) {
  CsvRow row({kNoDelimiter});
  return row.start(cell) == CsvRow::State::complete ? row.cells().front() : std::string(cell);
}

// The path is found from the right, so a class may hold any of the separators, or be one.
Entry parse_entry(std::string_view line, const LineReader& lines) {
  const size_t separator = line.find_last_of(kSeparators);
  Entry entry{std::string(trim(line.substr(0, separator))), unquoted(line.substr(separator + 1))};
  if (line.find_last_of(",;") == separator) entry.name = unquoted(entry.name);
  if (separator == std::string_view::npos || entry.name.empty() || entry.bits.empty() ||
      entry.bits.find_first_not_of("01") != std::string_view::npos) {
    throw lines.error(fmt::format(
        "expected a class and then its path of 0s and 1s, as in 'oak 0110', but found {}",
        quote(line)));
  }
  if (entry.bits.size() > kLongestPath) {
    throw lines.error(
        fmt::format("the path has {} steps, and the limit is {}", entry.bits.size(), kLongestPath));
  }
  return entry;
}

// The paths read so far, as a trie.
class Paths {
 public:
  explicit Paths(const LineReader& lines) : lines_(lines) {}

  void add(std::string_view bits) {
    size_t at = 0;
    bool is_new = false;
    for (const char bit : bits) {
      if (vertices_[at].is_leaf) throw clash(bits, "goes on from", at);
      is_new = vertices_[at].children[bit - '0'] == 0;
      if (is_new) {
        vertices_[at].children[bit - '0'] = vertices_.size();
        vertices_.push_back({lines_.line_number()});
      }
      at = vertices_[at].children[bit - '0'];
    }
    if (!is_new)
      throw clash(bits, vertices_[at].is_leaf ? "is the same as" : "is the start of", at);
    vertices_[at].is_leaf = true;
    leaves_.push_back(at);
  }

  // Throws unless every node has both of its children.
  Tree tree() const {
    std::vector<uint32_t> numbers(vertices_.size());
    uint32_t next = 0;
    for (size_t at = 0; at < vertices_.size(); ++at) {
      if (!vertices_[at].is_leaf) numbers[at] = next++;
    }
    for (const size_t leaf : leaves_) numbers[leaf] = next++;
    std::vector<uint32_t> children;
    for (size_t at = 0; at < vertices_.size(); ++at) {
      if (vertices_[at].is_leaf) continue;
      for (const size_t child : vertices_[at].children) {
        if (child == 0) throw gap(at);
        children.push_back(numbers[child]);
      }
    }
    return Tree::from_links(children);
  }

 private:
  struct Vertex {
    uint64_t line = 0;  // of the first path through it
    bool is_leaf = false;
    std::array<size_t, 2> children{};
  };

  Error clash(std::string_view bits, std::string_view how, size_t other) const {
    return lines_.error(fmt::format("the path {} {} that of line {}; give each class its own leaf",
                                    quote(bits), how, vertices_[other].line));
  }

  Error gap(size_t node) const {
    const auto [zero, one] = vertices_[node].children;
    std::string missing(1, zero == 0 ? '0' : '1');
    for (size_t at = node; at-- > 0;) {  // a parent comes before its children
      const auto& children = vertices_[at].children;
      if (children[0] != node && children[1] != node) continue;
      missing.insert(missing.begin(), children[0] == node ? '0' : '1');
      node = at;
    }
    return lines_.error(vertices_[zero + one].line,
                        fmt::format("no path starts with {}, so some probability would go to no "
                                    "class; add one, or shorten this line's path",
                                    quote(missing)));
  }

  const LineReader& lines_;
  std::vector<Vertex> vertices_{1};
  std::vector<size_t> leaves_;
};

// The tree of the `kept` classes, in that order, without the nodes that no longer part any two.
Tree prune(const Tree& full, std::span<const uint32_t> kept) {
  const IdGroups paths = full.paths();
  std::vector<std::array<bool, 2>> taken(full.rows());
  for (const uint32_t id : kept)
    full.climb(id, [&](uint32_t row, bool bit) { taken[row][bit] = true; });

  const size_t rows = kept.size() - 1;
  std::vector<uint32_t> links(2 * rows);
  std::vector<uint32_t> numbers(full.rows(), kNone);
  uint32_t next = 0;
  for (size_t place = 0; place < kept.size(); ++place) {
    uint32_t root = 0;
    uint32_t* link = &root;
    for (size_t step = paths.offsets[kept[place]]; step < paths.offsets[kept[place] + 1]; ++step) {
      const uint32_t row = paths.ids[step];
      if (!taken[row][0] || !taken[row][1]) continue;
      if (numbers[row] == kNone) numbers[row] = next++;
      *link = numbers[row];
      link = &links[2 * numbers[row] + (paths.values[step] != 0 ? 1 : 0)];
    }
    *link = rows + place;
  }
  return Tree::from_links(links);
}

}  // namespace

TreeFile::TreeFile(const std::string& path, const InputOptions& options, Progress& progress) {
  LineReader lines(path, {.encoding = options.encoding}, progress);
  name_ = lines.name();
  Paths paths(lines);
  std::vector<uint64_t> first_lines;
  for (std::string_view line; lines.next(line);) {
    line = line.substr(0, line.find_last_not_of(kSeparators) + 1);  // without empty cells
    if (trim(line).empty()) continue;
    const Entry entry = parse_entry(trim(line), lines);
    if (const uint32_t id = names_.add(entry.name); id < first_lines.size()) {
      throw lines.error(fmt::format("{} has a path already, on line {}; keep one of them",
                                    quote(entry.name), first_lines[id]));
    }
    first_lines.push_back(lines.line_number());
    paths.add(entry.bits);
  }
  if (names_.empty()) throw Error("{}: the tree has no paths; write lines like 'oak 0110'", name_);
  tree_ = paths.tree();
}

Tree TreeFile::tree_for(const Vocabulary& classes,
                        std::span<const std::string_view> optional) const {
  std::vector<uint32_t> kept;
  std::vector<uint32_t> places;
  std::vector<std::string_view> missing;
  for (size_t id = 0; id < classes.size(); ++id) {
    const uint32_t found = names_.find(classes[id]);
    places.push_back(found == kNone ? kNone : kept.size());
    if (found != kNone) {
      kept.push_back(found);
    } else if (std::ranges::count(optional, classes[id]) == 0) {
      missing.push_back(classes[id]);
    }
  }
  if (!missing.empty() || kept.empty()) {
    throw Error(
        "{}: the tree has no path for {} of the {} classes, such as {}; add a line for each", name_,
        classes.size() - kept.size(), classes.size(),
        quote(missing.empty() ? classes[0] : missing[0]));
  }
  return extend_tree(prune(tree_, kept), places, classes.counts());
}

}  // namespace wordkiln
