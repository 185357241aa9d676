#include "app/command.h"
#include "app/errors.h"
#include "app/scoring_arguments.h"
#include "wordkiln/output.h"

namespace wordkiln::app {
namespace {

class Report final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.model(model_path_);
    arguments.positionals("FILE", files_, "Files to score it on, as for eval.");
    arguments.text("-o,--output", "FILE", output_, "The page to write.").required = true;
    declare_scoring(arguments, options_, reading_);
  }

  void run(const Context& context) override {
    const std::vector<Source> files = source_for_each_file(files_, reading_);
    check_writable(output_, files_);
    write_report(TrainedModel(model_path_), output_, files, options_, context);
    context.note(fmt::format("wrote {}", printable(output_)));
  }

 private:
  std::string model_path_;
  std::vector<std::string> files_;
  std::string output_;
  EvalOptions options_;
  InputOptions reading_;
};

}  // namespace

std::unique_ptr<Command> make_report() { return std::make_unique<Report>(); }

}  // namespace wordkiln::app
