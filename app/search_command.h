#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/command.h"
#include "wordkiln/vectors.h"

namespace wordkiln::app {

// Asks for the words nearest to the unit vectors of `plus` less those of `minus`.
struct Search {
  std::string title;
  std::vector<std::string> plus;
  std::vector<std::string> minus;
};

// What `neighbors` and `analogy` share: the search, its options and its output.
class SearchCommand : public Command {
 protected:
  void declare_search(Arguments& arguments);
  void open(const Context& context);

  // Questions from the command line, where an unknown word is an error.
  void answer_arguments(std::span<const Search> questions, const Context& context);
  // Questions from standard input, where it draws a warning. Answers come whenever it goes idle.
  using Parser = std::function<void(const Record&, std::vector<Search>&)>;
  void answer_input(const Parser& parse, const Context& context);
  void answer_all_words(const Context& context);

  std::vector<std::string> words_in(const Record& record) const {
    return vectors_->words_in(record);
  }

  std::string model_path_;
  VectorTable table_ = VectorTable::chosen;
  std::optional<RankBy> by_;

 private:
  void require_known(std::span<const std::string> words) const;
  Query query_of(const Search& question, const Context& context) const;
  void answer(std::span<const Search> questions, const Context& context);
  void print_answer(std::string_view title, const Neighbors& neighbors) const;

  size_t k_ = 10;
  std::string among_;
  bool json_ = false;
  InputOptions reading_;

  std::optional<Vectors> vectors_;
  std::optional<NearestWords> search_;
  bool shows_titles_ = true;
};

}  // namespace wordkiln::app
