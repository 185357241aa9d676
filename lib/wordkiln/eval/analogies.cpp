#include <algorithm>
#include <array>
#include <optional>

#include "wordkiln/base/strings.h"
#include "wordkiln/eval/word_file.h"
#include "wordkiln/eval/word_tests.h"
#include "wordkiln/vectors/neighbors.h"

namespace wordkiln {
namespace {

// A is to B as C is to D.
using Words = std::array<uint32_t, 4>;

struct Question {
  Words words;
  size_t section;
};

struct Tally {
  uint64_t correct = 0;
  uint64_t answered = 0;
  uint64_t questions = 0;

  Tally& operator+=(const Tally& other) {
    correct += other.correct;
    answered += other.answered;
    questions += other.questions;
    return *this;
  }
  Fraction accuracy() const { return {double(correct) / std::max<uint64_t>(answered, 1)}; }
  Fraction coverage() const { return {double(answered) / std::max<uint64_t>(questions, 1)}; }
};

std::optional<std::string_view> section_in(std::string_view line) {
  line = trim(line);
  if (!line.starts_with(':')) return std::nullopt;
  // Without the space, it could be a question about a word such as ":)".
  if (!line.starts_with(": ") && split_cells(line, ' ').size() > 2) return std::nullopt;
  return trim(line.substr(1, line.find_last_not_of(",;")));
}

// Empty unless the line has four words.
std::vector<std::string> question_in(std::string_view line) {
  for (const char separator : kCellSeparators) {
    auto cells = split_cells(line, separator);
    if (cells.size() == Words().size()) return cells;
  }
  return {};
}

class Analogies : public TestSet {
 public:
  Analogies(LineReader& lines, const EvalOptions& options, const Context& context)
      : restrict_vocab_(options.restrict_vocab) {
    SkippedLines skipped;
    for (std::string_view line; lines.next(line);) {
      if (const auto section = section_in(line)) {
        sections_.emplace_back(*section);
      } else if (sections_.empty()) {
        if (has_content(line) && !question_in(line).empty()) skipped.add(lines.line_number());
      } else if (const auto words = question_in(line); !words.empty()) {
        add_question(words);
      } else if (has_content(line)) {
        skipped.add(lines.line_number());
      }
    }
    if (questions_.empty()) {
      throw Error(
          "{}: no analogies; expected a line such as ': capitals', then lines of four words",
          lines.name());
    }
    skipped.report(lines.name(), "four words in a section", context);
  }

  Evaluation score(const Model& model, const Context& context) override {
    const WordVectors vectors(model);
    const NeighborSearch search(vectors, restrict_vocab_, context);
    const std::vector<uint32_t> ids = match_words(words_, vectors.words(), restrict_vocab_);
    std::vector<Tally> tallies(sections_.size());
    std::vector<Question> known;
    for (const Question& question : questions_) {
      ++tallies[question.section].questions;
      const auto is_known = [&](uint32_t word) { return ids[word] != Vocabulary::kAbsent; };
      if (std::all_of(question.words.begin(), question.words.end(), is_known)) {
        known.push_back(question);
      }
    }
    constexpr size_t kCandidates = 5;
    const auto answers =
        search.nearest(queries_for(known, ids, search.unit_vectors()), kCandidates, context);
    for (size_t i = 0; i < known.size(); ++i) {
      ++tallies[known[i].section].answered;
      tallies[known[i].section].correct += is_right(known[i].words, answers[i], vectors.words());
    }
    return summary(tallies);
  }

 private:
  void add_question(std::span<const std::string> words) {
    Question& question = questions_.emplace_back(Question{{}, sections_.size() - 1});
    for (size_t i = 0; i < words.size(); ++i) question.words[i] = words_.add(fold_case(words[i]));
  }

  static Queries queries_for(std::span<const Question> questions, std::span<const uint32_t> ids,
                             MatrixView<const float> units) {
    Queries queries(units.cols);
    std::vector<float> direction(units.cols);
    for (const auto& [words, section] : questions) {
      const std::array given{ids[words[0]], ids[words[1]], ids[words[2]]};
      for (size_t i = 0; i < units.cols; ++i) {
        direction[i] = units[given[1]][i] + units[given[2]][i] - units[given[0]][i];
      }
      queries.add(direction, given);
    }
    return queries;
  }

  // The answer is the best candidate that is not A, B or C in another case, or else the last.
  bool is_right(const Words& question, const Neighbors& candidates, const Vocabulary& words) const {
    uint32_t answer = Vocabulary::kAbsent;
    for (const Neighbor candidate : candidates) {
      answer = words_.find(fold_case(words[candidate.id]));
      if (answer != question[0] && answer != question[1] && answer != question[2]) break;
    }
    return answer == question[3];
  }

  Evaluation summary(std::span<const Tally> tallies) const {
    Breakdown sections{"sections",
                       {"section", "accuracy", "coverage", "correct", "answered", "questions"}};
    Tally semantic;
    Tally syntactic;
    for (size_t i = 0; i < tallies.size(); ++i) {
      const Tally& tally = tallies[i];
      (sections_[i].starts_with("gram") ? syntactic : semantic) += tally;
      sections.rows.push_back({sections_[i], tally.accuracy(), tally.coverage(), tally.correct,
                               tally.answered, tally.questions});
    }
    Tally all = semantic;
    all += syntactic;
    std::vector<Metric> metrics{{"accuracy", all.accuracy()}, {"coverage", all.coverage()}};
    if (semantic.questions > 0 && syntactic.questions > 0) {
      metrics.push_back({"semantic_accuracy", semantic.accuracy()});
      metrics.push_back({"syntactic_accuracy", syntactic.accuracy()});
    }
    metrics.push_back({"questions", all.questions});
    return {.metrics = std::move(metrics), .breakdowns = {std::move(sections)}};
  }

  size_t restrict_vocab_;

  Vocabulary words_;  // folded
  std::vector<std::string> sections_;
  std::vector<Question> questions_;
};

}  // namespace

bool looks_like_analogies(std::span<const std::string_view> sample) {
  const auto is_section = [](std::string_view line) { return static_cast<bool>(section_in(line)); };
  return mostly_fits(sample, is_section, [&](std::string_view line) {
    return is_section(line) || !question_in(line).empty();
  });
}

std::unique_ptr<TestSet> load_analogies(LineReader& lines, const EvalOptions& options,
                                        const Context& context) {
  return std::make_unique<Analogies>(lines, options, context);
}

}  // namespace wordkiln
