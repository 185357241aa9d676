#include <algorithm>

#include "app/command.h"
#include "app/model_arguments.h"
#include "wordkiln/base/error.h"
#include "wordkiln/formats/fasttext_file.h"
#include "wordkiln/formats/model_file.h"
#include "wordkiln/formats/vector_export.h"
#include "wordkiln/formats/vector_file.h"
#include "wordkiln/io/mapped_file.h"
#include "wordkiln/io/output_file.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/model/alignment.h"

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
    declare_model(arguments, model_path_);
    arguments.positional("OUT", output_,
                         "The file to write. A name such as v.txt.gz compresses it.");
    arguments.choice("--format", format_, format_names(), "What to write.").required = true;
    arguments.choice("--vectors", table_, {"input", "output"}, "Which table. Default: input.");
    arguments.text("--align-to", "OLD", align_to_, "Rotate the vectors onto those of this model.");
    arguments.text("--space-as", "TEXT", options_.space_as,
                   "Write this for a space inside a word.");
    arguments.flag("--no-header", no_header_,
                   "MODEL is a GloVe file, even if its first line is two integers.");
    arguments.threads(options_.threads);
  }

  void run(Progress& progress) override {
    if (format_ == kFastText) return export_whole_model(progress);
    const auto names = format_names();
    options_.format = VectorFormat(std::find(names.begin(), names.end(), format_) - names.begin());
    const std::vector<std::string> paths = export_paths(output_, options_.format);
    for (const std::string& path : paths) check_output(path, {&model_path_, 1});

    const Model model = open_model();
    const WordVectors vectors = vectors_of(model, model_path_, table());
    const Matrix<float> rotation = align_to_.empty() ? Matrix<float>() : aligned(vectors, progress);
    options_.rotation = rotation.view();
    export_vectors(vectors, output_, options_);
    progress.note(
        fmt::format("wrote {} vectors of dimension {} to {}{}", vectors.size(), vectors.dim(),
                    printable(paths[0]),
                    paths.size() > 1 ? ", and their words to " + printable(paths[1]) : ""));
  }

 private:
  void export_whole_model(Progress& progress) const {
    if (table() == VectorTable::output || !align_to_.empty() || !options_.space_as.empty()) {
      throw UsageError(
          "--format fasttext writes the model as it is; leave out --vectors, --align-to and "
          "--space-as");
    }
    check_output(output_, {&model_path_, 1});
    const Model model = open_model();
    try {
      fasttext_file_size(model);
    } catch (const Error& refusal) {
      throw Error("{}: {}", input_name(model_path_), refusal.marked());
    }
    write_fasttext(model, output_);
    progress.note("wrote " + printable(output_));
  }

  Model open_model() const {
    if (!no_header_) return load_model(model_path_);
    const MappedFile file(model_path_);
    return read_vector_file(file.bytes(), file.name(), FirstLine::record);
  }

  VectorTable table() const {
    return table_ == "output" ? VectorTable::output : VectorTable::input;
  }

  Matrix<float> aligned(const WordVectors& vectors, Progress& progress) const {
    const Model old = load_model(align_to_);
    // A file of vectors has a single table, whichever one it was exported from.
    const VectorTable old_table = has_table(old, kOutputTable) ? table() : VectorTable::input;
    Alignment alignment = align(vectors, vectors_of(old, align_to_, old_table));
    progress.note(fmt::format("aligned to {} on {} shared words, to a mean cosine of {:.3f}",
                              input_name(align_to_), alignment.anchors, alignment.mean_cosine));
    if (alignment.anchors < vectors.dim()) {
      progress.warn(
          "the models share fewer words than they have dimensions, so the rotation is "
          "partly arbitrary");
    }
    return std::move(alignment.rotation);
  }

  std::string model_path_;
  std::string output_;
  std::string format_;
  std::string table_;
  std::string align_to_;
  bool no_header_ = false;
  ExportOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_export() { return std::make_unique<Export>(); }

}  // namespace wordkiln::app
