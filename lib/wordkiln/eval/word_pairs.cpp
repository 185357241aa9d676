#include <algorithm>
#include <cmath>
#include <optional>

#include "wordkiln/base/strings.h"
#include "wordkiln/eval/correlation.h"
#include "wordkiln/eval/pair_table.h"
#include "wordkiln/eval/word_file.h"
#include "wordkiln/eval/word_tests.h"
#include "wordkiln/vectors/word_vectors.h"

namespace wordkiln {
namespace {

struct PairLine {
  std::string first;
  std::string second;
  double rating;
};

std::optional<PairLine> pair_in(std::string_view line) {
  for (const char separator : kCellSeparators) {
    const auto cells = split_cells(line, separator);
    if (cells.size() != 3 || cells[1].empty()) continue;
    if (const auto rating = parse_rating(cells[2])) return {{cells[0], cells[1], *rating}};
  }
  return std::nullopt;
}

// Three names, the last of which is no attempt at a number.
bool is_header(std::string_view line) {
  return std::any_of(kCellSeparators.begin(), kCellSeparators.end(), [&](char separator) {
    const auto cells = split_cells(line, separator);
    return cells.size() == 3 && cells[2].find_first_of("0123456789") == std::string::npos;
  });
}

class WordPairs : public TestSet {
 public:
  WordPairs(LineReader& lines, const EvalOptions& options, const Context& context)
      : restrict_vocab_(options.restrict_vocab) {
    SkippedLines skipped;
    for (std::string_view line; lines.next(line);) {
      if (!has_content(line)) continue;
      if (const auto pair = pair_in(line)) {
        pairs_.push_back({words_.add(fold_case(pair->first)), words_.add(fold_case(pair->second)),
                          pair->rating});
      } else if (pairs_.empty() && is_header(line)) {
        context.note(fmt::format("{}:{}: took {} for a header", lines.name(), lines.line_number(),
                                 quote(line)));
      } else {
        skipped.add(lines.line_number());
      }
    }
    if (pairs_.empty()) {
      throw Error("{}: no word pairs; expected lines of two words and a number", lines.name());
    }
    skipped.report(lines.name(), "two words and a number", context);
  }

  Evaluation score(const Model& model, const Context& /*context*/) override {
    const WordVectors vectors(model);
    const std::vector<uint32_t> ids = match_words(words_, vectors.words(), restrict_vocab_);
    std::vector<float> first(vectors.dim());
    std::vector<float> second(vectors.dim());
    std::vector<double> ratings;
    std::vector<double> cosines;
    for (const Pair& pair : pairs_) {
      if (std::max(ids[pair.first], ids[pair.second]) == Vocabulary::kAbsent) continue;
      vectors.copy_vector(ids[pair.first], first);
      vectors.copy_vector(ids[pair.second], second);
      ratings.push_back(pair.rating);
      cosines.push_back(cosine(first, second));
    }
    return {.metrics = {{"spearman", spearman(ratings, cosines)},
                        {"pearson", pearson(ratings, cosines)},
                        {"coverage", Fraction{double(ratings.size()) / pairs_.size()}},
                        {"pairs", uint64_t{pairs_.size()}}}};
  }

 private:
  struct Pair {
    uint32_t first;
    uint32_t second;
    double rating;
  };

  size_t restrict_vocab_;
  Vocabulary words_;  // folded
  std::vector<Pair> pairs_;
};

}  // namespace

bool looks_like_word_pairs(std::span<const std::string_view> sample) {
  const auto is_pair = [](std::string_view line) { return static_cast<bool>(pair_in(line)); };
  return mostly_fits(sample, is_pair, is_pair);
}

std::unique_ptr<TestSet> load_word_pairs(LineReader& lines, const EvalOptions& options,
                                         const Context& context) {
  return std::make_unique<WordPairs>(lines, options, context);
}

}  // namespace wordkiln
