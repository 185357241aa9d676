#include "wordkiln/gensim.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/base/supervise.h"
#include "wordkiln/embedding/given_training.h"
#include "wordkiln/text/token_stream.h"

namespace wordkiln {

struct NumberedText::State {
  void count(uint32_t number, uint64_t times = 1) {
    if (number >= counts.size()) counts.resize(size_t{number} + 1);
    counts[number] += times;
  }

  // A segment is the work between two looks for a stop.
  void push(uint32_t id) {
    constexpr uint64_t kSegmentIds = 1 << 20;
    std::vector<Segment>& segments = stream->segments;
    if (segments.empty() || segments.back().size == kSegmentIds)
      segments.push_back({segments.size()});
    ++segments.back().size;
    stream->ids.push_back(id);
  }

  std::optional<TokenStream> stream;  // until it is final
  Corpus corpus;
  std::vector<uint64_t> counts;
  uint64_t records = 0;
  uint64_t tokens = 0;
};

namespace {

// Numbers a batch's words by itself, so that only the distinct ones wait for the shared vocabulary.
class Numberer final : public RecordWorker {
 public:
  Numberer(NumberedText& text, Vocabulary& words) : text_(text), words_(words) {}

  void process(std::span<const Record> batch) override {
    own_words_ = {};
    numbers_.clear();
    ends_.clear();
    for (const Record& record : batch) {
      for (const std::string_view token : tokenizer_.split(record))
        numbers_.push_back(own_words_.add(token));
      if (!record.continued) ends_.push_back(numbers_.size());
    }
  }

  void deliver() override {
    std::vector<uint32_t> shared(own_words_.size());
    for (size_t id = 0; id < shared.size(); ++id)
      shared[id] = words_.add(own_words_[id], own_words_.counts()[id]);
    for (uint32_t& number : numbers_) number = shared[number];
    size_t begin = 0;
    for (const size_t end : ends_) {
      text_.add(std::span(numbers_).subspan(begin, end - begin));
      text_.end_record();
      begin = end;
    }
    text_.add(std::span(numbers_).subspan(begin));
  }

 private:
  NumberedText& text_;
  Vocabulary& words_;
  Tokenizer tokenizer_{TokenizerKind::whitespace};
  Vocabulary own_words_;
  std::vector<uint32_t> numbers_;
  std::vector<size_t> ends_;
};

}  // namespace

NumberedText::NumberedText(const Context& context)
    : state_(std::make_unique<State>(State{TokenStream{SpillArray<uint32_t>(context.temp_dir)}})) {}
NumberedText::~NumberedText() = default;

NumberedText::State& NumberedText::open_state() {
  if (!state_->stream) throw UsageError("the text is final");
  return *state_;
}

void NumberedText::add(std::span<const uint32_t> numbers) {
  State& state = open_state();
  state.tokens += numbers.size();
  for (const uint32_t number : numbers) {
    if (number == Vocabulary::kAbsent) continue;
    state.count(number);
    state.push(number);
  }
}

void NumberedText::end_record() {
  open_state().push(Corpus::kRecordEnd);
  ++state_->records;
}

Vocabulary NumberedText::add(const Source& source, const Context& context) {
  constexpr size_t kBatchRecords = 4096;
  Vocabulary words;
  process_records(
      source, Reading::corpus, [&] { return std::make_unique<Numberer>(*this, words); }, context,
      kBatchRecords);
  return words;
}

void NumberedText::finish(std::span<const uint32_t> words, const Context& context) {
  State& state = open_state();
  if (!words.empty() && words.size() < state.counts.size())
    throw UsageError("the text has {} numbers, not {}", state.counts.size(), words.size());
  const auto word_of = [&](uint32_t number) { return words.empty() ? number : words[number]; };
  const std::vector<uint64_t> counts = std::exchange(state.counts, {});
  for (uint32_t number = 0; number < counts.size(); ++number) {
    if (word_of(number) != Vocabulary::kAbsent) state.count(word_of(number), counts[number]);
  }

  TokenStream stream = std::move(*state.stream);
  state.stream.reset();
  stream.context = &context;
  SequenceHash hash;
  stream.rewrite([&](std::span<const uint32_t> from, uint64_t /*position*/, uint32_t* to) {
    size_t size = 0;
    for (const uint32_t number : from) {
      const uint32_t id = number == Corpus::kRecordEnd ? number : word_of(number);
      if (id == Vocabulary::kAbsent && number != Corpus::kRecordEnd) continue;
      hash.add(uint64_t{id} + 1);
      to[size++] = id;
    }
    return size;
  });
  state.corpus = cut_into_chunks(std::move(stream), Share());
  state.corpus.hash = hash.value;
}

uint64_t NumberedText::records() const { return state_->records; }
uint64_t NumberedText::tokens() const { return state_->tokens; }
std::span<const uint64_t> NumberedText::counts() const { return state_->counts; }
uint64_t NumberedText::hash() const { return state_->corpus.hash; }

double train_given(const GivenModel& model, const NumberedText& text, const GivenRun& run,
                   const Context& context) {
  if (text.state().stream) throw UsageError("the text is not final");
  if (model.documents && model.documents->rows_of_records.offsets.size() != text.records() + 1)
    throw UsageError("each of the {} records needs a list of documents", text.records());
  return supervised(context, [&](const Context& inner) {
    return train_given(model, text.state().corpus, text.counts(), run, inner);
  });
}

GivenInference::GivenInference(const GivenModel& model, const GivenRun& run)
    : words_(model.counts.size()),
      settings_(std::make_shared<const InferenceSettings>(inference_settings(model, run))) {}

std::vector<float> GivenInference::infer(std::span<const uint32_t> words, const Tables& tables,
                                         const GivenRun& run) const {
  const size_t dim = std::max(tables.output.cols, tables.nodes.cols);
  const auto fits = [&](MatrixView<const float> table, bool is_needed) {
    return !is_needed || (table.rows == words_ && table.cols == dim);
  };
  if (!fits(tables.input, tables.input.rows > 0) ||
      !fits(tables.output, settings_->noise.has_value()) ||
      !fits(tables.nodes, !settings_->paths.ids.empty()) ||
      std::ranges::any_of(words, [&](uint32_t word) { return word >= words_; })) {
    throw UsageError("inference needs tables of one width, with a row for each of {} words",
                     words_);
  }
  std::vector<float> vector(dim);
  infer_document(*settings_, {tables.input, tables.output, tables.nodes},
                 {run.epochs, run.first_rate, run.last_rate, run.seed}, words, vector);
  return vector;
}

}  // namespace wordkiln
