#include "wordkiln/kind/tree_choice.h"

#include <cstring>

#include "wordkiln/kind/tables.h"
#include "wordkiln/train/resume.h"
#include "wordkiln/trees/binary_trees.h"
#include "wordkiln/trees/learned_tree.h"

namespace wordkiln {
namespace {

Tree learn_tree(const TextData& data, const Pilot& pilot, const Context& context) {
  const Vocabulary& words = data.text.words;
  if (!data.initial || data.initial->words.size() < words.size()) {
    context.note("learning the tree from a short run of CBOW");
    return learned_tree(pilot(data.text, context).matrix<float>(), words.counts(), context);
  }
  const auto known = data.initial->tensor(kInputTable).matrix<float>();
  Matrix<float> vectors(words.size(), known.cols);
  copy_known_rows(data.initial->words, known, words, vectors.view());
  return learned_tree(vectors.view(), words.counts(), context);
}

// Ranks hold different parts of the corpus, so the first learns the tree for all.
Tree learn_shared_tree(const TextData& data, const Options& options, const Pilot& pilot,
                       const Context& context) {
  std::vector<uint32_t> children(2 * (data.text.words.size() - 1));
  // Another number of ranks would learn another tree, under which the saved rows mean nothing.
  if (const auto checkpoint = find_checkpoint(options)) {
    const auto saved = checkpoint->tensor(kTreeTensor).list<uint32_t>();
    if (saved.size() == children.size()) return Tree::from_links(saved);
  }
  std::string bytes;
  if (context.cluster.rank() == 0) {
    children = learn_tree(data, pilot, context).links();
    bytes.assign(reinterpret_cast<const char*>(children.data()), std::span(children).size_bytes());
  }
  bytes = context.cluster.gather(bytes).front();
  std::memcpy(children.data(), bytes.data(), bytes.size());
  return Tree::from_links(children);
}

}  // namespace

Tree choose_tree(const TextData& data, const Options& options, const Pilot& pilot,
                 const Context& context) {
  const Vocabulary& words = data.text.words;
  if (options.tree == "huffman") return huffman_tree(words.counts());
  if (options.tree == "balanced") return balanced_tree(words.size());
  if (options.tree == "learned") return learn_shared_tree(data, options, pilot, context);
  // The user's own words do not include these two.
  constexpr std::string_view kOptional[] = {kUnknownWord, kEndWord};
  if (data.tree_file) return data.tree_file->tree_for(words, kOptional);
  return TreeFile(options.tree, options.reading, context.listener()).tree_for(words, kOptional);
}

}  // namespace wordkiln
