#include <xxhash.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "wordkiln/base/error.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/text/token_stream.h"
#include "wordkiln/text/tokenizer.h"

namespace wordkiln {
namespace {

// Small enough that a batch's own vocabulary stays in a core's cache.
constexpr size_t kBatchBytes = kMebibyte;
constexpr size_t kBatchParts = size_t{1} << 16;
// Reading and merging are serial, so more threads would only wait.
constexpr size_t kMostThreads = 12;

// Consecutive records of the input.
struct Batch {
  struct Part {
    uint32_t size;
    bool is_token;  // rather than text to split
    bool ends_record;
    uint32_t file;
    uint64_t line;
  };

  uint64_t index = 0;
  uint64_t turn = 0;  // its place among the batches of this process
  bool starts_inside_record = false;
  std::string bytes;
  std::vector<Part> parts;
  std::vector<std::string> files;

  bool is_full() const { return bytes.size() >= kBatchBytes || parts.size() >= kBatchParts; }

  void add_to(SequenceHash& hash) const {
    hash.add(XXH3_64bits(bytes.data(), bytes.size()));
    for (const Part& part : parts) hash.add(uint64_t{part.size} * 2 + (part.ends_record ? 1 : 0));
  }

  void add(const Record& record, std::string_view file) {
    if (files.empty() || files.back() != file) files.emplace_back(file);
    add_part(record.text, false, record.line);
    for (const std::string& token : record.tokens) add_part(token, true, record.line);
    parts.back().ends_record = !record.continued;
  }

  void add_part(std::string_view text, bool is_token, uint64_t line) {
    bytes += text;
    parts.push_back({static_cast<uint32_t>(text.size()), is_token, false,
                     static_cast<uint32_t>(files.size() - 1), line});
  }
};

// A batch as ids of a vocabulary of its own.
struct EncodedBatch {
  WordTally words;
  std::vector<uint32_t> ids;
  Segment segment;
  uint64_t skipped_tokens = 0;
};

class BatchEncoder {
 public:
  explicit BatchEncoder(const CorpusSettings& settings)
      : tokenizer_(settings.tokenizer),
        bad_records_(settings.bad_records),
        ends_blank_records_(settings.numbers_blank_records) {}

  const EncodedBatch& encode(const Batch& batch) {
    result_.words.clear();
    result_.ids.clear();
    result_.segment = {.batch = batch.index};
    result_.skipped_tokens = 0;
    std::string_view bytes = batch.bytes;
    bool record_has_words = batch.starts_inside_record;
    for (const Batch::Part& part : batch.parts) {
      const std::string_view text = bytes.substr(0, part.size);
      bytes.remove_prefix(part.size);
      const size_t before = result_.ids.size();
      add(part.is_token ? std::span(&text, 1) : tokenizer_.split(text), batch, part);
      record_has_words |= result_.ids.size() > before;
      if (part.ends_record && (std::exchange(record_has_words, false) || ends_blank_records_)) {
        result_.ids.push_back(Corpus::kRecordEnd);
        ++result_.segment.records_read;
      }
    }
    summarise();
    return result_;
  }

 private:
  void add(std::span<const std::string_view> tokens, const Batch& batch, const Batch::Part& part) {
    const auto too_long = [](std::string_view token) { return token.size() > kLongestToken; };
    while (true) {
      const size_t fine = std::find_if(tokens.begin(), tokens.end(), too_long) - tokens.begin();
      result_.words.add(tokens.first(fine), result_.ids);
      if (fine == tokens.size()) return;
      reject(tokens[fine], batch.files[part.file], part.line);
      tokens = tokens.subspan(fine + 1);
    }
  }

  void reject(std::string_view token, const std::string& file, uint64_t line) {
    ++result_.skipped_tokens;
    if (bad_records_ == BadRecords::skip) return;
    throw Error(
        "{}:{}: the token {} is longer than the limit of {} MiB; split it, or pass $bad_records "
        "skip",
        file, line, quote(token), kLongestToken / kMebibyte);
  }

  void summarise() {
    const auto hashes = result_.words.hashes();
    SequenceHash hash;
    for (const uint32_t id : result_.ids) hash.add(id == Corpus::kRecordEnd ? 1 : hashes[id]);
    Segment& segment = result_.segment;
    segment.hash = hash;
    segment.size = result_.ids.size();
    segment.tokens_read = segment.size - segment.records_read;
  }

  Tokenizer tokenizer_;
  BadRecords bad_records_;
  bool ends_blank_records_;
  EncodedBatch result_;
};

// Threads take turns to read a batch, tokenise it alone, and merge it in input order. That order is
// what makes the result the same for any number of them.
class Scanner {
 public:
  Scanner(const RecordSource& input, const CorpusSettings& settings, const Share& share,
          WordCounter& counter, const Context& context)
      : name_(input.name()),
        records_(input.open(Reading::corpus, context)),
        settings_(settings),
        share_(share),
        counter_(counter),
        context_(context),
        stream_{SpillArray<uint32_t>(context.temp_dir), &context} {}

  TokenStream run() {
    run_threads(std::min(context_.thread_count(), kMostThreads), [&](size_t) {
      try {
        work();
      } catch (...) {
        const std::scoped_lock lock(merge_mutex_);
        failed_ = true;
        merged_.notify_all();
        throw;
      }
    });
    if (skipped_tokens_ > 0) {
      context_.warn(fmt::format("{}: skipped {} tokens longer than the limit of {} MiB", name_,
                                skipped_tokens_, kLongestToken / kMebibyte));
    }
    stream_.source_hash = source_hash_.value;
    return std::move(stream_);
  }

 private:
  void work() {
    Batch batch;
    BatchEncoder encoder(settings_);
    std::optional<double> fraction;
    while (read_own(batch, fraction)) {
      const EncodedBatch& encoded = encoder.encode(batch);
      std::unique_lock lock(merge_mutex_);
      merged_.wait(lock, [&] { return failed_ || stream_.segments.size() == batch.turn; });
      if (failed_) return;
      merge(encoded);
      merged_.notify_all();
      context_.update({"reading", fraction, tokens_, "words"});
    }
  }

  bool read_own(Batch& batch, std::optional<double>& fraction) {
    const std::scoped_lock lock(read_mutex_);
    do {
      if (!read_next(batch)) return false;
    } while (!share_.has(batch.index));
    batch.turn = batch.index / share_.count;
    fraction = records_->fraction();
    return true;
  }

  bool read_next(Batch& batch) {
    batch.bytes.clear();
    batch.parts.clear();
    batch.files.clear();
    batch.index = batches_++;
    batch.starts_inside_record = inside_record_;
    if (std::exchange(exhausted_, true)) return false;  // it stays so if reading throws
    while (!batch.is_full() && records_->next(record_)) {
      const std::string_view file = records_->file();
      batch.add(record_, file.empty() ? name_ : file);
    }
    if (batch.parts.empty()) return false;
    batch.add_to(source_hash_);
    exhausted_ = !batch.is_full();
    inside_record_ = !batch.parts.back().ends_record;
    return true;
  }

  void merge(const EncodedBatch& encoded) {
    const auto handles = counter_.add(encoded.words, stream_.ids.size());
    std::transform(encoded.ids.begin(), encoded.ids.end(),
                   stream_.ids.extend(encoded.ids.size()).begin(),
                   [&](uint32_t id) { return id == Corpus::kRecordEnd ? id : handles[id]; });
    stream_.segments.push_back(encoded.segment);
    tokens_ += encoded.segment.tokens_read;
    skipped_tokens_ += encoded.skipped_tokens;
  }

  std::string name_;
  std::unique_ptr<RecordStream> records_;
  const CorpusSettings& settings_;
  const Share& share_;
  WordCounter& counter_;
  const Context& context_;

  std::mutex read_mutex_;
  Record record_;
  uint64_t batches_ = 0;
  SequenceHash source_hash_;
  bool inside_record_ = false;
  bool exhausted_ = false;

  std::mutex merge_mutex_;
  std::condition_variable merged_;
  TokenStream stream_;
  uint64_t tokens_ = 0;
  uint64_t skipped_tokens_ = 0;
  bool failed_ = false;
};

}  // namespace

TokenStream scan_records(const RecordSource& input, const CorpusSettings& settings,
                         const Share& share, WordCounter& counter, const Context& context) {
  return Scanner(input, settings, share, counter, context).run();
}

}  // namespace wordkiln
