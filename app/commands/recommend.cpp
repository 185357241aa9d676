#include "app/command.h"
#include "app/errors.h"
#include "app/output.h"
#include "app/rankings.h"
#include "app/vector_arguments.h"
#include "wordkiln/search.h"

namespace wordkiln::app {
namespace {

class Recommend final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.model(model_path_);
    arguments.positionals("FILE", files_, "Histories, oldest item first. Default: standard input.");
    arguments.count("-k", k_, 1, UINT32_MAX, "How many items to give. Default: 10.");
    arguments.text("--among", "FILE", among_, "Answer only with the items that this file lists.");
    declare_ranking(arguments, by_, "context");
    arguments.choice("--format", format_, {"tsv", "jsonl"},
                     "The form of the output. Default: tsv.");
    arguments.threads();
    arguments.reading(reading_);
  }

  void run(const Context& context) override {
    const Source histories = from_files(files_, reading_);
    const TrainedModel model(model_path_);
    std::vector<uint32_t> among;
    if (!among_.empty()) {  // the field options describe the histories
      among = read_candidates(Vectors(model), from_files({among_}, {.encoding = reading_.encoding}),
                              context);
    }
    const Recommender recommender(model, std::move(among), by_.value_or(RankBy::context), context);
    const auto print_batch = [&](std::span<const Record> batch, std::span<const Neighbors> found) {
      for (size_t i = 0; i < batch.size(); ++i) print_items(batch[i], found[i], model.words());
      flush_output();
    };
    recommender.recommend(histories, k_, print_batch, context);
  }

 private:
  void print_items(const Record& history, const Neighbors& items, const Vocabulary& names) {
    ++count_;
    const bool has_id = !reading_.group_by.empty() || !reading_.id_field.empty();
    const std::string id = has_id ? history.id : std::to_string(count_);
    if (format_ == "tsv") {
      std::vector<NamedScore> answers;
      for (const auto [item, score] : items) answers.push_back({names[item], score});
      return print_ranking(id, true, answers);
    }
    JsonWriter json;
    json.begin_object().key("id");
    !has_id || history.id_is_number ? json.raw(id) : json.value(id);
    json.key("items").begin_array();
    for (const Neighbor& item : items) json.value(names[item.id]);
    json.end_array().key("scores").begin_array();
    for (const Neighbor& item : items) json.value(item.cosine);
    print(json.end_array().end_object().text() + '\n');
  }

  std::string model_path_;
  std::vector<std::string> files_{"-"};
  size_t k_ = 10;
  std::string among_;
  std::optional<RankBy> by_;
  std::string format_ = "tsv";
  InputOptions reading_;
  uint64_t count_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_recommend() { return std::make_unique<Recommend>(); }

}  // namespace wordkiln::app
