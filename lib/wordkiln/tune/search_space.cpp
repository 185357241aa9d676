#include "wordkiln/tune/search_space.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/options/config.h"
#include "wordkiln/options/option_list.h"
#include "wordkiln/tasks/task.h"

namespace wordkiln {

// An option that the search may change.
struct Knob {
  std::string_view key;
  uint32_t models;
  size_t weight;  // how often it is chosen, relative to the others
  // A number moves by powers of `factor` between `min` and `max`. Any other option takes one of
  // `choices`.
  double factor;
  double min;
  double max;
  bool zero_below_min;
  std::vector<std::string_view> choices;
  bool shapes_tables;  // which a model that is started from has settled
};

namespace {

using enum ModelKind;

constexpr uint32_t kVectors = set_of(skipgram, cbow);
constexpr uint32_t kClassifier = set_of(classifier);

Knob number(std::string_view key, uint32_t models, size_t weight, double factor, double min,
            double max) {
  return {key, models, weight, factor, min, max, false, {}, false};
}

Knob number_or_zero(std::string_view key, uint32_t models, size_t weight, double min, double max) {
  return {key, models, weight, 5, min, max, true, {}, false};
}

Knob one_of(std::string_view key, uint32_t models, std::vector<std::string_view> choices) {
  return {key, models, 1, 0, 0, 0, false, std::move(choices), false};
}

// Tried as given and at its default, but not moved.
Knob default_only(std::string_view key, uint32_t models) { return number(key, models, 0, 0, 0, 0); }

Knob shaping(Knob knob) {
  knob.shapes_tables = true;
  return knob;
}

// The vocabulary of word vectors and of next-word models is left alone, because their scores cover
// only the words that they know, and would improve as it shrank.
std::span<const Knob> all_knobs() {
  static const Knob kKnobs[] = {
      number("lr", kEveryKind, 4, 2, 1e-4, 100),
      number("epochs", kEveryKind, 3, 1.8, 1, 500),
      shaping(number("dim", kEveryKind, 2, 1.8, 8, 1024)),
      number("negatives", kEveryKind, 1, 2, 1, 2000),
      number("window", kEveryKind, 2, 1.7, 1, 50),
      number_or_zero("l2", kEveryKind, 2, 1e-8, 1e-3),
      default_only("l1", kEveryKind),
      number_or_zero("subsample", kVectors, 2, 1e-6, 1e-2),
      one_of("noise_exponent", kVectors, {"-0.5", "0", "0.5", "0.75", "1"}),
      one_of("dropout", kClassifier, {"0", "0.1", "0.2", "0.3", "0.4", "0.5", "0.6", "0.7"}),
      // A classifier compares these itself when they are at their defaults.
      shaping(default_only("loss", kClassifier)),
      shaping(default_only("head", kClassifier)),
      shaping(default_only("binary_loss", kClassifier)),
      shaping(default_only("max_features", kClassifier)),
      shaping(one_of("tokenizer", kClassifier, {"words", "whitespace"})),
      shaping(one_of("word_ngrams", kClassifier, {"1", "2", "3"})),
      shaping(one_of("char_ngrams", kClassifier, {"0", "2-4", "2-5", "3-5", "3-6"})),
      one_of("min_count", kClassifier, {"1", "2", "3"}),
  };
  return kKnobs;
}

// Nothing for a value that is a word, such as `window: all`.
std::optional<std::string> moved_number(const Knob& knob, const OptionField& field,
                                        const std::string& text, double steps) {
  const auto value = parse_number<double>(text);
  if (!value) return std::nullopt;
  const double from = *value > 0 ? *value : knob.min * knob.factor;
  const double moved = from * std::pow(knob.factor, steps);
  if (knob.zero_below_min && moved < knob.min) return "0";
  const double bounded = std::clamp(moved, knob.min, knob.max);
  return field.placeholder == "N" ? fmt::format("{:.0f}", bounded) : fmt::format("{:.2g}", bounded);
}

}  // namespace

SearchSpace::SearchSpace(const Options& start, std::span<const std::string> fixed)
    : random_(start.seed) {
  std::set<std::string_view> held;
  for (const auto& key : fixed) held.insert(find_option(key).key);
  for (const Knob& knob : all_knobs()) {
    const bool applies =
        (knob.models & set_of(start.model)) != 0 && find_option(knob.key).applies_to(start.model);
    const bool settled = (knob.shapes_tables && !start.init.empty()) ||
                         (knob.key == "window" && start.window == kWholeRecord) ||
                         (knob.key == "tokenizer" && start.compatible != Compatibility::none);
    if (applies && !settled && !held.contains(knob.key)) knobs_.push_back(&knob);
  }
}

Options SearchSpace::with_defaults(Options options) const {
  const Options defaults = default_options(options.model);
  for (const Knob* knob : knobs_) {
    const OptionField& field = find_option(knob->key).field;
    field.set(options, field.get(defaults));
  }
  return options;
}

bool SearchSpace::mark_tried(const Options& options) {
  return tried_.insert(to_config(options)).second;
}

void SearchSpace::choose_moves() {
  std::vector<const Knob*> tickets;
  for (const Knob* knob : knobs_) tickets.insert(tickets.end(), knob->weight, knob);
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
    for (const auto& [knob, steps] : moves_) {
      const OptionField& field = find_option(knob->key).field;
      if (!knob->choices.empty()) {
        field.set(options, {std::string(knob->choices[random_.below(knob->choices.size())])});
      } else if (const auto text = moved_number(*knob, field, field.get(options)[0], steps)) {
        field.set(options, {*text});
      }
    }
    if (mark_tried(options)) return options;
  }
  return std::nullopt;
}

}  // namespace wordkiln
