#include <algorithm>
#include <chrono>
#include <deque>

#include "arrays.h"
#include "context.h"
#include "text.h"
#include "wordkiln/fasttext.h"

namespace wordkiln::python {
namespace {

// Less text than this is answered sooner than another thread could take the GIL.
constexpr size_t kBytesWorthTheGil = 2048;

// A list is answered in parts, with a look for Ctrl-C after each. They grow while they are quick.
constexpr size_t kFirstPartLines = 256;
constexpr size_t kMostPartBytes = 8 << 20;
constexpr std::chrono::milliseconds kQuickPart{30};

// The bytes of a str, which last as long as it does, or else as long as `copies`.
template <class Copies>
std::string_view text_of(nb::handle text, Copies& copies) {
  if (PyUnicode_Check(text.ptr())) {
    Py_ssize_t size = 0;
    if (const char* utf8 = PyUnicode_AsUTF8AndSize(text.ptr(), &size))
      return {utf8, static_cast<size_t>(size)};
    PyErr_Clear();
  }
  if (read_text(text, copies.emplace_back())) return copies.back();
  throw nb::type_error(("a line must be a str, not " + type_of(text)).c_str());
}

std::string_view one_line(std::string_view text) {
  if (text.find('\n') == std::string_view::npos) return text;
  throw nb::value_error("predict processes one line at a time; remove the '\\n'");
}

size_t count_of(int64_t k) {
  if (k > 0 || k == -1) return static_cast<size_t>(k);
  throw nb::value_error("k must be 1 or more, or -1 for all labels");
}

class Labeller {
 public:
  Labeller(const TrainedModel& model, std::vector<nb::str> names)
      : model_(model), prototype_(model_), names_(std::move(names)) {
    if (names_.size() != model.labels().size()) throw nb::value_error("each label needs a name");
  }

  Labeller(const Labeller&) = delete;

  nb::tuple one(nb::handle text, int64_t k, float threshold) {
    std::vector<std::string> copies;
    return answer(one_line(text_of(text, copies)), true, count_of(k), threshold);
  }

  nb::tuple first_line(nb::handle text, int64_t k, float threshold) {
    std::vector<std::string> copies;
    const std::string_view all = text_of(text, copies);
    const size_t end = all.find('\n');
    return answer(all.substr(0, end), end != std::string_view::npos, count_of(k), threshold);
  }

  Array<float> hidden(nb::handle text) {
    std::vector<std::string> copies;
    const Lease lease(*this);
    lease.encode(one_line(text_of(text, copies)), true);
    const std::span<const float> vector = lease.worker->classifier.hidden();
    return to_array(std::vector(vector.begin(), vector.end()));
  }

  // The labels of each line, the probabilities of all, and the most labels that a line has.
  nb::tuple many(nb::handle texts, int64_t k, float threshold, size_t threads) {
    const size_t count = count_of(k);
    const nb::object held = checked(PySequence_Tuple(texts.ptr()));  // a list could be changed
    const size_t size = nb::len(held);
    const Lease lease(*this);
    Answers answers;
    std::vector<std::string_view> lines;
    for (size_t done = 0, part = kFirstPartLines; done < size; done += lines.size()) {
      const auto start = std::chrono::steady_clock::now();
      std::deque<std::string> copies;
      lines.clear();
      size_t bytes = 0;
      for (size_t at = done; at < std::min(size, done + part) && bytes < kMostPartBytes; ++at) {
        lines.push_back(one_line(text_of(PyTuple_GetItem(held.ptr(), at), copies)));
        bytes += lines.back().size() + 1;
      }
      const auto rank = [&] {
        return lease.worker->classifier.rank_lines(lines, count, threshold, threads);
      };
      append(bytes < kBytesWorthTheGil ? rank() : without_gil(rank), answers);
      check_signals();
      if (std::chrono::steady_clock::now() - start < kQuickPart) part = 2 * lines.size();
    }
    return nb::make_tuple(answers.labels, to_array(std::move(answers.probabilities)), answers.most);
  }

 private:
  struct Worker {
    explicit Worker(const FastTextClassifier& prototype) : classifier(prototype) {}

    FastTextClassifier classifier;
    std::vector<Prediction> best;
  };

  // A worker for one call. The GIL guards the idle ones, so a fork finds no lock held.
  struct Lease {
    explicit Lease(Labeller& labeller) : idle(labeller.idle_) {
      if (idle.empty()) idle.push_back(std::make_unique<Worker>(labeller.prototype_));
      worker = std::move(idle.back());
      idle.pop_back();
    }
    Lease(const Lease&) = delete;
    ~Lease() { idle.push_back(std::move(worker)); }

    void encode(std::string_view line, bool ends_line) const {
      const auto work = [&] { return worker->classifier.encode_line(line, ends_line); };
      line.size() < kBytesWorthTheGil ? work() : without_gil(work);
    }

    std::vector<std::unique_ptr<Worker>>& idle;
    std::unique_ptr<Worker> worker;
  };

  struct Answers {
    nb::list labels;
    std::vector<float> probabilities;
    size_t most = 0;
  };

  nb::tuple answer(std::string_view line, bool ends_line, size_t k, float threshold) {
    const Lease lease(*this);
    std::vector<Prediction>& best = lease.worker->best;
    lease.encode(line, ends_line);
    lease.worker->classifier.rank(k, threshold, best);
    const auto size = static_cast<Py_ssize_t>(best.size());
    const nb::object labels = checked(PyTuple_New(size));
    const nb::object probabilities = checked(PyTuple_New(size));
    for (Py_ssize_t i = 0; i < size; ++i) {
      PyTuple_SetItem(labels.ptr(), i, names_[best[i].id].inc_ref().ptr());
      PyTuple_SetItem(probabilities.ptr(), i, nb::float_(best[i].probability).release().ptr());
    }
    return nb::make_tuple(labels, probabilities);
  }

  void append(const RankedLines& ranked, Answers& answers) const {
    size_t next = 0;
    for (const size_t end : ranked.ends) {
      answers.most = std::max(answers.most, end - next);
      const nb::object labels = checked(PyList_New(static_cast<Py_ssize_t>(end - next)));
      for (Py_ssize_t i = 0; next < end; ++i, ++next) {
        PyList_SetItem(labels.ptr(), i, names_[ranked.predictions[next].id].inc_ref().ptr());
        answers.probabilities.push_back(ranked.predictions[next].probability);
      }
      answers.labels.append(labels);
    }
  }

  TrainedModel model_;
  FastTextClassifier prototype_;
  std::vector<nb::str> names_;
  std::vector<std::unique_ptr<Worker>> idle_;
};

nb::list tallies_of(const FastTextTest& test) {
  nb::list all;
  for (const FastTextTest::Tally& tally : test.labels)
    all.append(nb::make_tuple(tally.gold, tally.precision(), tally.recall(), tally.f1()));
  return all;
}

nb::tuple outcomes_of(const FastTextTest& test) {
  std::vector<uint32_t> labels;
  std::vector<float> scores;
  std::vector<uint8_t> gold;
  for (const FastTextTest::Outcome& outcome : test.outcomes) {
    labels.push_back(outcome.label);
    scores.push_back(outcome.probability.value_or(-1));
    gold.push_back(outcome.is_gold ? 1 : 0);
  }
  return nb::make_tuple(to_array(std::move(labels)), to_array(std::move(scores)),
                        to_array(std::move(gold)));
}

}  // namespace

void bind_fasttext_classifier(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Labeller>(module, "FastTextClassifier")
      .def(nb::init<const TrainedModel&, std::vector<nb::str>>())
      .def("one", &Labeller::one, "text"_a.none(), "k"_a, "threshold"_a)
      .def("first_line", &Labeller::first_line, "text"_a.none(), "k"_a, "threshold"_a)
      .def("hidden", &Labeller::hidden, "text"_a.none())
      .def("many", &Labeller::many);
  nb::class_<FastTextTest>(module, "FastTextTest")
      .def("summary",
           [](const FastTextTest& self) {
             return nb::make_tuple(self.examples, self.total().precision(), self.total().recall());
           })
      .def("tallies", tallies_of)
      .def("outcomes", outcomes_of);
  module.def("test_fasttext", [](const TrainedModel& model, const Text& path, int64_t k,
                                 float threshold, bool keeps_outcomes, Caller& caller) {
    const FastTextTestOptions options{count_of(k), threshold, keeps_outcomes};
    return caller.run(
        [&](const Context& context) { return test_fasttext(model, path, options, context); });
  });
}

}  // namespace wordkiln::python
