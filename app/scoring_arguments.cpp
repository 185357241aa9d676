#include "app/scoring_arguments.h"

#include "app/vector_arguments.h"

namespace wordkiln::app {

void declare_scoring(Arguments& arguments, EvalOptions& options, InputOptions& reading) {
  arguments.choice("--task", options.task, eval_task_names(),
                   "What the files hold, if that is not to be told from them.");
  arguments.count("--restrict-vocab", options.restrict_vocab, 1, UINT32_MAX,
                  "Analogies and word pairs use only the N most frequent words. Default: 300000.");
  arguments.add({"-k", "N", "How many labels or next items count.", Argument::Takes::one,
                 [&](const auto& texts) { options.k = parse_count(texts.back(), 1, UINT32_MAX); }});
  arguments.add(share_flag("--threshold", options.threshold,
                           "Classifiers: the probability that a predicted label must reach."));
  declare_pooling(arguments, options.pooling);
  arguments.flag("--hold-out-last", options.hold_out_last,
                 "Next items: test only each sequence's last, as recommend ranks.");
  declare_ranking(arguments, options.by, "cosine, or context with --hold-out-last");
  arguments.threads();
  arguments.reading(reading);
}

Argument share_flag(std::string name, std::optional<double>& value, std::string help) {
  return {std::move(name), "X", std::move(help), Argument::Takes::one,
          [&value](const auto& texts) { value = parse_real(texts.back(), 0, 1); }};
}

}  // namespace wordkiln::app
