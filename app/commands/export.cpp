#include <algorithm>

#include "app/command.h"
#include "app/errors.h"
#include "app/vector_arguments.h"
#include "wordkiln/model.h"
#include "wordkiln/output.h"
#include "wordkiln/vectors.h"

namespace wordkiln::app {
namespace {

constexpr std::string_view kFastText = "fasttext";

// Those of VectorFormat in its order, then the one that holds a whole model.
std::vector<std::string_view> format_names() {
  return {"word2vec", "word2vec-text", "glove", "npy", "projector", kFastText};
}

class Export final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.model(model_path_);
    arguments.positional("OUT", output_,
                         "The file to write. A name such as v.txt.gz compresses it.");
    arguments.choice("--format", format_, format_names(), "What to write.").required = true;
    declare_table(arguments, options_.table);
    arguments.text("--align-to", "OLD", align_to_, "Rotate the vectors onto those of this model.");
    arguments.text("--space-as", "TEXT", options_.space_as,
                   "Write this for a space inside a word or a label.");
    arguments.flag("--no-header", no_header_,
                   "MODEL is a GloVe file, even if its first line is two integers.");
    arguments.threads();
  }

  void run(const Context& context) override {
    if (format_ == kFastText) return export_whole_model(context);
    const auto names = format_names();
    options_.format = VectorFormat(std::find(names.begin(), names.end(), format_) - names.begin());
    const TrainedModel model = open_model();
    if (!align_to_.empty()) options_.align_to.emplace(align_to_);
    export_vectors(model, output_, options_, context);
  }

 private:
  void export_whole_model(const Context& context) const {
    if (options_.table == VectorTable::output || options_.table == VectorTable::documents ||
        !align_to_.empty()) {
      throw UsageError(
          "--format fasttext writes the model as it is; leave out --vectors and --align-to");
    }
    check_writable(output_, {model_path_});
    TrainedModel model = open_model();
    if (options_.table == VectorTable::input &&
        model.options().word_vectors == WordVectorKind::sum) {
      throw UsageError("--format fasttext writes this model's summed vectors; leave out --vectors");
    }
    if (!options_.space_as.empty()) model = with_label_spaces_as(model, options_.space_as);
    save_as(model, output_, ModelFormat::fasttext, context);
    context.note("wrote " + printable(output_));
  }

  TrainedModel open_model() const {
    return no_header_ ? TrainedModel::from_glove(model_path_) : TrainedModel(model_path_);
  }

  std::string model_path_;
  std::string output_;
  std::string format_;
  std::string align_to_;
  bool no_header_ = false;
  ExportOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_export() { return std::make_unique<Export>(); }

}  // namespace wordkiln::app
