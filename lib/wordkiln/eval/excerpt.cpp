#include "wordkiln/eval/excerpt.h"

#include "wordkiln/base/strings.h"

namespace wordkiln {

std::string joined(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) text.append(text.empty() ? "" : separator).append(part);
  return text;
}

std::string excerpt_of(const Record& record) {
  constexpr size_t kLongest = 400;
  std::string text = record.text.empty() ? joined(record.tokens, " ") : record.text;
  if (text.size() <= kLongest) return text;
  size_t end = kLongest;
  while (end > 0 && is_utf8_continuation(text[end])) --end;
  return text.substr(0, end) + "…";
}

}  // namespace wordkiln
