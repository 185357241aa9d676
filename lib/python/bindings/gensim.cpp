#include "wordkiln/gensim.h"

#include <array>
#include <bit>
#include <cstring>

#include "arrays.h"
#include "context.h"
#include "text.h"
#include "wordkiln/options.h"

namespace wordkiln::python {
namespace {

using Table = nb::ndarray<float, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

// The numbers of recent short words, each one cache miss away. A dict's keys and values lie all
// over the heap.
class ShortWords {
 public:
  static constexpr size_t kLongest = 11;

  template <class LookUp>
  uint32_t number_of(std::string_view word, const LookUp& look_up) {
    constexpr uint64_t kOddMixer = 0x9E3779B97F4A7C15;
    std::array<char, kLongest + 1> padded{};
    std::memcpy(padded.data(), word.data(), word.size());
    padded.back() = static_cast<char>(word.size() + 1);  // so that no word matches a free entry
    const auto key = std::bit_cast<Key>(padded);
    const uint64_t hash = ((uint64_t{key[1]} << 32 | key[0]) + key[2] * kOddMixer) * kOddMixer;
    Entry& entry = entries_[hash >> (64 - kBits)];
    if (std::memcmp(&entry.key, &key, sizeof key) != 0) entry = {key, look_up()};
    return entry.number;
  }

 private:
  using Key = std::array<uint32_t, 3>;
  struct Entry {
    Key key;
    uint32_t number;
  };
  static constexpr size_t kBits = 16;

  std::vector<Entry> entries_{size_t{1} << kBits};
};

// Gives tokens their numbers by a dict, so that they are equal when Python says so.
class SentenceReader {
 public:
  SentenceReader(NumberedText& text, nb::dict numbers, bool grows)
      : text_(text), numbers_(std::move(numbers)), grows_(grows) {}

  void read(nb::handle sentence) {
    if (PyList_CheckExact(sentence.ptr())) {
      read_list(sentence.ptr());
    } else {
      for (const nb::handle token : iterable(sentence)) add(token);
    }
    flush();
    text_.end_record();
    note_work();
  }

 private:
  static constexpr size_t kTokensAtOnce = 4096;
  static constexpr size_t kWorkBetweenPauses = 1 << 18;

  static nb::handle iterable(nb::handle sentence) {
    if (PySequence_Check(sentence.ptr()) || nb::hasattr(sentence, "__iter__")) return sentence;
    throw nb::type_error(("a sentence must be a list of tokens, not " + type_of(sentence)).c_str());
  }

  // Each token of a large corpus is a cache miss.
  void read_list(PyObject* tokens) {
    constexpr Py_ssize_t kAhead = 8;
    for (Py_ssize_t i = 0; i < PyList_Size(tokens); ++i) {
      if (i + kAhead < PyList_Size(tokens)) __builtin_prefetch(PyList_GetItem(tokens, i + kAhead));
      add(nb::borrow(PyList_GetItem(tokens, i)));
    }
  }

  void add(nb::handle token) {
    pending_.push_back(number_of(token));
    if (pending_.size() == kTokensAtOnce) flush();
    note_work();
  }

  uint32_t number_of(nb::handle token) {
    const std::optional<std::string_view> bytes = bytes_of(token.ptr());
    if (!bytes || bytes->size() > ShortWords::kLongest) return look_up(token);
    return recent_.number_of(*bytes, [&] { return look_up(token); });
  }

  // Python keeps the UTF-8 that it makes of a string beyond ASCII, so only a small share of the
  // tokens may be such.
  std::optional<std::string_view> bytes_of(PyObject* token) {
    constexpr size_t kTokensPerCopy = 16;
    if (!PyUnicode_CheckExact(token) || copies_ * kTokensPerCopy > work_) return std::nullopt;
    Py_ssize_t size = 0;
    const char* utf8 = PyUnicode_AsUTF8AndSize(token, &size);
    if (utf8 == nullptr) {  // a lone surrogate
      PyErr_Clear();
      return std::nullopt;
    }
    copies_ += size != PyUnicode_GetLength(token) ? 1 : 0;
    return std::string_view(utf8, size);
  }

  uint32_t look_up(nb::handle token) {
    if (PyObject* known = PyDict_GetItemWithError(numbers_.ptr(), token.ptr())) {
      const Py_ssize_t number = PyNumber_AsSsize_t(known, nullptr);
      if (number >= 0 && number < PyDict_Size(numbers_.ptr())) return number;
      PyErr_Clear();
      throw nb::value_error("key_to_index must number its keys from 0, without gaps");
    }
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    if (!grows_) return Vocabulary::kAbsent;
    const size_t number = numbers_.size();
    numbers_[token] = number;
    return number;
  }

  void flush() {
    text_.add(pending_);
    pending_.clear();
  }

  // Lets Ctrl-C and other threads in.
  void note_work() {
    if (++work_ % kWorkBetweenPauses != 0) return;
    without_gil([] {});
    check_signals();
  }

  NumberedText& text_;
  nb::dict numbers_;
  bool grows_;
  std::vector<uint32_t> pending_;
  size_t work_ = 0;

  ShortWords recent_;
  size_t copies_ = 0;
};

// Returns whether any sentence was a str.
bool add_sentences(NumberedText& text, nb::handle sentences, const nb::dict& numbers, bool grows) {
  SentenceReader reader(text, numbers, grows);
  bool has_text = false;
  for (const nb::handle sentence : sentences) {
    has_text = has_text || PyUnicode_Check(sentence.ptr());
    reader.read(sentence);
  }
  return has_text;
}

nb::list add_file(NumberedText& text, const Text& path, Caller& caller) {
  return names_of(caller.run([&](const Context& context) {
    return text.add(from_files({path}, {.input_format = InputFormat::text}), context);
  }));
}

// It keeps the arrays that it views.
struct Documents {
  Documents(std::string_view mode, Table table, List<uint64_t> offsets, List<uint32_t> rows,
            List<float> rates)
      : arrays(std::move(table), std::move(offsets), std::move(rows), std::move(rates)) {
    constexpr std::string_view kModes[] = {"dbow", "dbow_words", "dm"};
    given = {static_cast<DocMode>(parse_choice(mode, kModes)),
             view_of(std::get<0>(arrays)),
             {span_of(std::get<1>(arrays)), span_of(std::get<2>(arrays))},
             span_of(std::get<3>(arrays))};
  }

  std::tuple<Table, List<uint64_t>, List<uint32_t>, List<float>> arrays;
  GivenDocuments given{};
};

void make_inference(GivenInference* self, const List<uint64_t>& counts,
                    const List<double>& keep_chances, const List<uint64_t>& path_offsets,
                    const List<uint32_t>& path_nodes, const List<uint8_t>& path_bits,
                    size_t negatives, double noise_exponent, size_t window, bool shrinks) {
  new (self) GivenInference({.counts = span_of(counts),
                             .keep_chances = span_of(keep_chances),
                             .paths = {span_of(path_offsets), span_of(path_nodes)},
                             .path_bits = span_of(path_bits)},
                            {.window = window,
                             .shrinks_windows = shrinks,
                             .negatives = negatives,
                             .noise_exponent = noise_exponent});
}

Array<float> infer(const GivenInference& self, const std::vector<uint32_t>& words,
                   const FixedTable& input, const FixedTable& output, const FixedTable& nodes,
                   size_t epochs, double first_rate, double last_rate, uint64_t seed) {
  const GivenRun run{
      .epochs = epochs, .first_rate = first_rate, .last_rate = last_rate, .seed = seed};
  const GivenInference::Tables tables{view_of(input), view_of(output), view_of(nodes)};
  return to_array(without_gil([&] { return self.infer(words, tables, run); }));
}

double train_tables(const NumberedText& text, const GivenRun& run, Caller& caller,
                    const List<uint64_t>& counts, const List<double>& keep_chances,
                    const Table& input, const List<uint64_t>& word_offsets,
                    const List<uint32_t>& word_rows, const List<float>& input_rates,
                    const Table& output, float score_offset, const Table& nodes,
                    const List<uint64_t>& path_offsets, const List<uint32_t>& path_nodes,
                    const List<uint8_t>& path_bits, const Documents* documents) {
  const GivenModel model{
      .counts = span_of(counts),
      .keep_chances = span_of(keep_chances),
      .input = view_of(input),
      .word_rows = {span_of(word_offsets), span_of(word_rows)},
      .input_rates = span_of(input_rates),
      .output = view_of(output),
      .score_offset = score_offset,
      .nodes = view_of(nodes),
      .paths = {span_of(path_offsets), span_of(path_nodes)},
      .path_bits = span_of(path_bits),
      .documents = documents != nullptr ? std::optional(documents->given) : std::nullopt};
  return caller.run([&](const Context& context) { return train_given(model, text, run, context); });
}

}  // namespace

void bind_gensim(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<NumberedText>(module, "NumberedText")
      .def(nb::init<>())
      .def("add_sentences", add_sentences)
      .def("add_file", add_file)
      .def("finish",
           [](NumberedText& self, const List<uint32_t>& words, Caller& caller) {
             caller.run([&](const Context& context) { self.finish(span_of(words), context); });
           })
      .def("counts",
           [](const NumberedText& self) {
             return to_array(std::vector(self.counts().begin(), self.counts().end()));
           })
      .def_prop_ro("records", &NumberedText::records)
      .def_prop_ro("tokens", &NumberedText::tokens)
      .def_prop_ro("hash", &NumberedText::hash);
  nb::class_<GivenRun>(module, "GivenRun")
      .def(nb::init<bool, size_t, bool, size_t, double, size_t, double, double, double, bool, bool,
                    uint64_t>(),
           "skipgram"_a, "window"_a, "shrinks_windows"_a, "negatives"_a, "noise_exponent"_a,
           "epochs"_a, "first_rate"_a, "last_rate"_a, "peak_rate"_a, "is_pretrained"_a,
           "measures_loss"_a, "seed"_a);
  nb::class_<Documents>(module, "GivenDocuments")
      .def(nb::init<std::string_view, Table, List<uint64_t>, List<uint32_t>, List<float>>(),
           "mode"_a, "table"_a.noconvert(), "offsets"_a, "rows"_a, "rates"_a);
  nb::class_<GivenInference>(module, "GivenInference")
      .def("__init__", make_inference)
      .def("infer", infer);
  // A table that had to be converted would be trained in a copy.
  module.def("train_given", train_tables, "text"_a, "run"_a, "context"_a, "counts"_a,
             "keep_chances"_a, "input"_a.noconvert(), "word_offsets"_a, "word_rows"_a,
             "input_rates"_a, "output"_a.noconvert(), "score_offset"_a, "nodes"_a.noconvert(),
             "path_offsets"_a, "path_nodes"_a, "path_bits"_a, "documents"_a.none());
}

}  // namespace wordkiln::python
