#include "app/vector_arguments.h"

#include "app/errors.h"

namespace wordkiln::app {
namespace {

// `names` are in the order of `values`.
template <class Target, class Enum>
void declare_choice(Arguments& arguments, std::string flag, Target& target,
                    const std::vector<std::string_view>& names, const std::vector<Enum>& values,
                    const std::string& help) {
  const auto assign = [=, &target](const std::vector<std::string>& texts) {
    target = values[parse_choice(texts.back(), names)];
  };
  arguments.add({std::move(flag), "NAME", fmt::format("{} Values: {}.", help, join_names(names)),
                 Argument::Takes::one, assign, names});
}

}  // namespace

void declare_pooling(Arguments& arguments, Pooling& pooling) {
  declare_choice(arguments, "--pooling", pooling, {"mean", "weighted"},
                 std::vector{Pooling::mean, Pooling::weighted},
                 fmt::format("How word vectors become a text's. Default: {}.",
                             pooling == Pooling::mean ? "mean" : "weighted"));
}

void declare_ranking(Arguments& arguments, std::optional<RankBy>& by, const std::string& usual) {
  declare_choice(arguments, "--by", by, {"cosine", "context"},
                 std::vector{RankBy::cosine, RankBy::context},
                 "Rank what is alike, or what occurs nearby. Default: " + usual + ".");
}

void declare_table(Arguments& arguments, VectorTable& table) {
  declare_choice(arguments, "--vectors", table, {"input", "output", "documents"},
                 std::vector{VectorTable::input, VectorTable::output, VectorTable::documents},
                 "Which table, in place of the model's word vectors.");
}

}  // namespace wordkiln::app
