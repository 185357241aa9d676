#include <algorithm>
#include <cstring>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/fasttext/features.h"
#include "wordkiln/fasttext/file.h"
#include "wordkiln/formats/wk_file.h"
#include "wordkiln/io/record_reader.h"
#include "wordkiln/text/subwords.h"

namespace wordkiln {
namespace {

using Header = FastTextHeader;

constexpr int32_t kNoVersion = 0;  // of a file without the magic number
constexpr int32_t kFirstVersion = 11;
constexpr int32_t kWidest = 65'536;
// A text costs its length times these, so a damaged header must not make them huge.
constexpr int32_t kLongestNgram = 255;
constexpr size_t kSmallestEntry = 1 + sizeof(int64_t) + 1;

template <class T>
T value_at(std::string_view bytes, size_t offset) {
  T value{};
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

bool is_plausible(const Header& header) {
  return header.dim >= 1 && header.dim <= kWidest && header.loss >= Header::hs &&
         header.loss <= Header::one_vs_all && header.kind >= Header::cbow &&
         header.kind <= Header::supervised && header.buckets >= 0;
}

// Settings that only mattered in training are brought into the ranges of our options.
Options options_of(const Header& header, int32_t version) {
  constexpr LossKind kLosses[] = {LossKind::hsigmoid, LossKind::negative_sampling,
                                  LossKind::softmax, LossKind::one_vs_all};

  const bool supervised = header.kind == Header::supervised;
  Options options;
  options.model = kFastTextKinds[header.kind - Header::cbow];
  options.loss = kLosses[header.loss - Header::hs];
  options.compatible = Compatibility::fasttext;
  options.tokenizer = TokenizerKind::ascii;
  options.noise_exponent = 0.5;
  options.dim = header.dim;
  options.window = std::clamp(header.window, 1, 10'000);
  options.epochs = std::clamp(header.epochs, 1, 1'000'000);
  options.min_count = std::max(header.min_count, 0);
  options.negatives = std::clamp(header.negatives, 0, 100'000);
  options.subsample = header.subsample > 0 ? std::min(header.subsample, 1.0) : 0;
  if (supervised) options.lr = kAutoReal;  // the file does not say
  if (header.buckets == 0) return options;

  options.buckets = header.buckets;
  if (supervised) options.word_ngrams = std::max(header.word_ngrams, 1);
  const int32_t shortest = std::max(header.shortest_ngram, 1);
  // Before version 12, classifiers ignored these settings.
  if (header.longest_ngram >= shortest && (!supervised || version > kFirstVersion)) {
    options.char_ngrams = {static_cast<size_t>(shortest),
                           static_cast<size_t>(header.longest_ngram)};
  }
  if (std::max(options.word_ngrams, options.char_ngrams.max) > kLongestNgram) {
    throw Error("its n-grams are longer than the limit of {}", kLongestNgram);
  }
  return options;
}

class Reader {
 public:
  Reader(const MappedFile& file, int32_t version)
      : file_(file), rest_(file.bytes()), version_(version) {}

  Model read() && {
    if (version_ != kNoVersion) take(2, sizeof(int32_t));
    const auto header = value<Header>();
    if (!is_plausible(header)) throw Error("its dimension, loss or kind of model is out of range");
    model_.options = options_of(header, version_);
    model_.metadata[kSourceFormatKey] = "fasttext";
    model_.metadata[kRateUpdateKey] = std::to_string(header.rate_update);
    for (const auto& [key, stated] :
         {std::pair(kStatedWindowKey, header.window), std::pair(kStatedEpochsKey, header.epochs),
          std::pair(kStatedWordNgramsKey, header.word_ngrams)}) {
      if (stated < 1) model_.metadata[key] = std::to_string(stated);
    }

    const int64_t kept_buckets = read_dictionary();
    part_ = "input table";
    const bool quantised = version_ != kNoVersion && flag();
    if (kept_buckets >= 0 && !quantised) throw Error("it is pruned but not quantised");
    const size_t words = model_.words.size();
    read_table(kInputTable, words + (kept_buckets >= 0 ? kept_buckets : header.buckets), quantised);
    part_ = "output table";
    const bool output_flag = version_ != kNoVersion && flag();
    read_table(kOutputTable, is_classifier() ? model_.labels.size() : words,
               quantised && output_flag);
    if (!rest_.empty()) throw Error("{} bytes follow its last table", rest_.size());
    return std::move(model_);
  }

 private:
  bool is_classifier() const { return is_fasttext_classifier(model_.options); }

  void require(uint64_t count, size_t item_bytes) const {
    if (count > rest_.size() / item_bytes) throw Error("it ends inside its {}", part_);
  }
  const char* take(uint64_t count, size_t item_bytes) {
    require(count, item_bytes);
    const char* start = rest_.data();
    rest_.remove_prefix(count * item_bytes);
    return start;
  }
  template <class T>
  T value() {
    return value_at<T>({take(1, sizeof(T)), sizeof(T)}, 0);
  }
  template <class T>
  uint64_t count() {
    const T number = value<T>();
    if (number < 0) throw Error("its {} has a negative count", part_);
    return number;
  }
  bool flag() { return value<uint8_t>() != 0; }

  // Returns how many buckets pruning has kept, or -1.
  int64_t read_dictionary() {
    part_ = "dictionary";
    const uint64_t entries = count<int32_t>();
    const uint64_t words = count<int32_t>();
    const uint64_t labels = count<int32_t>();
    model_.metadata[kCorpusTokensKey] = std::to_string(count<int64_t>());
    const int64_t kept_buckets = version_ == kNoVersion ? -1 : value<int64_t>();
    if (entries != words + labels) {
      throw Error("it has {} entries, but {} words and {} labels", entries, words, labels);
    }
    require(entries, kSmallestEntry);
    model_.words = read_entries(words, false);
    const Vocabulary names = read_entries(labels, true);
    if (is_classifier()) adopt_labels(names);
    if (kept_buckets >= 0) read_kept_buckets(kept_buckets);
    return kept_buckets;
  }

  // The names stay in the file.
  Vocabulary read_entries(uint64_t entries, bool are_labels) {
    struct Held {
      MappedFile file;
      std::vector<uint64_t> starts;
      std::vector<uint64_t> counts;
    };
    const auto held = std::make_shared<Held>(
        Held{file_, std::vector<uint64_t>(entries + 1), std::vector<uint64_t>(entries)});
    const std::string_view bytes = rest_;
    for (uint64_t id = 0; id < entries; ++id) {
      const size_t length = std::min(rest_.find('\0'), rest_.size());
      const std::string_view name(take(length + 1, 1), length);
      held->counts[id] = count<int64_t>();
      if (flag() != are_labels) throw Error("its words and labels are mixed at {}", quote(name));
      held->starts[id + 1] = bytes.size() - rest_.size();
    }
    return Vocabulary({bytes, held->starts, held->counts, /*gap=*/kSmallestEntry, held});
  }

  // The file does not say what -label was, so labels with another prefix keep it.
  void adopt_labels(const Vocabulary& names) {
    if (names.empty()) throw Error("it is a classifier without labels");
    std::string_view prefix = kLabelPrefix;
    for (size_t id = 0; id < names.size(); ++id) {
      if (!names[id].starts_with(prefix)) prefix = "";
    }
    if (prefix.empty()) model_.metadata[kLabelPrefixKey] = "";
    for (size_t id = 0; id < names.size(); ++id) {
      model_.labels.add(names[id].substr(prefix.size()), names.counts()[id]);
    }
  }

  void read_kept_buckets(uint64_t kept) {
    part_ = "list of buckets";
    require(kept, 2 * sizeof(int32_t));
    std::vector<uint32_t> buckets(kept, SubwordIndex::kNoRow);
    for (uint64_t i = 0; i < kept; ++i) {
      const uint64_t bucket = count<int32_t>();
      const uint64_t place = count<int32_t>();
      if (bucket >= model_.options.buckets || place >= kept ||
          buckets[place] != SubwordIndex::kNoRow) {
        throw Error("it keeps bucket {} at place {}, which cannot be", bucket, place);
      }
      buckets[place] = bucket;
    }
    model_.tensors[kSubwordBuckets] = Tensor::of(std::move(buckets));
    model_.metadata[kPrunedKey] = "true";
  }

  template <class T>
  Tensor mapped_matrix(size_t rows, size_t cols) {
    const char* data = take(rows, cols * sizeof(T));
    return {element_type_of<T>(), {rows, cols}, cols, data, file_.owner()};
  }

  void read_table(const std::string& name, size_t rows, bool quantised) {
    const bool has_scales = quantised && flag();
    const uint64_t found_rows = count<int64_t>();
    const uint64_t cols = count<int64_t>();
    if (found_rows != rows || cols != model_.options.dim) {
      throw Error("its {} is {}x{} where {}x{} is due", part_, found_rows, cols, rows,
                  model_.options.dim);
    }
    if (!quantised) {
      model_.tensors[name] = mapped_matrix<float>(rows, cols);
      return;
    }
    const uint64_t code_bytes = count<int32_t>();
    const char* codes = take(code_bytes, 1);
    CodedTable table{cols};
    table.centroids = read_centroids(cols, table.piece_width);
    const size_t pieces = divide_up(cols, table.piece_width);
    if (code_bytes != rows * pieces) throw Error("its {} has the wrong number of codes", part_);
    table.codes = {ElementType::u8, {rows, pieces}, pieces, codes, file_.owner()};
    if (has_scales) {
      table.scale_codes = {ElementType::u8, {rows}, 1, take(rows, 1), file_.owner()};
      size_t width = 0;
      table.scales = read_centroids(1, width);
    }
    table.store(model_, name);
  }

  // They are small, so they are copied to where floats are aligned.
  Tensor read_centroids(size_t cols, size_t& piece_width) {
    const uint64_t found_cols = count<int32_t>();
    const uint64_t pieces = count<int32_t>();
    const uint64_t width = count<int32_t>();
    const uint64_t last_width = count<int32_t>();
    if (found_cols != cols || width == 0 || pieces != divide_up(cols, width) ||
        last_width != cols - (pieces - 1) * width) {
      throw Error("the pieces of its {} do not add up to a row", part_);
    }
    piece_width = std::min(width, cols);
    const char* bytes = take(CodedTable::kLevels * cols, sizeof(float));
    std::vector<float> centroids(CodedTable::kLevels * cols);
    std::memcpy(centroids.data(), bytes, centroids.size() * sizeof(float));
    return Tensor::of(std::move(centroids));
  }

  const MappedFile& file_;
  std::string_view rest_;
  int32_t version_;
  std::string_view part_ = "header";
  Model model_;
};

bool has_magic(std::string_view bytes) {
  return bytes.size() >= sizeof(int32_t) && value_at<int32_t>(bytes, 0) == kFastTextMagic;
}

}  // namespace

bool is_fasttext_file(std::string_view bytes) {
  return has_magic(bytes) ||
         (bytes.size() >= sizeof(Header) && is_plausible(value_at<Header>(bytes, 0)));
}

Model read_fasttext(const MappedFile& file) {
  const std::string_view bytes = file.bytes();
  const bool has_version = has_magic(bytes) && bytes.size() >= 2 * sizeof(int32_t);
  const int32_t version = has_version ? value_at<int32_t>(bytes, sizeof(int32_t)) : kNoVersion;
  if (has_version && (version < kFirstVersion || version > kFastTextVersion)) {
    throw Error("{}: this fastText file has format version {}, and wordkiln reads {} and {}",
                file.name(), version, kFirstVersion, kFastTextVersion);
  }
  try {
    return Reader(file, version).read();
  } catch (const Error& cause) {
    throw Error("{}: the fastText model is damaged: {}; copy or download it again", file.name(),
                cause.marked());
  }
}

}  // namespace wordkiln
