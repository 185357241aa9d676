#pragma once

#include <string>

#include "wordkiln/base/context.h"
#include "wordkiln/options/settings.h"

namespace wordkiln {

// The defaults of the kind that `named` is of.
Options defaults_for(const Options& named);

// Lays `settings` over the defaults of the kind that they name; of two with one key, the later
// counts. `auto` stands for the default, so a kind meets kAuto only where its defaults have it.
// Throws UsageError for a wrong value, or a key that the kind or its loss does not use. Warns of
// one that has no effect.
Options resolve_settings(Settings settings, const Context& context);

// For options that a program has filled in itself: checks their ranges and their combination, and
// replaces `auto` with the default.
Options checked(Options options, bool has_initial_model);

// A config that gives these options again, wherever it is saved.
std::string config_of(const Options& options);

}  // namespace wordkiln
