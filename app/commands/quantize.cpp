#include "app/command.h"
#include "app/errors.h"
#include "wordkiln/model.h"
#include "wordkiln/output.h"

namespace wordkiln::app {
namespace {

class Quantize final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.model(model_path_);
    arguments.positional("OUT", output_,
                         "The .wk file to write, or with the ending .ftz, fastText's.");
    arguments.add({"--max-size", "SIZE", "Prune and quantise as little as fits a size such as 2MB.",
                   Argument::Takes::one,
                   [this](const auto& values) { options_.max_size = parse_size(values[0]); }});
    arguments.choice("--method", method_, {"auto", "int8", "pq"},
                     "A byte for each weight (int8), or for each piece of a row (pq). Default: "
                     "int8, unless --max-size calls for pq.");
    arguments.count(
        "--piece-width", options_.piece_width, 1, 65'536,
        "How many weights share a byte under pq. Default: 2, unless --max-size calls for more.");
    arguments.count("--keep", keep_, 1, SIZE_MAX, "Keep at most this many words and features.");
    arguments.threads();
  }

  void run(const Context& context) override {
    if (method_ == "int8") options_.method = QuantizeOptions::Method::int8;
    if (method_ == "pq") options_.method = QuantizeOptions::Method::pq;
    if (keep_ > 0) options_.keep = keep_;
    if (output_.ends_with(".ftz")) options_.format = ModelFormat::fasttext;
    check_writable(output_, {model_path_});
    const TrainedModel smaller = quantize(TrainedModel(model_path_), options_, context);
    save_as(smaller, output_, options_.format, context);
    context.note(
        fmt::format("saved {}: {} bytes", printable(output_), file_size(smaller, options_.format)));
  }

 private:
  std::string model_path_;
  std::string output_;
  std::string method_;

  size_t keep_ = 0;
  QuantizeOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_quantize() { return std::make_unique<Quantize>(); }

}  // namespace wordkiln::app
