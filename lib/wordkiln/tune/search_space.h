#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "wordkiln/base/random.h"
#include "wordkiln/kind/tunable.h"
#include "wordkiln/options/options.h"

namespace wordkiln {

// Proposes the options to try next, by a random local search: it moves one or two options away
// from the best so far, repeats a move that helped, and reverses one that did not.
class SearchSpace {
 public:
  // Throws UsageError if `fixed` has a key that is no option.
  SearchSpace(const Options& start, bool has_initial_model, std::span<const std::string> fixed);

  // `options` with every searched option at its default.
  Options with_defaults(Options options) const;
  // Options near `best` that were not tried yet; nothing if it finds none. `improved` says whether
  // the last proposal became the best.
  std::optional<Options> propose(const Options& best, bool improved);
  // False if these options were tried before.
  bool mark_tried(const Options& options);

 private:
  struct Move {
    const Tunable* tunable;
    double steps;
  };
  void choose_moves();

  std::vector<Tunable> tunables_;
  Random random_;
  std::vector<Move> moves_;
  bool may_reverse_ = false;
  std::set<std::string> tried_;
};

}  // namespace wordkiln
