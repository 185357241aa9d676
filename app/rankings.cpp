#include "app/rankings.h"

#include "app/errors.h"
#include "app/number_text.h"
#include "app/output.h"
#include "app/table.h"

namespace wordkiln::app {
namespace {

void print_columns(std::string_view title, std::span<const NamedScore> answers) {
  std::vector<TableRow> rows;
  for (const auto [name, score] : answers) {
    rows.push_back({std::string(name), fmt::format("{:.3f}", score)});
  }
  print(printable(title) + '\n');
  print_table(std::move(rows));
}

void print_tsv(std::string_view prefix, std::span<const NamedScore> answers) {
  std::string lines;
  for (const auto [name, score] : answers) {
    append_tsv(lines += prefix, name);
    append_number(lines += '\t', score, kSixDecimals);
    lines += '\n';
  }
  print(lines);
}

}  // namespace

void print_ranking(std::string_view title, bool shows_title, std::span<const NamedScore> answers) {
  static const bool for_people = output_is_terminal();
  if (for_people) return print_columns(title, answers);
  std::string prefix;
  if (shows_title) {
    append_tsv(prefix, title);
    prefix += '\t';
  }
  print_tsv(prefix, answers);
}

std::vector<uint32_t> read_candidates(const Vectors& vectors, const Source& list,
                                      const Context& context) {
  const auto records = list->open(Reading::queries, context);
  std::vector<uint32_t> ids;
  for (Record record; records->next(record);) {
    for (const std::string& word : vectors.words_in(record)) ids.push_back(vectors.find(word));
  }
  const size_t unknown = std::erase(ids, Vocabulary::kAbsent);
  if (ids.empty() && unknown == 0) throw Error("{}: it lists no words", list->name());
  if (ids.empty()) throw Error("{}: none of its words is in the model", list->name());
  if (unknown > 0) {
    context.warn(fmt::format("{}: {} of its {} words are not in the model", list->name(), unknown,
                             unknown + ids.size()));
  }
  return ids;
}

}  // namespace wordkiln::app
