#include "wordkiln/text/corpus_reader.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <optional>

#include "wordkiln/base/error.h"
#include "wordkiln/base/random.h"
#include "wordkiln/text/corpus_warnings.h"
#include "wordkiln/text/phrase_learner.h"
#include "wordkiln/text/token_stream.h"

namespace wordkiln {
namespace {

// Counting is exact until it has met this many distinct words, or twice `max_vocab`.
constexpr size_t kLeastCapacity = 1'000'000;

struct Totals {
  std::string name;  // of the input
  uint64_t tokens = 0;
  uint64_t records = 0;
  uint64_t hash = 0;
};

Totals add_up(const RecordSource& records, const TokenStream& stream, const Share& share) {
  std::vector<Segment> segments = share.gather(stream.segments);
  std::sort(segments.begin(), segments.end(),
            [](const Segment& a, const Segment& b) { return a.batch < b.batch; });
  Totals totals{records.name()};
  SequenceHash hash;
  for (const Segment& segment : segments) {
    totals.tokens += segment.tokens_read;
    totals.records += segment.records_read;
    hash.add(segment.hash);
  }
  totals.hash = Random::mix(hash.value);
  return totals;
}

struct CountedWord {
  std::string_view word;
  uint64_t count;

  bool operator<(const CountedWord& other) const {
    return count != other.count ? count > other.count : word < other.word;
  }
};

// The words that the vocabulary will have, apart from the end of a record and the unknown word.
std::vector<CountedWord> select_words(const WordTally& seen, const CorpusSettings& settings) {
  const auto is_special = [&](std::string_view word) {
    return word == settings.unknown_word || word == settings.end_word;
  };
  const size_t specials = !settings.unknown_word.empty() + !settings.end_word.empty();
  std::vector<CountedWord> chosen;
  for (size_t id = 0; id < seen.size(); ++id) {
    const uint64_t count = seen.counts()[id];
    if (count >= settings.min_count && !is_special(seen[id])) chosen.push_back({seen[id], count});
  }
  std::sort(chosen.begin(), chosen.end());
  chosen.resize(std::min(chosen.size(), std::max(settings.max_vocab, specials + 1) - specials));
  if (settings.kept_words == nullptr) return chosen;

  const Vocabulary& kept = *settings.kept_words;
  std::erase_if(chosen,
                [&](CountedWord item) { return kept.find(item.word) != Vocabulary::kAbsent; });
  for (size_t id = 0; id < kept.size(); ++id) {
    if (!is_special(kept[id])) chosen.push_back({kept[id], seen.count_of(kept[id])});
  }
  return chosen;
}

Vocabulary choose_vocabulary(const WordTally& seen, const Totals& totals,
                             const CorpusSettings& settings) {
  std::vector<CountedWord> chosen = select_words(seen, settings);
  uint64_t known = 0;
  for (const CountedWord& item : chosen) known += item.count;
  if (known == 0) {
    throw Error(
        "{}: no word reaches min_count {}: read {} words, {} distinct, of which the commonest has "
        "count {}; lower $min_count or give more text",
        totals.name, settings.min_count, totals.tokens, seen.size(),
        *std::max_element(seen.counts().begin(), seen.counts().end()));
  }
  if (!settings.end_word.empty()) {
    const uint64_t written_out = seen.count_of(settings.end_word);
    chosen.push_back({settings.end_word, totals.records + written_out});
    known += written_out;
  }
  if (!settings.unknown_word.empty()) {
    chosen.push_back({settings.unknown_word, totals.tokens - known});
  }
  if (!std::is_sorted(chosen.begin(), chosen.end())) std::sort(chosen.begin(), chosen.end());
  Vocabulary words;
  for (const CountedWord& item : chosen) words.add(item.word, item.count);
  return words;
}

// Replaces each word of the stream with new_id(old id, its batch's position), or drops it if that
// is Vocabulary::kAbsent.
template <class NewId>
void renumber(TokenStream& stream, NewId new_id) {
  stream.rewrite_in_parallel([&](std::span<const uint32_t> from, uint64_t position, uint32_t* to) {
    size_t size = 0;
    for (const uint32_t id : from) {
      if (id == Corpus::kRecordEnd) {
        to[size++] = id;
      } else {
        to[size] = new_id(id, position);
        size += to[size] != Vocabulary::kAbsent ? 1 : 0;
      }
    }
    return size;
  });
}

// Turns the counter's handles into ids of `words`.
void resolve_handles(TokenStream& stream, const WordCounter& counter, const Vocabulary& words,
                     uint32_t unknown_id) {
  const std::vector<uint32_t> ids = counter.ids_of_handles(words, unknown_id);
  renumber(stream, [&](uint32_t handle, uint64_t position) {
    return counter.is_stale(handle, position) ? unknown_id : ids[handle];
  });
}

// The vocabulary is chosen again, since joining takes occurrences away from the words.
Vocabulary add_phrases(TokenStream& stream, const Vocabulary& words, const Totals& totals,
                       const CorpusSettings& settings) {
  const WordTally joined = learn_phrases(stream, words, settings.kept_words, settings.min_count);
  Vocabulary chosen = choose_vocabulary(joined, totals, settings);
  std::vector<uint32_t> ids(joined.size());
  for (size_t id = 0; id < joined.size(); ++id) ids[id] = chosen.find(joined[id]);
  renumber(stream, [&](uint32_t id, uint64_t /*position*/) { return ids[id]; });
  return chosen;
}

void require_same_input(const RecordSource& records, const TokenStream& stream,
                        const Share& share) {
  const std::vector<uint64_t> hashes = share.gather(std::vector{stream.source_hash});
  const auto last_alike = std::adjacent_find(hashes.begin(), hashes.end(), std::not_equal_to());
  if (last_alike == hashes.end()) return;
  throw Error("{}: rank {} read other text than rank 0; give every rank the same copy",
              records.name(), last_alike - hashes.begin() + 1);
}

bool holds_for_any(bool condition, const Share& share) {
  return !share.gather(std::vector<char>(condition ? 1 : 0)).empty();
}

void drop_batches_of_others(TokenStream& stream, const Share& share) {
  if (share.count == 1) return;
  size_t segment = 0;
  stream.rewrite([&](std::span<const uint32_t> from, uint64_t /*position*/, uint32_t* to) {
    if (!share.has(stream.segments[segment++].batch)) return size_t{0};
    if (!from.empty()) std::memmove(to, from.data(), from.size_bytes());
    return from.size();
  });
  std::erase_if(stream.segments, [&](const Segment& other) { return !share.has(other.batch); });
}

// Tokenises and counts the part `counted` of the input, and keeps the part `settings.share`. Gives
// nothing if the counts of the parts do not add up to those that one process would have.
std::optional<CountedCorpus> read_counting(const Share& counted, const RecordSource& records,
                                           const CorpusSettings& settings, const Context& context) {
  const size_t capacity =
      std::max(2 * std::min<size_t>(settings.max_vocab, INT32_MAX), kLeastCapacity);
  WordCounter counter(capacity, settings.kept_words);
  TokenStream stream = scan_records(records, settings, counted, counter, context);
  require_same_input(records, stream, settings.share);
  const Totals totals = add_up(records, stream, counted);
  if (totals.tokens == 0) {
    throw Error("{}: the input is empty: read 0 words; give a file with text in it",
                records.name());
  }

  const bool in_parts = counted.count > 1;
  if (in_parts && holds_for_any(counter.has_forgotten(), counted)) return std::nullopt;
  WordTally merged;
  const WordTally& seen = counts_of_all(counter.words(), counted, merged);
  if (in_parts && seen.size() > capacity) return std::nullopt;

  warn_of_unsegmented_text(totals.name, seen, settings.tokenizer, context);
  if (!settings.unknown_word.empty()) {
    warn_of_sentence_markers(totals.name, seen.count_of(kStartMarker) + seen.count_of(kEndWord),
                             totals.records, context);
  }
  CountedCorpus result{choose_vocabulary(seen, totals, settings), {}};
  if (!settings.unknown_word.empty()) {
    resolve_handles(stream, counter, result.words, result.words.find(settings.unknown_word));
  } else if (settings.phrases) {
    resolve_handles(stream, counter, result.words, result.words.size());
    result.words = add_phrases(stream, result.words, totals, settings);
  } else {
    resolve_handles(stream, counter, result.words, Vocabulary::kAbsent);
  }
  if (!in_parts) drop_batches_of_others(stream, settings.share);
  result.corpus = cut_into_chunks(std::move(stream), settings.share);
  result.corpus.hash = totals.hash;

  if (counter.has_forgotten()) {
    context.warn(message(
        "the input has over {} distinct words, so rare ones were undercounted; $max_vocab sets "
        "that bound",
        capacity));
  }
  context.note(fmt::format("read {} words in {} records, {} distinct; the vocabulary has {}",
                           totals.tokens, totals.records, seen.size(), result.words.size()));
  return result;
}

}  // namespace

// What a full counter forgets depends on all that it has seen, and the counter of pairs for phrases
// fills on most corpora. In those cases every process counts the whole input.
CountedCorpus read_corpus(const RecordSource& input, const CorpusSettings& settings,
                          const Context& context) {
  std::optional<CountedCorpus> result;
  if (!settings.phrases) result = read_counting(settings.share, input, settings, context);
  if (result) return std::move(*result);
  if (settings.share.count > 1)
    context.note(
        "each rank now counts all of the input, so that they choose the words that one process "
        "would");
  return read_counting(Share(), input, settings, context).value();
}

}  // namespace wordkiln
