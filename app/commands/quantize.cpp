#include "wordkiln/tasks/quantize.h"

#include "app/command.h"
#include "app/model_arguments.h"
#include "wordkiln/base/error.h"
#include "wordkiln/formats/fasttext_file.h"
#include "wordkiln/formats/model_file.h"
#include "wordkiln/formats/wk_file.h"
#include "wordkiln/io/output_file.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/options/values.h"

namespace wordkiln::app {
namespace {

class Quantize final : public Command {
 public:
  void declare(Arguments& arguments) override {
    declare_model(arguments, model_path_);
    arguments.positional("OUT", output_,
                         "The .wk file to write, or with the ending .ftz, fastText's.");
    arguments.add({"--max-size", "SIZE", "Prune and quantise as little as fits a size such as 2MB.",
                   Argument::Takes::one,
                   [this](const auto& values) { options_.max_size = parse_size(values[0]); }});
    arguments.choice("--method", method_, {"auto", "int8", "pq"},
                     "A byte for each weight (int8), or for each piece of a row (pq). Default: "
                     "int8, unless --max-size calls for pq.");
    arguments.count(
        "--piece-width", piece_width_, 1, 65'536,
        "How many weights share a byte under pq. Default: 2, unless --max-size calls for more.");
    arguments.count("--keep", keep_, 1, SIZE_MAX, "Keep at most this many words and features.");
    arguments.threads(options_.threads);
  }

  void run(Progress& progress) override {
    options_.codings = codings();
    if (keep_ > 0) options_.keep = keep_;
    const bool as_fasttext = output_.ends_with(".ftz");
    options_.file_size = as_fasttext ? fasttext_file_size : wk_file_size;
    check_output(output_, {&model_path_, 1});

    const Model model = load_model(model_path_);
    Model smaller;
    try {
      if (as_fasttext) require_ftz_can_hold(model);
      smaller = quantize(model, options_, progress);
    } catch (const UsageError&) {
      throw;
    } catch (const Error& error) {
      throw Error("{}: {}", input_name(model_path_), error.marked());
    }
    (as_fasttext ? write_fasttext : save_model)(smaller, output_);
    progress.note(
        fmt::format("saved {}: {} bytes", printable(output_), options_.file_size(smaller)));
  }

 private:
  std::vector<Coding> codings() const {
    if (method_ == "int8") {
      if (piece_width_ > 0) throw UsageError("--piece-width goes with --method pq, not int8");
      return {{0}};
    }
    if (piece_width_ > 0) return {{piece_width_}};
    if (method_ == "pq") return {{2}, {4}, {8}, {16}};
    return {};
  }

  static void require_ftz_can_hold(const Model& model) {
    if (fasttext_header(model).kind == FastTextHeader::supervised) return;
    throw Error("a .ftz file holds only a classifier; give OUT the ending .wk");
  }

  std::string model_path_;
  std::string output_;
  std::string method_;
  size_t piece_width_ = 0;
  size_t keep_ = 0;
  QuantizeOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_quantize() { return std::make_unique<Quantize>(); }

}  // namespace wordkiln::app
