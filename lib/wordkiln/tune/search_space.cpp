#include "wordkiln/tune/search_space.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/options/option_list.h"
#include "wordkiln/registry/kinds.h"
#include "wordkiln/registry/resolve.h"

namespace wordkiln {

namespace {

std::vector<Tunable> common_tunables() {
  return {{"lr", 4, 2, 1e-4, 100},
          {"epochs", 3, 1.8, 1, 500},
          {.key = "dim", .weight = 2, .factor = 1.8, .min = 8, .max = 1024, .fixed_by_init = true},
          {"negatives", 1, 2, 1, 2000},
          {"window", 2, 1.7, 1, 50},
          {"l2", 2, 5, 1e-8, 1e-3, /*zero_below_min=*/true},
          {"l1"}};
}

// Nothing for a value that is a word, such as `window: all`.
std::optional<std::string> moved_number(const Tunable& tunable, const OptionField& field,
                                        const std::string& text, double steps) {
  const auto value = parse_number<double>(text);
  if (!value) return std::nullopt;
  const double from = *value > 0 ? *value : tunable.min * tunable.factor;
  const double moved = from * std::pow(tunable.factor, steps);
  if (tunable.zero_below_min && moved < tunable.min) return "0";
  const double bounded = std::clamp(moved, tunable.min, tunable.max);
  return field.placeholder == "N" ? fmt::format("{:.0f}", bounded) : fmt::format("{:.2g}", bounded);
}

}  // namespace

SearchSpace::SearchSpace(const Options& start, bool has_initial_model,
                         std::span<const std::string> fixed)
    : random_(start.seed) {
  std::set<std::string_view> held;
  for (const auto& key : fixed) held.insert(find_option(key).key);
  const Kind& kind = kind_of(start);
  for (const IdleOption& idle : kind.idle_options(start)) held.insert(idle.key);
  tunables_ = common_tunables();
  tunables_.insert(tunables_.end(), kind.traits().tunables.begin(), kind.traits().tunables.end());
  std::erase_if(tunables_, [&](const Tunable& tunable) {
    return !kind.takes(find_option(tunable.key)) || held.contains(tunable.key) ||
           (tunable.fixed_by_init && has_initial_model) ||
           (tunable.key == "window" && start.window == kWholeRecord);
  });
}

Options SearchSpace::with_defaults(Options options) const {
  const Options defaults = defaults_for(options);
  for (const Tunable& tunable : tunables_) {
    const OptionField& field = find_option(tunable.key).field;
    field.set(options, field.get(defaults));
  }
  return options;
}

bool SearchSpace::mark_tried(const Options& options) {
  return tried_.insert(config_of(options)).second;
}

void SearchSpace::choose_moves() {
  std::vector<const Tunable*> tickets;
  for (const Tunable& tunable : tunables_) tickets.insert(tickets.end(), tunable.weight, &tunable);
  moves_.clear();
  if (tickets.empty()) return;
  for (size_t count = 1 + random_.below(2); count > 0; --count) {
    const double steps = 0.4 + 1.1 * random_.uniform();
    moves_.push_back({tickets[random_.below(tickets.size())], random_.below(2) ? steps : -steps});
  }
}

std::optional<Options> SearchSpace::propose(const Options& best, bool improved) {
  constexpr size_t kAttempts = 200;
  mark_tried(best);
  for (size_t attempt = 0; attempt < kAttempts; ++attempt) {
    if (std::exchange(improved, false) && !moves_.empty()) {
      may_reverse_ = false;
    } else if (std::exchange(may_reverse_, false)) {
      for (Move& move : moves_) move.steps = -move.steps;
    } else {
      choose_moves();
      may_reverse_ = true;
    }
    Options options = best;
    for (const auto& [tunable, steps] : moves_) {
      const OptionField& field = find_option(tunable->key).field;
      if (!tunable->choices.empty()) {
        field.set(options, {std::string(tunable->choices[random_.below(tunable->choices.size())])});
      } else if (const auto text = moved_number(*tunable, field, field.get(options)[0], steps)) {
        field.set(options, {*text});
      }
    }
    if (mark_tried(options)) return options;
  }
  return std::nullopt;
}

}  // namespace wordkiln
