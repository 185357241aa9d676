#include <fmt/core.h>

#include "app/command.h"
#include "app/errors.h"
#include "app/output.h"
#include "wordkiln/vectors.h"

namespace wordkiln::app {
namespace {

class Similarity final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.model(model_path_);
    arguments.positional("A", first_, "A word.");
    arguments.positional("B", second_, "Another word.");
  }

  void run(const Context& /*context*/) override {
    const Vectors vectors{TrainedModel(model_path_)};
    print(fmt::format("{:.6f}\n", vectors.similarity(first_, second_)));
  }

 private:
  std::string model_path_;
  std::string first_;
  std::string second_;
};

}  // namespace

std::unique_ptr<Command> make_similarity() { return std::make_unique<Similarity>(); }

}  // namespace wordkiln::app
