#include "wordkiln/text/phrase_learner.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstring>
#include <numeric>

#include <fmt/core.h>
#include "wordkiln/text/phrases.h"

namespace wordkiln {
namespace {

// Of normalised pointwise mutual information, which is 0 for words that meet by chance and 1 for
// words that never part. Unlike word2phrase's score, it means the same for any size of corpus.
constexpr double kLeastScore = 0.55;
// Taken off a pair's count, so that a few meetings of two rare words prove nothing.
constexpr uint64_t kDiscount = 4;
constexpr size_t kMostPairs = 2'000'000;

// Two consecutive ids as a "word", so that pairs are counted and found as words are.
std::string_view pair_at(const uint32_t* ids) {
  return {reinterpret_cast<const char*>(ids), 2 * sizeof *ids};
}

// Whether a token is punctuation, which the `words` tokenizer sets apart.
bool is_punctuation(std::string_view word) {
  return word.size() == 1 && std::ispunct(static_cast<unsigned char>(word.front())) != 0;
}

class PhraseLearner {
 public:
  PhraseLearner(const Vocabulary& words, const Vocabulary* kept, uint64_t min_count)
      : words_(words),
        kept_(kept),
        min_count_(std::max(min_count, kDiscount + 1)),
        total_(std::accumulate(words.counts().begin(), words.counts().end(), 0.0)),
        starts_phrase_(words.size()) {
    for (size_t id = 0; id < words.size(); ++id) result_.add(words[id], 0);
  }

  void find(const TokenStream& stream) {
    WordCounter counter(kMostPairs, nullptr);
    count_pairs(stream, counter);
    const WordTally& pairs = counter.words();
    for (size_t i = 0; i < pairs.size(); ++i) consider(pairs[i], pairs.counts()[i]);
  }

  WordTally join(TokenStream& stream) {
    std::vector<uint64_t> counts(result_.size());
    stream.rewrite([&](std::span<const uint32_t> from, uint64_t /*position*/, uint32_t* to) {
      size_t size = 0;
      for (size_t at = 0; at < from.size(); ++at) {
        uint32_t id = from[at];
        if (id == words_.size()) continue;
        if (id != Corpus::kRecordEnd) {
          if (const uint32_t phrase = phrase_at(from, at); phrase != Vocabulary::kAbsent) {
            id = phrase_ids_[phrase];
            ++at;
          }
          ++counts[id];
        }
        to[size++] = id;
      }
      return size;
    });
    for (size_t id = 0; id < counts.size(); ++id) result_.add(result_[id], counts[id]);
    return std::move(result_);
  }

 private:
  void count_pairs(const TokenStream& stream, WordCounter& counter) const {
    WordTally batch;
    std::vector<std::string_view> pairs;
    std::vector<uint32_t> unused_ids;
    const uint32_t* ids = stream.ids.items().data();
    for (const Segment& segment : stream.segments) {
      stream.context->check_stop();
      pairs.clear();
      for (size_t at = 0; at + 1 < segment.size; ++at) {
        if (may_be_phrase(ids[at], ids[at + 1])) pairs.push_back(pair_at(ids + at));
      }
      batch.clear();
      unused_ids.clear();
      batch.add(pairs, unused_ids);
      counter.add(batch, 0);
      ids += segment.size;
    }
  }

  // A rare word beside a very common one cannot score enough, even if it is never anywhere else.
  bool may_be_phrase(uint32_t first, uint32_t second) const {
    if (first >= words_.size() || second >= words_.size() || first == second) return false;
    const auto common = static_cast<double>(words_.counts()[std::min(first, second)]);
    const auto rare = static_cast<double>(words_.counts()[std::max(first, second)]);
    static_assert(kLeastScore >= 0.5, "the bound is that of a score of 0.5");
    return kept_ != nullptr || common * common < rare * total_;
  }

  double score(uint32_t first, uint32_t second, uint64_t count) const {
    const auto share = [&](uint64_t occurrences) {
      return static_cast<double>(occurrences) / total_;
    };
    const double together = share(count - kDiscount);
    const double by_chance = share(words_.counts()[first]) * share(words_.counts()[second]);
    return std::log(together / by_chance) / -std::log(together);
  }

  void consider(std::string_view pair, uint64_t count) {
    uint32_t ids[2];
    std::memcpy(ids, pair.data(), sizeof ids);
    const bool strong = count >= min_count_ && score(ids[0], ids[1], count) >= kLeastScore &&
                        !is_punctuation(words_[ids[0]]) && !is_punctuation(words_[ids[1]]);
    if (!strong && kept_ == nullptr) return;
    const std::string phrase = fmt::format("{}{}{}", words_[ids[0]], kPhraseJoint, words_[ids[1]]);
    if (!strong && kept_->find(phrase) == Vocabulary::kAbsent) return;
    phrases_.add(pair);
    phrase_ids_.push_back(result_.add(phrase, 0));
    starts_phrase_[ids[0]] = true;
  }

  uint32_t phrase_at(std::span<const uint32_t> ids, size_t at) const {
    if (at + 1 == ids.size() || !starts_phrase_[ids[at]]) return Vocabulary::kAbsent;
    return phrases_.find(pair_at(&ids[at]));
  }

  const Vocabulary& words_;
  const Vocabulary* kept_;
  uint64_t min_count_;
  double total_;
  Vocabulary phrases_;                // as pairs of ids
  std::vector<uint32_t> phrase_ids_;  // their ids in `result_`
  std::vector<bool> starts_phrase_;
  WordTally result_;
};

}  // namespace

WordTally learn_phrases(TokenStream& stream, const Vocabulary& words, const Vocabulary* kept,
                        uint64_t min_count) {
  PhraseLearner learner(words, kept, min_count);
  learner.find(stream);
  return learner.join(stream);
}

}  // namespace wordkiln
