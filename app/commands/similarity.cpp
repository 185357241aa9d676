#include <fmt/core.h>

#include "app/command.h"
#include "app/model_arguments.h"
#include "app/output.h"
#include "wordkiln/formats/model_file.h"

namespace wordkiln::app {
namespace {

class Similarity final : public Command {
 public:
  void declare(Arguments& arguments) override {
    declare_model(arguments, model_path_);
    arguments.positional("A", first_, "A word.");
    arguments.positional("B", second_, "Another word.");
  }

  void run(Progress& /*progress*/) override {
    const Model model = load_model(model_path_);
    const WordVectors vectors = vectors_of(model, model_path_);
    const std::vector<float> first = required_vector(vectors, first_, model_path_);
    const std::vector<float> second = required_vector(vectors, second_, model_path_);
    print(fmt::format("{:.6f}\n", cosine(first, second)));
  }

 private:
  std::string model_path_;
  std::string first_;
  std::string second_;
};

}  // namespace

std::unique_ptr<Command> make_similarity() { return std::make_unique<Similarity>(); }

}  // namespace wordkiln::app
