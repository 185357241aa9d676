#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/export.h"

namespace wordkiln {

enum class ErrorKind {
  failed,       // bad data, or a run that could not be finished
  cannot_open,  // an input is missing or unreadable
  usage,        // wrong options or arguments
  interrupted,  // the work was cancelled
};

// How a front end writes an option's key: `--min-count` for min_count, say.
using KeySpelling = std::function<std::string(std::string_view key)>;

// What the library throws. The message is one line: the file, the place, the cause and the cure.
// In `what()`, an option that it names appears as its key in backticks.
class WORDKILN_EXPORT Exception : public std::runtime_error {
 public:
  Exception(ErrorKind kind, std::string marked);

  ErrorKind kind() const { return kind_; }
  // The options that the message names, in its order.
  std::vector<std::string> keys() const;
  std::string message(const KeySpelling& spell) const;
  // The message with its keys still to be spelled, to become part of another.
  const std::string& marked() const { return marked_; }

 private:
  ErrorKind kind_;
  std::string marked_;
};

// A marked message as it is to be shown.
WORDKILN_EXPORT std::string spell_keys(std::string_view marked, const KeySpelling& spell);
WORDKILN_EXPORT std::string key_in_backticks(std::string_view key);
WORDKILN_EXPORT std::string key_as_flag(std::string_view key);

// `text` with control characters and bytes that are not UTF-8 escaped, so it is safe to print.
WORDKILN_EXPORT std::string printable(std::string_view text);

// A user's text for use in a message: printable, in quotes and cut if long.
WORDKILN_EXPORT std::string quote(std::string_view text);

}  // namespace wordkiln
