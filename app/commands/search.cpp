#include "wordkiln/search.h"

#include <algorithm>

#include "app/command.h"
#include "app/errors.h"
#include "app/output.h"
#include "app/rankings.h"
#include "app/vector_arguments.h"

namespace wordkiln::app {
namespace {

class SearchDocuments final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.model(model_path_);
    arguments.positionals("QUERY", queries_, "Texts. Default: the lines of standard input.");
    arguments.texts("--docs", "FILE", documents_, "The documents to search. May be repeated.")
        .required = true;
    arguments.count("-k", k_, 1, UINT32_MAX, "How many documents to give. Default: 10.");
    declare_pooling(arguments, pooling_);
    arguments.flag("--json", json_, "Print one JSON object for each query.");
    arguments.threads();
    arguments.reading(reading_);
  }

  void run(const Context& context) override {
    if (queries_.empty() && std::ranges::count(documents_, "-") > 0)
      throw UsageError("standard input cannot hold both the documents and the queries; give QUERY");
    const Source documents = from_files(documents_, reading_);
    const Source queries = queries_.empty() ? from_files({"-"}, {.encoding = reading_.encoding})
                                            : from_texts(queries_);
    const DocumentSearch search(TrainedModel(model_path_), documents, pooling_, context);
    const auto print_batch = [&](std::span<const Record> batch, std::span<const Neighbors> found) {
      for (size_t i = 0; i < batch.size(); ++i) print_results(search, batch[i].text, found[i]);
      flush_output();
    };
    search.find(queries, k_, print_batch, context);
  }

 private:
  void print_results(const DocumentSearch& search, std::string_view query,
                     const Neighbors& results) const {
    if (!json_) {
      std::vector<NamedScore> answers;
      for (const auto [document, score] : results) answers.push_back({search.id(document), score});
      return print_ranking(query, queries_.size() != 1, answers);
    }
    JsonWriter json;
    json.begin_object().field("query", query).key("results").begin_array();
    for (const auto [document, score] : results) {
      json.begin_object().key("id");
      search.id_is_number(document) ? json.raw(search.id(document))
                                    : json.value(search.id(document));
      json.field("score", score).end_object();
    }
    print(json.end_array().end_object().text() + '\n');
  }

  std::string model_path_;
  std::vector<std::string> queries_;
  std::vector<std::string> documents_;
  size_t k_ = 10;
  Pooling pooling_ = Pooling::weighted;
  bool json_ = false;
  InputOptions reading_;
};

}  // namespace

std::unique_ptr<Command> make_search() { return std::make_unique<SearchDocuments>(); }

}  // namespace wordkiln::app
