#include <doctest/doctest.h>

#include <barrier>

#include "tests/support/messages.h"
#include "tests/support/temp_dir.h"
#include "wordkiln/base/random.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/io/limits.h"
#include "wordkiln/text/corpus_reader.h"
#include "wordkiln/text/phrases.h"
#include "wordkiln/text/tokenizer.h"
#include "wordkiln/text/word_counter.h"

namespace wordkiln {
namespace {

std::string tokens_of(TokenizerKind kind, std::string_view text) {
  Tokenizer tokenizer(kind);
  std::string joined;
  for (const std::string_view token : tokenizer.split(text)) joined.append(token) += '|';
  return joined;
}

CountedCorpus read(std::string_view bytes, const CorpusSettings& settings, size_t threads = 2) {
  const TempDir dir;
  return read_corpus(*from_files({dir.write("corpus", bytes)}), settings, {.threads = threads});
}

std::string show(const Vocabulary& words) {
  std::string text;
  for (size_t id = 0; id < words.size(); ++id) {
    text += fmt::format("{}:{} ", words[id], words.counts()[id]);
  }
  return text;
}

std::string show(std::span<const uint32_t> ids, const Vocabulary& words) {
  std::string text;
  for (const uint32_t id : ids) {
    if (id == Corpus::kRecordEnd) {
      text += '\n';
    } else {
      text.append(words[id]) += ' ';
    }
  }
  return text;
}

std::string show(const CountedCorpus& read) { return show(read.corpus.ids, read.words); }

// About 3 MB: short records around one that is longer than a batch.
const std::string& sample_text() {
  static const std::string text = [] {
    Random random(1);
    std::string made;
    for (size_t word = 0; word < 260'000; ++word) {
      made += fmt::format("word{:07} ", random.below(1 + random.below(3000)));
      if ((word < 50'000 || word > 170'000) && random.below(20) == 0) made += '\n';
    }
    for (int i = 0; i < 50; ++i) made += "new york \n";
    return made;
  }();
  return text;
}

TEST_CASE("every Unicode space separates tokens, and nothing else does under whitespace") {
  for (const auto kind : {TokenizerKind::whitespace, TokenizerKind::words}) {
    CHECK(tokens_of(kind, " 10\u00a0kg\t5\u2009m\u3000x\u2028y\xC2\x85 ") == "10|kg|5|m|x|y|");
  }
  CHECK(tokens_of(TokenizerKind::whitespace, "Don't, 語語 a-very-long-Word… x\xE9") ==
        "Don't,|語語|a-very-long-Word…|x\xE9|");
}

TEST_CASE("the words tokenizer folds case and splits off punctuation") {
  const auto words = [](std::string_view text) { return tokens_of(TokenizerKind::words, text); };
  CHECK(words("GOOD Morning, (new_york)!") == "good|morning|,|(|new_york|)|!|");
  CHECK(words("Don’t pay $1,000.50 'now'.") == "don't|pay|$|1,000.50|'|now|'|.|");
  CHECK(words("Straße CAFE\u0301 Ｗｉｄｅ co\u00adop ΣΟΦΟΣ") == "strasse|café|wide|coop|σοφοσ|");
  CHECK(words("我爱NLP。コーヒーを飲む") == "我|爱|nlp|。|コーヒー|を|飲|む|");
  CHECK(words("हिन्दी 한국어 ok👍👍") == "हिन्दी|한국어|ok|👍|👍|");
  CHECK(words("İyi İYİ I\u0307yi ı Ż") == "iyi|iyi|iyi|ı|ż|");
  CHECK(tokens_of(TokenizerKind::words_v1, "İyi") == "i\u0307yi|");
  CHECK(words("A\xE9 b") == "a\xE9|b|");
  CHECK(Tokenizer(TokenizerKind::words).normalize("CAFÉ") == "café");
  CHECK(Tokenizer(TokenizerKind::whitespace).normalize("CAFÉ") == "CAFÉ");
}

TEST_CASE("words are counted exactly and ordered by count, then by their bytes") {
  const auto counted = read("b b b b b a a a\n\nc c c c\na a a", {});
  CHECK(show(counted.words) == "a:6 b:5 ");
  CHECK(show(counted) == "b b b b b a a a \na a a \n");
  CHECK(show(read("z y x y z", {.min_count = 1, .max_vocab = 2}).words) == "y:2 z:2 ");

  std::string stem;
  for (int i = 0; i < 39; ++i) stem += "語";
  CHECK(read(stem + "語 " + stem + "本", {.min_count = 1}).words.size() == 2);
}

TEST_CASE("a word's count goes past 2^32") {
  WordTally batch;
  batch.add("oak", UINT32_MAX);
  WordCounter counter(10, nullptr);
  counter.add(batch, 0);
  counter.add(batch, UINT32_MAX);
  CHECK(counter.words().count_of("oak") == 2 * uint64_t{UINT32_MAX});
}

TEST_CASE("missing, empty and too rare input are three different errors") {
  CHECK_MENTIONS(error_of([] { from_files({"no-such-file"}); }), "no-such-file: cannot open");
  CHECK_MENTIONS(error_of([] { read(" \n\n", {}); }), "is empty: read 0 words");
  CHECK_MENTIONS(error_of([] { read("oak elm\n", {}); }), "min_count 5: read 2 words, 2 distinct");
}

TEST_CASE("unknown words may be mapped, and the ends of records counted") {
  const CorpusSettings settings{.min_count = 2, .unknown_word = "<unk>", .end_word = "</s>"};
  const auto counted = read("a a a a x\n<unk>\ny </s>\n", settings);
  CHECK(show(counted.words) == "</s>:4 a:4 <unk>:3 ");
  CHECK(show(counted) == "a a a a <unk> \n<unk> \n<unk> </s> \n");
}

TEST_CASE("the words of an old model are kept whatever their count") {
  Vocabulary old;
  old.add("oak", 9);
  old.add("elm", 9);
  CHECK(show(read("oak ash ash yew", {.min_count = 2, .kept_words = &old}).words) ==
        "ash:2 oak:1 elm:0 ");
}

TEST_CASE("a table's text and a JSON list are corpora too") {
  CHECK(show(read("id,text\n1,\"A\nb\"\n", {.min_count = 1})) == "A b \n");
  const auto listed = read("{\"items\":[\"New York\",7]}\n{\"items\":[]}\n",
                           {.tokenizer = TokenizerKind::words, .min_count = 1});
  CHECK(show(listed.words) == "7:1 New York:1 ");
}

TEST_CASE("words that belong together are joined, but not across a record or a dropped word") {
  Random random(3);
  std::string text;
  for (int line = 0; line < 100; ++line) {
    for (int word = 0; word < 20; ++word) text += fmt::format("w{} ", random.below(20));
    text += fmt::format("{} san rare{} jose end\nstart\n", line < 90 ? "new york" : "new", line);
  }
  const auto counted = read(text, {.phrases = true});
  const Vocabulary& words = counted.words;
  CHECK(words.counts()[words.find("new_york")] == 90);
  CHECK(words.counts()[words.find("new")] == 10);
  for (const char* absent : {"york", "san_jose", "end_start", "w1_w2"}) {
    CHECK(words.find(absent) == Vocabulary::kAbsent);
  }
  CHECK_MENTIONS(show(counted), " new_york san jose_end \nstart \n");

  using Tokens = std::vector<std::string_view>;
  CHECK(join_phrases(Tokens{"new", "new", "york", "new"}, words) ==
        Tokens{"new", "new_york", "new"});
  CHECK(phrase_spelling(" new \t york ") == "new_york");

  const auto later = read("new york w1", {.phrases = true, .min_count = 1, .kept_words = &words});
  CHECK(show(later) == "new_york w1 \n");
}

TEST_CASE("a token past the limit is refused, or skipped and counted") {
  const std::string bytes = "a\nb " + std::string(kLongestToken + 1, 'x') + " c\n";
  CHECK_MENTIONS(error_of([&] { read(bytes, {}); }), "corpus:2: the token 'xxx");
  CHECK(show(read(bytes, {.bad_records = BadRecords::skip, .min_count = 1})) == "a \nb c \n");
}

TEST_CASE("the corpus is the same for any threads, files and line endings") {
  const std::string& text = sample_text();
  const auto one = read(text, {.min_count = 1}, 1);
  CHECK(show(one) == text);
  uint64_t position = 0;
  for (const Corpus::Chunk& chunk : one.corpus.chunks) {
    const auto ids = one.corpus.ids.subspan(chunk.begin, chunk.end - chunk.begin);
    CHECK(std::exchange(position, chunk.end) == chunk.begin);
    CHECK(chunk.words == ids.size() - std::count(ids.begin(), ids.end(), Corpus::kRecordEnd));
    CHECK(chunk.words == one.corpus.all_chunk_words[chunk.index]);
    CHECK(chunk.words <= 16'000);
    const bool in_long_record = chunk.end > 50'000 && chunk.end < 175'000;
    CHECK((ids.back() == Corpus::kRecordEnd || in_long_record));
  }
  CHECK(position == one.corpus.ids.size());

  const TempDir dir;
  const size_t cut = text.find('\n', 300'000);
  dir.write("1", "\uFEFF" + text.substr(0, cut));
  dir.write("2", std::string(70'000, ' ') + "\r\n" + text.substr(cut));
  const auto many = read_corpus(*from_files({dir.path()}), {.min_count = 1}, {.threads = 5});
  CHECK(show(many.words) == show(one.words));
  CHECK(show(many) == text);
  CHECK(many.corpus.all_chunk_words == one.corpus.all_chunk_words);
  CHECK(many.corpus.hash == one.corpus.hash);
  CHECK(read("a b\n", {.min_count = 1}).corpus.hash !=
        read("a\nb\n", {.min_count = 1}).corpus.hash);
}

// Each process reads its own entry of `texts`.
std::vector<CountedCorpus> read_shared(const std::vector<std::string_view>& texts,
                                       const CorpusSettings& options) {
  std::vector<CountedCorpus> parts(texts.size());
  std::vector<std::string> posted(texts.size());
  std::barrier meeting(std::ssize(texts));
  run_threads(texts.size(), [&](size_t index) {
    const auto exchange = [&](const std::string& bytes) {
      posted[index] = bytes;
      meeting.arrive_and_wait();
      auto all = posted;
      meeting.arrive_and_wait();
      return all;
    };
    CorpusSettings own = options;
    own.share = {index, texts.size(), exchange};
    parts[index] = read(texts[index], own);
  });
  return parts;
}

void check_shared_equals_whole(std::string_view text, const CorpusSettings& options,
                               size_t processes) {
  const auto whole = read(text, options);
  std::vector<uint64_t> chunk_words(whole.corpus.chunks.size());
  for (const CountedCorpus& part : read_shared(std::vector(processes, text), options)) {
    CHECK(show(part.words) == show(whole.words));
    CHECK(part.corpus.hash == whole.corpus.hash);
    CHECK(part.corpus.all_chunk_words == whole.corpus.all_chunk_words);
    CHECK(part.corpus.ids.size() < whole.corpus.ids.size());
    for (const auto& chunk : part.corpus.chunks) chunk_words.at(chunk.index) += chunk.words;
  }
  CHECK(chunk_words == whole.corpus.all_chunk_words);
}

TEST_CASE("processes that share the input agree on its words and chunks, and each has a part") {
  const CorpusSettings with_phrases{.phrases = true, .min_count = 30};
  CHECK(read(sample_text(), with_phrases).words.find("new_york") != Vocabulary::kAbsent);
  check_shared_equals_whole(sample_text(), with_phrases, 3);
  check_shared_equals_whole(sample_text(), {.min_count = 30}, 3);
}

TEST_CASE("past the bound of exact counting, processes still get the words that one gets") {
  Random random(3);
  std::string text;
  for (size_t word = 0; word < 1'600'000; ++word) {
    text += fmt::format("{:x}{}", random.below(6'000'000), word % 20 == 0 ? '\n' : ' ');
  }
  check_shared_equals_whole(text, {.min_count = 3, .max_vocab = 100'000}, 2);
}

TEST_CASE("processes with different copies of the input are refused") {
  const std::string_view text = sample_text();
  for (const bool phrases : {false, true}) {
    const auto message = [&](const std::vector<std::string_view>& texts) {
      return error_of([&] { read_shared(texts, {.phrases = phrases, .min_count = 1}); });
    };
    CHECK_MENTIONS(message({text, text, text.substr(0, 100)}), "rank 2 read other text");
    CHECK_MENTIONS(message({"a b\n", "a c\n"}), "rank 1 read other text");
    CHECK_MENTIONS(message({"a b\nc\n", "a bc\n"}), "rank 1 read other text");
  }
}

TEST_CASE("a full counter forgets rare words and never mistakes one word for another") {
  Vocabulary kept;
  kept.add("kept");
  WordCounter counter(100, &kept);
  Random random(2);
  std::vector<std::pair<std::string, uint32_t>> stream;
  for (int round = 0; round < 100; ++round) {
    std::vector<std::string> tokens{round == 0 ? "kept" : "common"};
    for (int i = 0; i < 20; ++i) tokens.push_back(std::to_string(random.below(500)));
    WordTally batch;
    std::vector<uint32_t> ids;
    batch.add(std::vector<std::string_view>(tokens.begin(), tokens.end()), ids);
    const auto handles = counter.add(batch, stream.size());
    for (size_t i = 0; i < ids.size(); ++i) stream.emplace_back(tokens[i], handles[ids[i]]);
    CHECK(counter.words().size() <= 122);
  }
  Vocabulary words;
  for (size_t id = 0; id < counter.words().size(); ++id) {
    words.add(counter.words()[id], counter.words().counts()[id]);
  }
  const auto ids = counter.ids_of_handles(words, Vocabulary::kAbsent);
  std::vector<uint64_t> counts(words.size());
  for (size_t at = 0; at < stream.size(); ++at) {
    const auto& [word, handle] = stream[at];
    if (counter.is_stale(handle, at) || ids[handle] == Vocabulary::kAbsent) continue;
    CHECK(words[ids[handle]] == word);
    ++counts[ids[handle]];
  }
  CHECK(counts == std::vector(words.counts().begin(), words.counts().end()));
  CHECK(counts.at(words.find("common")) == 99);
  CHECK(counts.at(words.find("kept")) == 1);
}

}  // namespace
}  // namespace wordkiln
