#include "app/search_command.h"

#include <algorithm>

#include "app/errors.h"
#include "app/output.h"
#include "app/rankings.h"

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

}  // namespace

void SearchCommand::declare_search(Arguments& arguments) {
  arguments.count("-k", k_, 1, UINT32_MAX, "How many words to give. Default: 10.");
  arguments.text("--among", "FILE", among_, "Answer only with the words that this file lists.");
  arguments.flag("--json", json_, "Print one JSON object for each query.");
  arguments.threads();
  arguments.reading(reading_);
}

void SearchCommand::open(const Context& context) {
  vectors_.emplace(TrainedModel(model_path_), table_);
  std::vector<uint32_t> among;
  if (!among_.empty()) among = read_candidates(*vectors_, from_files({among_}, reading_), context);
  search_.emplace(*vectors_, std::move(among), context, by_.value_or(RankBy::cosine));
}

void SearchCommand::require_known(std::span<const std::string> words) const {
  for (const std::string& word : words) vectors_->at(word);
}

void SearchCommand::answer_arguments(std::span<const Search> questions, const Context& context) {
  for (const Search& question : questions) {
    require_known(question.plus);
    require_known(question.minus);
  }
  shows_titles_ = questions.size() > 1;
  answer(questions, context);
}

void SearchCommand::answer_input(const Parser& parse, const Context& context) {
  const Source source = from_files({"-"}, reading_);
  const auto records = source->open(Reading::queries, context);
  std::vector<Search> questions;
  for (Record record; records->next(record);) {
    parse(record, questions);
    if (questions.size() < search_->batch_size(k_) && !records->idle()) continue;
    answer(questions, context);
    questions.clear();
    flush_output();
  }
  answer(questions, context);
}

void SearchCommand::answer_all_words(const Context& context) {
  search_->for_each_word(
      k_,
      [&](uint32_t word, const Neighbors& neighbors) {
        print_answer(vectors_->words()[word], neighbors);
      },
      context);
}

// Empty if it has an unknown word.
Query SearchCommand::query_of(const Search& question, const Context& context) const {
  Query query;
  for (const std::string& word : question.plus) query.push_back({word, 1});
  for (const std::string& word : question.minus) query.push_back({word, -1});
  std::vector<float> vector(vectors_->dim());
  for (const auto& [word, weight] : query) {
    if (vectors_->lookup(word, vector)) continue;
    context.warn(fmt::format("{} is not in the model's vocabulary", quote(word)));
    return {};
  }
  return query;
}

void SearchCommand::answer(std::span<const Search> questions, const Context& context) {
  while (!questions.empty()) {
    const auto batch = questions.first(std::min(questions.size(), search_->batch_size(k_)));
    questions = questions.subspan(batch.size());
    std::vector<Query> queries;
    for (const Search& question : batch) queries.push_back(query_of(question, context));
    const std::vector<Neighbors> answers = search_->find(queries, k_, context);
    for (size_t i = 0; i < batch.size(); ++i) print_answer(batch[i].title, answers[i]);
  }
}

void SearchCommand::print_answer(std::string_view title, const Neighbors& neighbors) const {
  if (json_) return print_json(title, neighbors, vectors_->words());
  std::vector<NamedScore> answers;
  for (const auto [id, cosine] : neighbors) answers.push_back({vectors_->words()[id], cosine});
  print_ranking(title, shows_titles_, answers);
}

}  // namespace wordkiln::app
