#include "wordkiln/compress/quantize.h"

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/compress/pruning.h"

namespace wordkiln {
namespace {

constexpr const char* kQuantizationKey = "quantization";
constexpr size_t kLargeOutputWeights = 50'000;
// Pieces wider than this lose more than pruning does, so they are a last resort.
constexpr size_t kWidestGoodPiece = 4;
// A coarser coding must make room for this many times the rows.
constexpr double kWorthwhileGain = 1.25;

struct Reduction {
  Coding coding;
  size_t kept = 0;
};

class Quantizer {
 public:
  Quantizer(const Model& model, const Pruner& pruner, const QuantizerSettings& options,
            const Context& context)
      : model_(model), options_(options), pruner_(pruner), context_(context) {
    if (options.keep && *options.keep < pruner_.fewest()) {
      throw UsageError("this model needs all {} of its words; leave out $keep", pruner_.fewest());
    }
    most_ = std::min(pruner_.all(), options.keep.value_or(SIZE_MAX));
    // Sparse weights are 16 bits each already, so pruning is all that can be done.
    if (pruner_.cols() == 0 && !options.keep && !options.max_size) most_ = divide_up(most_, 2);
  }

  Reduction choose() const {
    std::vector<Coding> codings = options_.codings;
    if (codings.empty()) codings = {{0}, {2}, {4}, {8}, {16}};
    if (pruner_.cols() == 0) codings.resize(1);
    if (!options_.max_size) return {codings[0], most_};

    std::optional<Reduction> best;
    uint64_t smallest = UINT64_MAX;
    for (const Coding coding : codings) {
      if (best && (best->kept == most_ || coding.piece_width > kWidestGoodPiece)) break;
      const uint64_t size = size_of({coding, pruner_.fewest()});
      smallest = std::min(smallest, size);
      if (size > *options_.max_size) continue;
      const Reduction plan = fullest(coding);
      if (!best ||
          static_cast<double>(plan.kept) >= kWorthwhileGain * static_cast<double>(best->kept)) {
        best = plan;
      }
    }
    if (best) return *best;
    throw Error("the model cannot be made to fit {} bytes; its smallest size is {} bytes",
                *options_.max_size, smallest);
  }

  Model carry_out(const Reduction& plan) const {
    Pruned pruned = pruner_.keep(plan.kept);
    Model& model = pruned.model;
    const bool lost_rows = plan.kept < pruner_.all();
    if (pruned.rows) {
      const bool is_as_it_was = !lost_rows && has_table(model_, kInputTable) &&
                                WeightTable(model_, kInputTable).rows() == pruned.rows->size();
      if (!is_as_it_was) model.tensors[kInputTable] = Tensor::of(pruner_.table_of(pruned));
      if (lost_rows && options_.retrain) model = options_.retrain(model);
      const WeightTable input(is_as_it_was ? model_ : model, kInputTable);
      encode_table(input, plan.coding, context_).store(model, kInputTable);
    }
    finish(model, plan, [&](const WeightTable& output, Coding coding) {
      return encode_table(output, coding, context_);
    });
    context_.note(fmt::format("kept {} of {} {}, as {}", plan.kept, pruner_.all(),
                              pruned.rows ? "rows" : "weights", model.metadata[kQuantizationKey]));
    return std::move(model);
  }

 private:
  template <class Encode>
  void finish(Model& model, const Reduction& plan, const Encode& encode) const {
    const size_t width = plan.coding.piece_width;
    model.metadata[kQuantizationKey] = pruner_.cols() == 0 ? "sparse bfloat16"
                                       : width == 0        ? "int8"
                                                           : fmt::format("pq, pieces of {}", width);
    if (pruner_.output() == Pruner::Output::dropped) erase_table(model, kOutputTable);
    if (!has_table(model, kOutputTable)) return;
    const WeightTable output(model, kOutputTable);
    if (!options_.codes_output.value_or(output.rows() * output.cols() >= kLargeOutputWeights))
      return;
    // A classifier's output table is the smaller one, and each of its weights counts.
    const bool as_input =
        options_.codes_output || pruner_.output() == Pruner::Output::coded_as_input;
    encode(output, as_input ? plan.coding : Coding{}).store(model, kOutputTable);
  }

  uint64_t size_of(const Reduction& plan) const {
    context_.check_stop();
    auto [model, rows] = pruner_.keep(plan.kept);
    if (rows) outline_of_table(rows->size(), pruner_.cols(), plan.coding).store(model, kInputTable);
    finish(model, plan, [](const WeightTable& output, Coding coding) {
      return outline_of_table(output.rows(), output.cols(), coding);
    });
    return options_.file_size(model);
  }

  // The fewest parts are known to fit.
  Reduction fullest(Coding coding) const {
    constexpr size_t kPrecision = 1000;
    const auto fits = [&](size_t kept) { return size_of({coding, kept}) <= *options_.max_size; };
    if (fits(most_)) return {coding, most_};
    size_t fitting = pruner_.fewest();
    for (size_t too_many = std::min<uint64_t>(most_, *options_.max_size);
         too_many - fitting > 1 + fitting / kPrecision;) {
      const size_t middle = fitting + (too_many - fitting) / 2;
      (fits(middle) ? fitting : too_many) = middle;
    }
    return {coding, fitting};
  }

  const Model& model_;
  const QuantizerSettings& options_;
  const Pruner& pruner_;
  const Context& context_;
  size_t most_ = 0;
};

}  // namespace

Model quantize(const Model& model, const Pruner& pruner, const QuantizerSettings& options,
               const Context& context) {
  const Quantizer quantizer(model, pruner, options, context);
  return quantizer.carry_out(quantizer.choose());
}

}  // namespace wordkiln
