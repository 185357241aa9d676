#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/compress/pruning.h"
#include "wordkiln/data/source.h"
#include "wordkiln/eval/suspect.h"
#include "wordkiln/eval/test_set.h"
#include "wordkiln/kind/tunable.h"
#include "wordkiln/model/predictor.h"
#include "wordkiln/options/option_list.h"
#include "wordkiln/train/plan.h"

namespace wordkiln {

// Trains a model on input that has been read. It may be called many times, with options that differ
// from the first only in what does not change how the input is encoded.
using Trainer = std::function<Model(const Options&, const Validator&, const Context&)>;

// The model that training starts from, with its tables as floats; or null.
using InitialModel = std::shared_ptr<const Model>;

// Where a key was set, for messages: "wiki.yaml:3: dim".
using Origins = std::function<std::string(std::string_view key)>;

// False if there is no initial model, or if it only brings the vectors of `pretrained`.
inline bool has_trained_weights(const InitialModel& initial) {
  return initial && (!initial->words.empty() || initial->tensors.contains(kFeatureKeys));
}

struct IdleOption {
  std::string_view key;
  std::string reason;
};

// A kind of model. All that differs between kinds is here, and registry/kinds.cpp lists them.
class Kind {
 public:
  struct Traits {
    Options defaults;                    // `model` is the kind's name
    std::vector<std::string_view> keys;  // those that it takes of the options for some kinds
    uint32_t losses = 0;                 // a `set_of`
    Reading reading = Reading::corpus;
    EvalTask task;
    bool stops_early = false;       // whether validation has a say in training
    std::vector<Tunable> tunables;  // beyond those of every kind
    // Trains a pruned model further; null if this kind cannot.
    Model (*retrain)(const Model&, const RecordSource&, const Options&, const Context&) = nullptr;
    // Finds the `count` records whose labels are most likely wrong; null if this kind cannot.
    Audit (*audit)(const Source&, const InitialModel&, Options, size_t count,
                   const Context&) = nullptr;
  };

  explicit Kind(Traits traits) : traits_(std::move(traits)) {}
  virtual ~Kind() = default;

  const Traits& traits() const { return traits_; }
  const std::string& name() const { return traits_.defaults.model; }
  bool takes(const Option& option) const;
  virtual bool matches(const Options& options) const { return options.model == name(); }

  // Throws UsageError for options that do not go together.
  virtual void check(const Options& /*options*/, const Origins& /*origin*/) const {}
  // The options that would have no effect beside the others.
  virtual std::vector<IdleOption> idle_options(const Options& /*options*/) const { return {}; }

  // Reads and encodes the input.
  virtual Trainer prepare(const RecordSource& input, const InitialModel& initial,
                          const Options& options, const Context& context) const = 0;
  // Differs where options outside the vocabulary's group need the input prepared again.
  virtual std::string encoding_key(const Options& /*options*/) const { return {}; }

  // The arguments must outlive what these return.
  // Throws UsageError unless overridden.
  virtual std::unique_ptr<Predictor> predictor(const Model& model) const;
  // The mean of a text's word vectors, unless overridden.
  virtual Embedder embedder(const Model& model) const;
  virtual std::unique_ptr<Pruner> pruner(const Model& model, const Context& context) const = 0;

 private:
  Traits traits_;
};

}  // namespace wordkiln
