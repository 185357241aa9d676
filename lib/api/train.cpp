#include "wordkiln/train.h"

#include <algorithm>
#include <cstdio>
#include <memory>
#include <string>

#include "model_state.h"
#include "wordkiln/base/supervise.h"
#include "wordkiln/classifier/pretrained.h"
#include "wordkiln/formats/wk_file.h"
#include "wordkiln/io/output_file.h"
#include "wordkiln/kind/scoring.h"
#include "wordkiln/kind/text_data.h"
#include "wordkiln/options/config.h"
#include "wordkiln/registry/load_model.h"
#include "wordkiln/registry/resolve.h"
#include "wordkiln/train/resume.h"
#include "wordkiln/tune/tuner.h"

namespace wordkiln {
namespace {

Context context_for(const Options& options, Context context) {
  if (options.threads > 0) context.threads = options.threads;
  if (!options.temp_dir.empty()) context.temp_dir = options.temp_dir;
  return context;
}

TrainingData with_files(TrainingData data, const Options& options) {
  if (!data.input && options.input.empty()) throw UsageError("nothing to train on; give $input");
  if (!data.input) data.input = from_files(options.input, options.reading);
  if (data.valid.empty()) data.valid = source_for_each_file(options.valid, options.reading);
  return data;
}

bool has_initial(const TrainingData& data, const Options& options) {
  return data.initial || !options.init.empty();
}

InitialModel initial_model(const TrainingData& data, const Options& options) {
  if (!has_initial(data, options)) return nullptr;
  return std::make_shared<const Model>(
      with_float_tables(data.initial ? content_of(*data.initial) : load_model(options.init)));
}

// The initial model, with the vectors of `pretrained`.
InitialModel start_of(const TrainingData& data, const Options& options, const Context& context) {
  InitialModel initial = initial_model(data, options);
  if (options.pretrained.empty()) return initial;
  if (!initial || !has_pretrained(*initial))
    return with_pretrained(initial, load_model(options.pretrained), options, context);
  if (options.pretrained != initial->options.pretrained)
    throw UsageError("$init brings its own pretrained vectors; leave out $pretrained");
  return initial;
}

// A run that goes on from an earlier model must find that model's words.
Options with_inherited_folding(Options options, const InitialModel& initial) {
  if (options.tokenizer != TokenizerKind::words) return options;
  const std::optional<Model> checkpoint = find_checkpoint(options);
  const Model* earlier = checkpoint ? &*checkpoint : initial.get();
  if (earlier != nullptr && earlier->options.tokenizer == TokenizerKind::words_v1)
    options.tokenizer = TokenizerKind::words_v1;
  return options;
}

// Throws now, rather than after training.
void check_output_of(const Options& options) {
  if (options.output.empty() || is_stream(options.output)) {
    if (options.resume || options.checkpoint_every != Interval()) {
      throw UsageError("a checkpoint is kept beside the output, which must then be a file");
    }
    if (options.output.empty()) return;
  }
  for (const std::string& source : options.input) {
    if (is_directory(source) && is_within(options.output, source)) {
      throw UsageError("{} would become part of the input folder {}; save it elsewhere",
                       quote(options.output), quote(source));
    }
  }
  std::vector<std::string> sources = options.input;
  sources.insert(sources.end(), options.valid.begin(), options.valid.end());
  if (names_tree_file(options)) sources.push_back(options.tree);
  if (!options.pretrained.empty()) sources.push_back(options.pretrained);
  check_output(options.output, sources);
}

// Each machine may have its own copy of the config.
void check_ranks_agree(const TrainingData& data, const Options& options, const Cluster& cluster) {
  if (cluster.size() == 1) return;
  const auto can_reread = std::mem_fn(&RecordSource::can_reread);
  if (!can_reread(data.input) || !std::all_of(data.valid.begin(), data.valid.end(), can_reread)) {
    throw UsageError("ranks cannot share a pipe; under mpirun, give files that all can read");
  }
  Options usual = default_options(options.model);
  usual.loss = options.loss;  // or this loss's own options would be passed over
  std::string own = fmt::format("model {}, loss {}", options.model, name_of(options.loss));
  for (const OptionDifference& set : differences(usual, options))
    own += fmt::format(", {} {}", set.key, set.second);
  const std::string first = cluster.gather(own).front();
  if (own == first) return;
  throw UsageError("it has the options {}, but rank 0 has {}; give every rank the same", own,
                   first);
}

std::string describe_traffic(const Cluster& cluster) {
  const Traffic& traffic = cluster.traffic();
  return fmt::format("each of {} ranks sent about {:.1f} MB in {} rounds, which took {:.2f}s",
                     cluster.size(), static_cast<double>(traffic.bytes) / 1e6, traffic.rounds,
                     traffic.seconds);
}

Model train_and_save(const TrainingData& data, const Options& options, const Context& context) {
  check_ranks_agree(data, options, context.cluster);
  check_output_of(options);
  check_before_reading(options, has_initial(data, options), context);

  const Kind& kind = kind_of(options);
  const Validator validate = make_validator(kind, options, data.valid, context);
  const InitialModel initial = start_of(data, options, context);
  const Options run = with_inherited_folding(options, initial);
  Model model = kind.prepare(*data.input, initial, run, context)(run, validate, context);

  if (context.cluster.size() > 1) context.note(describe_traffic(context.cluster));
  if (context.cluster.rank() > 0 || options.output.empty()) return model;
  save_model(model, options.output);
  std::remove(checkpoint_path(options).c_str());
  context.note("saved " + options.output);
  return model;
}

Model tune_and_save(const TrainingData& data, const Options& start, const TuneSettings& settings,
                    const Context& context) {
  const std::string config_path = start.output + ".yaml";
  check_output_of(start);
  if (start.output == kStandardStream)
    throw UsageError("tune writes a model and a config, so $output must name a file");
  if (!start.output.empty()) check_output(config_path, start.input);

  const InitialModel initial = start_of(data, start, context);
  Model best = search_options(data.input, data.valid, initial,
                              with_inherited_folding(start, initial), settings, context);

  if (start.output.empty()) return best;
  save_model(best, start.output);
  OutputFile config(config_path);
  config.write(config_of(best.options));
  config.commit();
  return best;
}

}  // namespace

TrainedModel train(const TrainingData& data, const Options& options, const Context& context) {
  return to_trained(supervised(context_for(options, context), [&](const Context& inner) {
    return train_and_save(with_files(data, options), checked(options, has_initial(data, options)),
                          inner);
  }));
}

TrainedModel tune(const TrainingData& data, const Options& start, const TuneSettings& settings,
                  const Context& context) {
  return to_trained(supervised(context_for(start, context), [&](const Context& inner) {
    return tune_and_save(with_files(data, start), checked(start, has_initial(data, start)),
                         settings, inner.local(inner.listener()));
  }));
}

Audit audit(const TrainingData& data, const Options& options, size_t count,
            const Context& context) {
  return supervised(context_for(options, context), [&](const Context& inner) {
    const auto audit_labels = kind_of(options).traits().audit;
    if (audit_labels == nullptr)
      throw UsageError(
          "an audit trains wordkiln's own classifier; leave out $model and $compatible");
    const Source input = with_files(data, options).input;
    const Options run = checked(options, has_initial(data, options));
    const InitialModel initial = start_of(data, run, inner);
    return audit_labels(input, initial, with_inherited_folding(run, initial), count,
                        inner.local(inner.listener()));
  });
}

Vocabulary count_words(const TrainingData& data, const Options& options, const Context& context) {
  return supervised(context_for(options, context), [&](const Context& inner) {
    return read_corpus(*with_files(data, options).input, corpus_settings(options), inner).words;
  });
}

}  // namespace wordkiln
