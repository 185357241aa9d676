#include "wordkiln/tasks/tree_choice.h"

#include <algorithm>
#include <cstring>

#include "wordkiln/losses/branches.h"
#include "wordkiln/losses/learned_tree.h"
#include "wordkiln/model/language_model.h"
#include "wordkiln/tasks/tables.h"
#include "wordkiln/train/cluster.h"
#include "wordkiln/train/resume.h"

namespace wordkiln {
namespace {

constexpr size_t kPilotDim = 48;
constexpr size_t kPilotWords = 15'000'000;
constexpr size_t kMostPilotEpochs = 10;

// Passes on a request to stop, and nothing else.
class Silent final : public Progress {
 public:
  explicit Silent(const Progress& outer) : outer_(outer) {}
  bool stop_requested() const override { return outer_.stop_requested(); }

 private:
  const Progress& outer_;
};

// Word vectors from a short CBOW run on this process's part of the corpus.
Tensor pilot_vectors(const CountedCorpus& text, const Options& options, PilotTrainer train_pilot,
                     Progress& progress) {
  TextData data{text};
  Corpus& corpus = data.text.corpus;
  corpus.all_chunk_words.clear();
  for (Corpus::Chunk& chunk : corpus.chunks) {
    chunk.index = corpus.all_chunk_words.size();
    corpus.all_chunk_words.push_back(chunk.words);
  }

  Options pilot{.lr = kAutoReal};
  pilot.model = ModelKind::cbow;
  pilot.dim = kPilotDim;
  // What comes next depends most on a word's part in the sentence, which its neighbours show.
  if (options.model == ModelKind::lm) {
    pilot.window = 2;
    pilot.subsample = 1e-3;
  } else {
    pilot.window = options.window;
    pilot.subsample = options.subsample;
  }
  pilot.epochs = std::min(divide_up(kPilotWords, corpus.ids.size() + 1), kMostPilotEpochs);
  pilot.seed = options.seed;
  pilot.threads = options.threads;
  pilot.deterministic = true;
  progress.note("learning the tree from a short run of CBOW");
  Silent silent(progress);
  return train_pilot(data, pilot, silent).tensor(kOutputTable);
}

ClassTree learn_tree(const TextData& data, const Options& options, PilotTrainer train_pilot,
                     Progress& progress) {
  const Vocabulary& words = data.text.words;
  if (!data.initial || data.initial->words.size() < words.size()) {
    return learned_tree(pilot_vectors(data.text, options, train_pilot, progress).matrix<float>(),
                        words.counts());
  }
  const auto known = data.initial->tensor(kInputTable).matrix<float>();
  Matrix<float> vectors(words.size(), known.cols);
  copy_known_rows(data.initial->words, known, words, vectors.view());
  return learned_tree(vectors.view(), words.counts());
}

// Ranks hold different parts of the corpus, so the first learns the tree for all.
ClassTree learn_shared_tree(const TextData& data, const Options& options, PilotTrainer train_pilot,
                            Progress& progress) {
  std::vector<uint32_t> children(2 * (data.text.words.size() - 1));
  // Another number of ranks would learn another tree, under which the saved rows mean nothing.
  if (const auto checkpoint = find_checkpoint(options)) {
    const auto saved = checkpoint->tensor(kTreeTensor).list<uint32_t>();
    if (saved.size() == children.size()) return Branches({saved.begin(), saved.end()}).paths();
  }
  std::string bytes;
  if (cluster().rank() == 0) {
    children = Branches(learn_tree(data, options, train_pilot, progress)).children();
    bytes.assign(reinterpret_cast<const char*>(children.data()), std::span(children).size_bytes());
  }
  bytes = cluster().gather(bytes).front();
  std::memcpy(children.data(), bytes.data(), bytes.size());
  return Branches(std::move(children)).paths();
}

}  // namespace

ClassTree choose_tree(const TextData& data, const Options& options, PilotTrainer train_pilot,
                      Progress& progress) {
  const Vocabulary& words = data.text.words;
  if (options.tree == "huffman") return huffman_tree(words.counts());
  if (options.tree == "balanced") return balanced_tree(words.size());
  if (options.tree == "learned") return learn_shared_tree(data, options, train_pilot, progress);
  // The user's own words do not include these two.
  constexpr std::string_view kOptional[] = {kUnknownWord, kEndWord};
  if (data.tree_file) return data.tree_file->tree_for(words, kOptional);
  return TreeFile(options.tree, options.reading, progress).tree_for(words, kOptional);
}

}  // namespace wordkiln
