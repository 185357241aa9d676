#include <array>

#include "app/drop_in/fasttext.h"
#include "app/errors.h"
#include "app/number_text.h"
#include "app/output.h"
#include "wordkiln/fasttext.h"
#include "wordkiln/model.h"

namespace wordkiln::app::fasttext {
namespace {

void dump_arguments(const TrainedModel& model) {
  constexpr std::array kLosses = {"hs", "ns", "softmax", "one-vs-all"};
  constexpr std::array kKinds = {"cbow", "sg", "sup"};
  const FastTextHeader header = fasttext_header(model);
  print(fmt::format(
      "dim {}\nws {}\nepoch {}\nminCount {}\nneg {}\nwordNgrams {}\nloss {}\nmodel {}\nbucket {}\n"
      "minn {}\nmaxn {}\nlrUpdateRate {}\nt {:g}\n",
      header.dim, header.window, header.epochs, header.min_count, header.negatives,
      header.word_ngrams, kLosses[header.loss - FastTextHeader::hs],
      kKinds[header.kind - FastTextHeader::cbow], header.buckets, header.shortest_ngram,
      header.longest_ngram, header.rate_update, header.subsample));
}

void dump_entries(const Vocabulary& names, std::string_view prefix, std::string_view type) {
  for (size_t id = 0; id < names.size(); ++id) {
    std::string name;
    append_name(name, fmt::format("{}{}", prefix, names[id]));
    print(fmt::format("{} {} {}\n", name, names.counts()[id], type));
  }
}

void dump_table(const Weights& table) {
  print(fmt::format("{} {}\n", table.rows(), table.cols()));

  std::string line;
  for (size_t id = 0; id < table.rows(); ++id) {
    line.clear();
    append_vector_line(line, table.row(id), kSixDigits);
    print(line.erase(line.size() - 2, 1));  // here fastText has no last space
  }
}

}  // namespace

void dump(const Call& call) {
  const std::string& part = call.words[1];
  if (part != "args" && part != "dict" && part != "input" && part != "output") {
    throw UsageError("dump: expected args, dict, input or output, but found {}", quote(part));
  }
  const TrainedModel model(call.words[0]);
  if (part == "args") return dump_arguments(model);
  if (part != "dict") return dump_table(Weights(model, part));
  print(fmt::format("{}\n", model.words().size() + model.labels().size()));
  dump_entries(model.words(), "", "word");
  dump_entries(model.labels(), label_prefix(model), "label");
}

}  // namespace wordkiln::app::fasttext
