#include "embedding_stream.h"
#include "model_state.h"
#include "wordkiln/base/supervise.h"
#include "wordkiln/data/record_pipeline.h"
#include "wordkiln/formats/npy_file.h"
#include "wordkiln/io/output_file.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/io/spill_array.h"
#include "wordkiln/vectors/pooling.h"

namespace wordkiln {
namespace {

constexpr size_t kBatchRecords = 64;
constexpr std::string_view kGotZeros = "texts that have no known word, and got zeros";

class EmbeddingWorker final : public RecordWorker {
 public:
  EmbeddingWorker(Embedder embed, const TakeVector& take, const Context& context)
      : embed_(std::move(embed)), take_(take), context_(context) {}

  void process(std::span<const Record> batch) override {
    records_ = batch;
    values_.clear();
    for (const Record& record : batch) {
      context_.check_stop();
      const std::span<const float> vector = embed_(record);
      values_.insert(values_.end(), vector.begin(), vector.end());
    }
  }

  void deliver() override {
    const MatrixView<const float> rows{values_.data(), records_.size(),
                                       values_.size() / records_.size()};
    for (size_t i = 0; i < rows.rows; ++i) take_(records_[i], rows.row(i));
  }

 private:
  Embedder embed_;
  const TakeVector& take_;
  const Context& context_;
  std::span<const Record> records_;
  std::vector<float> values_;
};

// The header holds the number of rows, so they wait until all are known.
class NpyWriter {
 public:
  NpyWriter(size_t dim, const Context& context)
      : dim_(dim), values_(context.temp_dir), names_(context.temp_dir) {}

  void add(std::string_view name, std::span<const float> vector) {
    values_.append(vector);
    has_names_ |= !name.empty();
    std::string line;
    append_listed(line, name);
    names_.append(line);
  }

  void write(const std::string& path, std::string_view entries, const Context& context) const {
    const size_t rows = values_.size() / dim_;
    OutputFile file(path, compression_named_by(path));
    file.write(npy_header(rows, dim_));
    file.write_items(values_.items());
    std::optional<OutputFile> list;
    if (has_names_) list.emplace(npy_list_path(path, entries)).write_items(names_.items());
    file.commit();
    if (list) {
      list->commit();
    } else if (file_exists(npy_list_path(path, entries))) {
      context.warn(
          fmt::format("{}: it is from an earlier run, and these texts have no {}; remove it",
                      printable(npy_list_path(path, entries)), entries));
    }
    context.note(fmt::format(
        "wrote {} vectors of dimension {} to {}{}", rows, dim_, printable(path),
        list ? fmt::format(", and their {} to {}", entries, printable(npy_list_path(path, entries)))
             : ""));
  }

 private:
  size_t dim_;
  SpillArray<float> values_;
  SpillArray<char> names_;
  bool has_names_ = false;
};

}  // namespace

void stream_embeddings(const Embedder& embed, const RecordSource& source, const TakeVector& take,
                       std::string_view unknown_texts, const Context& context) {
  const auto stream = source.open(Reading::queries, context);
  uint64_t count = 0;
  uint64_t zeros = 0;
  const TakeVector counting = [&](const Record& record, std::span<const float> vector) {
    if (is_zero(vector)) ++zeros;
    if (++count % kBatchRecords == 0) context.update({"embedding", std::nullopt, count, "texts"});
    take(record, vector);
  };
  process_records(
      *stream, context.thread_count(),
      [&] { return std::make_unique<EmbeddingWorker>(embed, counting, context); }, kBatchRecords);
  if (zeros > 0) context.warn(fmt::format("{}: {}", unknown_texts, zeros));
}

Embedder make_embedder(const TrainedModel& model, Pooling pooling) {
  return [model, embedder = model.state().embedder(pooling)](const Record& record) {
    return embedder(record);
  };
}

Embeddings embed(const TrainedModel& model, const Source& source, const Context& context,
                 Pooling pooling) {
  return supervised(context, [&](const Context& inner) {
    const Embedder embedder = make_embedder(model, pooling);
    Embeddings all{embedder({}).size()};
    const auto append = [&](const Record& /*record*/, std::span<const float> vector) {
      all.values.insert(all.values.end(), vector.begin(), vector.end());
    };
    stream_embeddings(embedder, *source, append, kGotZeros, inner);
    return all;
  });
}

void write_text_vectors(const TrainedModel& model, const Source& source, const std::string& path,
                        Pooling pooling, const Context& context) {
  check_output(path, {&model.path(), 1});
  supervise(context, [&](const Context& inner) {
    const Embedder embedder = make_embedder(model, pooling);
    NpyWriter writer(embedder({}).size(), inner);
    const auto add = [&](const Record& record, std::span<const float> vector) {
      writer.add(record.id, vector);
    };
    stream_embeddings(embedder, *source, add, kGotZeros, inner);
    writer.write(path, "ids", inner);
  });
}

void write_word_vectors(const Vectors& vectors, const Source& source, const std::string& path,
                        const Context& context) {
  supervise(context, [&](const Context& inner) {
    NpyWriter writer(vectors.dim(), inner);
    std::vector<float> vector(vectors.dim());
    uint64_t unknown = 0;
    const auto stream = source->open(Reading::queries, inner);
    for (Record record; stream->next(record);) {
      for (const std::string& word : vectors.words_in(record)) {
        if (!vectors.lookup(word, vector)) ++unknown;
        writer.add(word, vector);
      }
    }
    if (unknown > 0)
      inner.warn(fmt::format("words that are not in the model, and got zeros: {}", unknown));
    writer.write(path, "words", inner);
  });
}

}  // namespace wordkiln
