#include <algorithm>
#include <numeric>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/fasttext/features.h"
#include "wordkiln/fasttext/file.h"
#include "wordkiln/io/output_file.h"
#include "wordkiln/text/subwords.h"
#include "wordkiln/vectors/word_vectors.h"

namespace wordkiln {
namespace {

using Header = FastTextHeader;

constexpr size_t kLevels = CodedTable::kLevels;
constexpr int32_t kDefaultRateUpdate = 100;

int32_t narrow(uint64_t value) {
  return static_cast<int32_t>(std::min<uint64_t>(value, INT32_MAX));
}

template <class Number>
Number metadata_or(const Model& model, const char* name, Number otherwise) {
  const auto entry = model.metadata.find(name);
  return entry == model.metadata.end() ? otherwise
                                       : parse_number<Number>(entry->second).value_or(otherwise);
}

Header::Loss loss_of(const Options& options) {
  if (options.loss == LossKind::hsigmoid) return Header::hs;
  if (options.loss == LossKind::one_vs_all) return Header::one_vs_all;
  // An embedding's loss has no bearing on its vectors, and gensim knows only two.
  const bool embeds = !is_fasttext_classifier(options);
  return embeds || options.loss == LossKind::negative_sampling ? Header::ns : Header::softmax;
}

// The centroids under which 8-bit codes mean to fastText what they mean to us.
std::vector<float> whole_number_centroids(size_t cols) {
  std::vector<float> centroids(kLevels * cols);
  for (size_t i = 0; i < centroids.size(); ++i) {
    centroids[i] = static_cast<float>(static_cast<int>(i % kLevels) - CodedTable::kZeroCode);
  }
  return centroids;
}

// Walks the layout once, to write it or, without a file, only to measure it.
class Writer {
 public:
  Writer(const Model& model, OutputFile* file)
      : model_(model),
        file_(file),
        header_(fasttext_header(model)),
        pruned_(model.metadata.contains(kPrunedKey)) {}

  uint64_t write() && {
    put(kFastTextMagic);
    put(kFastTextVersion);
    put(header_);
    put_dictionary();

    const WeightTable input(model_, kInputTable);
    const SubwordIndex index(model_, input.rows());
    const size_t words = model_.words.size();
    const bool quantised = stays_quantised(input);
    if (pruned_ && !quantised) throw Error("fastText's format holds a pruned model only quantised");
    put_table(input, words + (pruned_ ? kept_buckets().size() : index.buckets()), quantised,
              [&](size_t row) { return row < words || pruned_ ? row : index.row_of(row - words); });

    WeightTable output;
    if (is_classifier() || has_table(model_, kOutputTable)) output = {model_, kOutputTable};
    if (output.rows() > 0 && output.cols() != input.cols()) {
      throw Error("the model's tables differ in width; the file is damaged");
    }
    put_table(output, is_classifier() ? model_.labels.size() : words,
              quantised && output.coded() != nullptr, [](size_t row) { return row; });
    return size_;
  }

 private:
  bool is_classifier() const { return header_.kind == Header::supervised; }

  // gensim cannot read quantised vectors. A missing row needs a scale that is 0.
  bool stays_quantised(const WeightTable& input) const {
    if (input.coded() == nullptr) return false;
    const bool has_gaps = model_.tensors.contains(kSubwordBuckets);
    return pruned_ || (is_classifier() && (!has_gaps || input.coded()->has_scales()));
  }

  std::span<const uint32_t> kept_buckets() const {
    if (header_.buckets == 0 || !model_.tensors.contains(kSubwordBuckets)) return {};
    return model_.tensor(kSubwordBuckets).list<uint32_t>();
  }

  template <class T>
  void put_items(std::span<const T> items) {
    size_ += items.size_bytes();
    if (file_ != nullptr) file_->write_items(items);
  }
  template <class T>
  void put(const T& value) {
    put_items(std::span(&value, 1));
  }

  void put_dictionary() {
    const size_t labels = is_classifier() ? model_.labels.size() : 0;
    const auto counts = model_.words.counts();
    put(narrow(model_.words.size() + labels));
    put(narrow(model_.words.size()));
    put(narrow(labels));
    const uint64_t tokens = std::accumulate(counts.begin(), counts.end(), uint64_t{0});
    put(metadata_or<int64_t>(model_, kCorpusTokensKey, std::max(tokens, counts.size())));
    const auto kept = kept_buckets();
    put(pruned_ ? static_cast<int64_t>(kept.size()) : int64_t{-1});
    // A file of vectors has no counts, and readers divide by them.
    for (size_t id = 0; id < counts.size(); ++id) {
      put_entry("", model_.words[id], std::max<uint64_t>(counts[id], 1), false);
    }
    for (size_t id = 0; id < labels; ++id) {
      put_entry(label_prefix(model_), model_.labels[id], model_.labels.counts()[id], true);
    }
    for (size_t place = 0; pruned_ && place < kept.size(); ++place) {
      put(kept[place]);
      put(narrow(place));
    }
  }

  void put_entry(std::string_view prefix, std::string_view name, uint64_t count, bool is_label) {
    if (name.find('\0') != std::string_view::npos) {
      throw Error("fastText's format cannot hold {}, which has a NUL byte", quote(name));
    }
    put_items<char>(prefix);
    put_items<char>(name);
    put('\0');
    put(count);
    put(is_label);
  }

  // Row i of the file is row source(i) of `table`, or zero if the table has no such row.
  template <class Source>
  void put_table(const WeightTable& table, size_t rows, bool quantised, const Source& source) {
    put(quantised);
    if (quantised) put(table.coded()->has_scales());
    put(static_cast<int64_t>(rows));
    put(static_cast<int64_t>(header_.dim));
    if (quantised) return put_codes(*table.coded(), rows, source);
    put_rows<float>(rows, header_.dim, table.rows(), source,
                    [&](size_t id, float* out) { table.copy_row(id, out); });
  }

  template <class Source>
  void put_codes(const CodedTable& table, size_t rows, const Source& source) {
    const auto codes = table.codes.matrix<uint8_t>();
    if (rows * codes.cols > INT32_MAX) {
      throw Error("fastText's format holds at most {} bytes of codes; keep fewer rows", INT32_MAX);
    }
    put(narrow(rows * codes.cols));
    put_rows<uint8_t>(rows, codes.cols, codes.rows, source,
                      [&](size_t id, uint8_t* out) { std::copy_n(codes[id], codes.cols, out); });
    if (table.has_centroids()) {
      put_centroids(table.centroids.list<float>(), table.piece_width);
    } else {
      put_centroids(whole_number_centroids(table.cols), 1);
    }
    if (!table.has_scales()) return;
    const auto scale_codes = table.scale_codes.list<uint8_t>();
    put_rows<uint8_t>(rows, 1, codes.rows, source,
                      [&](size_t id, uint8_t* out) { *out = scale_codes[id]; });
    put_centroids(table.scales.list<float>(), 1);
  }

  template <class T, class Source, class Copy>
  void put_rows(size_t rows, size_t cols, size_t held, const Source& source, const Copy& copy) {
    if (file_ == nullptr) {
      size_ += rows * cols * sizeof(T);
      return;
    }
    const std::vector<T> zeros(cols);
    std::vector<T> values(cols);
    for (size_t row = 0; row < rows; ++row) {
      const size_t id = source(row);
      if (id < held) copy(id, values.data());
      put_items<T>(id < held ? values : zeros);
    }
  }

  void put_centroids(std::span<const float> centroids, size_t width) {
    const size_t cols = centroids.size() / kLevels;
    const size_t pieces = divide_up(cols, width);
    for (const size_t number : {cols, pieces, width, cols - (pieces - 1) * width})
      put(narrow(number));
    put_items(centroids);
  }

  const Model& model_;
  OutputFile* file_;
  Header header_;
  bool pruned_;
  uint64_t size_ = 0;
};

}  // namespace

FastTextHeader fasttext_header(const Model& model) {
  const Options& options = model.options;
  const auto* name = std::find(kFastTextKinds.begin(), kFastTextKinds.end(), options.model);
  if (name == kFastTextKinds.end()) {
    throw Error("fastText's format cannot hold a model of kind {}; export its vectors as word2vec",
                options.model);
  }
  const auto kind = static_cast<Header::Kind>(Header::cbow + (name - kFastTextKinds.begin()));
  const bool supervised = kind == Header::supervised;
  if (supervised && !is_fasttext_classifier(options)) {
    throw Error(
        "fastText's format cannot hold this classifier's features; train it with $compatible "
        "fasttext");
  }

  return {.dim = narrow(WeightTable(model, kInputTable).cols()),
          .window = metadata_or(model, kStatedWindowKey, narrow(options.window)),
          .epochs = metadata_or(model, kStatedEpochsKey, narrow(options.epochs)),
          .min_count = narrow(options.min_count),
          .negatives = narrow(options.negatives),
          .word_ngrams = metadata_or(model, kStatedWordNgramsKey,
                                     supervised ? narrow(options.word_ngrams) : 1),
          .loss = loss_of(options),
          .kind = kind,
          .buckets = narrow(bucket_count(model)),
          .shortest_ngram = narrow(options.char_ngrams.min),
          .longest_ngram = narrow(options.char_ngrams.max),
          .rate_update = metadata_or(model, kRateUpdateKey, kDefaultRateUpdate),
          .subsample = options.subsample};
}

void write_fasttext(const Model& model, const std::string& path) {
  OutputFile file(path, compression_named_by(path));
  const Model whole = with_vectors_as_input(model);
  Writer(whole, &file).write();
  file.commit();
}

uint64_t fasttext_file_size(const Model& model) { return Writer(model, nullptr).write(); }

}  // namespace wordkiln
