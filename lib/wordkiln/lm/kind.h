#pragma once

#include <memory>

#include "wordkiln/lm/training.h"

namespace wordkiln {

// A next-word model. A learned tree needs word vectors, which `make_pilot` trains.
std::unique_ptr<Kind> make_lm_kind(MakePilot make_pilot);

}  // namespace wordkiln
