#include "wordkiln/report/report.h"

#include "app/command.h"
#include "app/model_arguments.h"
#include "app/scoring_arguments.h"
#include "wordkiln/base/error.h"
#include "wordkiln/formats/model_file.h"
#include "wordkiln/io/output_file.h"
#include "wordkiln/io/paths.h"

namespace wordkiln::app {
namespace {

class Report final : public Command {
 public:
  void declare(Arguments& arguments) override {
    declare_model(arguments, model_path_);
    arguments.positionals("FILE", files_, "Files to score it on, as for eval.");
    arguments.text("-o,--output", "FILE", output_, "The page to write.").required = true;
    declare_scoring(arguments, options_);
  }

  void run(Progress& progress) override {
    const std::vector<std::string> files = expand_inputs(files_);
    check_output(output_, files);
    check_output(output_, {&model_path_, 1});
    const Model model = load_model(model_path_);
    const std::string title = model_path_.substr(model_path_.rfind('/') + 1);
    const std::string page = report_page(model, title, files, options_, progress);
    OutputFile file(output_, compression_named_by(output_));
    file.write(page);
    file.commit();
    progress.note(fmt::format("wrote {}", printable(output_)));
  }

 private:
  std::string model_path_;
  std::vector<std::string> files_;
  std::string output_;
  EvalOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_report() { return std::make_unique<Report>(); }

}  // namespace wordkiln::app
