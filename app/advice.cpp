#include "app/advice.h"

#include <algorithm>

namespace wordkiln::app {
namespace {

std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), part.size() + separator.size()));
  return part;
}

}  // namespace

// A message is "cause (aside); cure, or cure; cure".
std::string without_unavailable_advice(std::string_view message) {
  constexpr std::string_view kOr = ", or ";
  if (message.find(kUnavailable) == std::string_view::npos) return std::string(message);
  if (const size_t aside = message.find(std::string(" (") + kUnavailable); aside != message.npos)
    message = message.substr(0, aside);
  std::string kept(take_until(message, "; "));
  std::erase(kept, kUnavailable);
  while (!message.empty()) {
    std::string_view separator = "; ";
    for (std::string_view cures = take_until(message, "; "); !cures.empty();) {
      const std::string_view cure = take_until(cures, kOr);
      if (cure.find(kUnavailable) != std::string_view::npos) continue;
      kept.append(separator).append(cure);
      separator = kOr;
    }
  }
  return kept;
}

}  // namespace wordkiln::app
