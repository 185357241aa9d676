#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/command.h"
#include "wordkiln/io/record.h"
#include "wordkiln/model/neighbors.h"

namespace wordkiln::app {

// Asks for the words nearest to the unit vectors of `plus` less those of `minus`.
struct Question {
  std::string title;
  std::vector<std::string> plus;
  std::vector<std::string> minus;
};

// What `neighbors` and `analogy` share: the search, its options and its output.
class SearchCommand : public Command {
 protected:
  void declare_search(Arguments& arguments);
  void open(Progress& progress);

  // Questions from the command line, where an unknown word is an error.
  void answer_arguments(std::span<const Question> questions, Progress& progress);
  // Questions from standard input, where it draws a warning. Answers come whenever it goes idle.
  using Parser = std::function<void(const Record&, std::vector<Question>&)>;
  void answer_input(const Parser& parse, Progress& progress);
  void answer_all_words();

  std::vector<std::string> words_in(const Record& record) const {
    return vectors_->query_words(record);
  }

  std::string model_path_;

 private:
  void require_known(std::span<const std::string> words) const;
  std::vector<uint32_t> read_candidates(Progress& progress) const;
  bool add_query(const Question& question, Queries& queries, Progress& progress) const;
  void answer(std::span<const Question> questions, Progress& progress);
  void print_answer(std::string_view title, const Neighbors& neighbors) const;

  size_t k_ = 10;
  std::string among_;
  bool json_ = false;
  size_t threads_ = 0;
  InputOptions reading_;

  Model model_;
  std::optional<WordVectors> vectors_;
  std::optional<NeighborSearch> search_;
  bool shows_titles_ = true;
};

}  // namespace wordkiln::app
