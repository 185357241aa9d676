// Python's strings as the library's bytes, and back. Lone surrogates survive the round trip, and
// so do bytes that are not UTF-8, unless they happen to spell each other.

#pragma once

#include "bindings.h"

#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/model.h"
#include "wordkiln/options.h"
#include "wordkiln/records.h"

namespace wordkiln::python {

// Takes over the result of a call to Python's C API, or throws its error.
inline nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

inline std::string type_of(nb::handle object) {
  return nb::cast<std::string>(object.type().attr("__name__"));
}

// False if `object` is neither a str nor bytes.
bool read_text(nb::handle object, std::string& text);
// Fills an empty record from a text, a sequence of tokens, or a missing value such as None.
void read_record(nb::handle object, Record& record);

nb::str to_python(std::string_view text);
nb::list names_of(const Vocabulary& vocabulary);

// An argument that may be a str or bytes.
struct Text : std::string {};

inline std::vector<std::string> strings_of(const std::vector<Text>& texts) {
  return {texts.begin(), texts.end()};
}

using Keywords = std::vector<std::pair<Text, std::vector<Text>>>;

inline void append_settings(const Keywords& keywords, Settings& settings) {
  for (const auto& [key, values] : keywords) settings.push_back({key, strings_of(values)});
}

}  // namespace wordkiln::python

template <>
struct nanobind::detail::type_caster<wordkiln::python::Text> {
  NB_TYPE_CASTER(wordkiln::python::Text, const_name("str | bytes"))

  bool from_python(handle object, uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    try {
      return wordkiln::python::read_text(object, value);
    } catch (const std::exception&) {
      return false;
    }
  }
};
