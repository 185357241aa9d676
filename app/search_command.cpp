#include "app/search_command.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "app/model_arguments.h"
#include "app/output.h"
#include "app/table.h"
#include "wordkiln/base/json.h"
#include "wordkiln/formats/model_file.h"
#include "wordkiln/io/escape.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/io/record_reader.h"

namespace wordkiln::app {
namespace {

void print_json(std::string_view title, const Neighbors& neighbors, const Vocabulary& words) {
  JsonWriter json;
  json.begin_object().field("query", title).key("neighbors").begin_array();
  for (const auto [id, cosine] : neighbors) {
    json.begin_object().field("word", words[id]).field("similarity", cosine).end_object();
  }
  print(json.end_array().end_object().text() + '\n');
}

void print_columns(std::string_view title, const Neighbors& neighbors, const Vocabulary& words) {
  std::vector<TableRow> rows;
  for (const auto [id, cosine] : neighbors) {
    rows.push_back({std::string(words[id]), fmt::format("{:.3f}", cosine)});
  }
  print(printable(title) + '\n');
  print_table(std::move(rows));
}

void print_tsv(std::string_view prefix, const Neighbors& neighbors, const Vocabulary& words) {
  std::string lines;
  std::array<char, 16> digits{};
  for (const auto [id, cosine] : neighbors) {
    append_tsv(lines += prefix, words[id]);
    char* end =
        std::to_chars(digits.begin(), digits.end(), cosine, std::chars_format::fixed, 6).ptr;
    (lines += '\t').append(digits.data(), end) += '\n';
  }
  print(lines);
}

}  // namespace

void SearchCommand::declare_search(Arguments& arguments) {
  arguments.count("-k", k_, 1, UINT32_MAX, "How many words to give. Default: 10.");
  arguments.text("--among", "FILE", among_, "Answer only with the words that this file lists.");
  arguments.flag("--json", json_, "Print one JSON object for each query.");
  arguments.threads(threads_);
  arguments.reading(reading_);
}

void SearchCommand::open(Progress& progress) {
  model_ = load_model(model_path_);
  vectors_.emplace(vectors_of(model_, model_path_));
  if (among_.empty()) {
    search_.emplace(*vectors_, vectors_->size(), threads_);
  } else {
    search_.emplace(*vectors_, read_candidates(progress), threads_);
  }
}

std::vector<uint32_t> SearchCommand::read_candidates(Progress& progress) const {
  RecordStream records({&among_, 1}, reading_, Reading::queries, progress);
  std::vector<uint32_t> ids;
  for (Record record; records.next(record);) {
    for (const std::string& word : words_in(record)) ids.push_back(vectors_->find(word));
  }
  const size_t unknown = std::erase(ids, Vocabulary::kAbsent);
  if (ids.empty()) throw Error("{}: none of its words is in the model", records.name());
  if (unknown > 0) {
    progress.warn(fmt::format("{}: {} of its {} words are not in the model", records.name(),
                              unknown, unknown + ids.size()));
  }
  return ids;
}

void SearchCommand::require_known(std::span<const std::string> words) const {
  for (const std::string& word : words) required_vector(*vectors_, word, model_path_);
}

void SearchCommand::answer_arguments(std::span<const Question> questions, Progress& progress) {
  for (const Question& question : questions) {
    require_known(question.plus);
    require_known(question.minus);
  }
  shows_titles_ = questions.size() > 1;
  answer(questions, progress);
}

void SearchCommand::answer_input(const Parser& parse, Progress& progress) {
  const std::string input(kStandardStream);
  RecordStream records({&input, 1}, reading_, Reading::queries, progress);
  std::vector<Question> questions;
  for (Record record; records.next(record);) {
    parse(record, questions);
    if (questions.size() < search_->batch_size(k_) && !records.idle()) continue;
    answer(questions, progress);
    questions.clear();
    flush_output();
  }
  answer(questions, progress);
}

void SearchCommand::answer_all_words() {
  search_->nearest_to_all(k_, [&](uint32_t word, const Neighbors& neighbors) {
    print_answer(vectors_->words()[word], neighbors);
  });
}

// As in gensim, each word counts at unit length, and none of them is an answer.
bool SearchCommand::add_query(const Question& question, Queries& queries,
                              Progress& progress) const {
  std::vector<float> direction(vectors_->dim());
  std::vector<float> vector(vectors_->dim());
  std::vector<uint32_t> given;
  for (const auto& [words, sign] : {std::pair(&question.plus, 1), std::pair(&question.minus, -1)}) {
    for (const std::string& word : *words) {
      if (!vectors_->lookup(word, vector)) {
        progress.warn(fmt::format("{} is not in the model's vocabulary", quote(word)));
        return false;
      }
      normalize(vector);
      for (size_t i = 0; i < vector.size(); ++i) direction[i] += sign * vector[i];
      given.push_back(vectors_->find(word));
    }
  }
  if (!given.empty()) queries.add(direction, given);
  return !given.empty();
}

void SearchCommand::answer(std::span<const Question> questions, Progress& progress) {
  while (!questions.empty()) {
    const auto batch = questions.first(std::min(questions.size(), search_->batch_size(k_)));
    questions = questions.subspan(batch.size());
    Queries queries(vectors_->dim());
    std::vector<bool> asked;
    for (const Question& question : batch) asked.push_back(add_query(question, queries, progress));
    const std::vector<Neighbors> answers = search_->nearest(queries, k_);
    auto next = answers.begin();
    for (size_t i = 0; i < batch.size(); ++i) {
      print_answer(batch[i].title, asked[i] ? *next++ : Neighbors());
    }
  }
}

void SearchCommand::print_answer(std::string_view title, const Neighbors& neighbors) const {
  static const bool for_people = output_is_terminal();
  if (json_) return print_json(title, neighbors, vectors_->words());
  if (for_people) return print_columns(title, neighbors, vectors_->words());
  std::string prefix;
  if (shows_titles_) {
    append_tsv(prefix, title);
    prefix += '\t';
  }
  print_tsv(prefix, neighbors, vectors_->words());
}

}  // namespace wordkiln::app
