#include "text.h"

#include <cmath>

namespace wordkiln::python {
namespace {

// As pandas has them. Like a null in a table, they count as empty.
bool is_missing(nb::handle object) {
  if (object.is_none()) return true;
  const std::string type = type_of(object);
  const bool is_real = PyFloat_Check(object.ptr()) || type == "float32" || type == "float16";
  return is_real ? std::isnan(PyFloat_AsDouble(object.ptr())) : type == "NAType";
}

// Whole numbers are tokens too, as the nodes of a graph and the items of a shop have them.
void add_token(nb::handle token, std::vector<std::string>& tokens) {
  std::string& text = tokens.emplace_back();
  if (!read_text(token, text)) {
    if (PyIndex_Check(token.ptr())) {
      read_text(nb::str(nb::handle(checked(PyNumber_Index(token.ptr())))), text);
    } else if (!is_missing(token)) {
      throw nb::type_error(("a token must be a str or an int, not " + type_of(token)).c_str());
    }
  }
  if (text.empty()) tokens.pop_back();
}

}  // namespace

bool read_text(nb::handle object, std::string& text) {
  if (PyUnicode_Check(object.ptr())) {
    Py_ssize_t size = 0;
    if (const char* utf8 = PyUnicode_AsUTF8AndSize(object.ptr(), &size)) {
      text.assign(utf8, size);
      return true;
    }
    PyErr_Clear();
    PyObject* bytes = PyUnicode_AsEncodedString(object.ptr(), "utf-8", "surrogateescape");
    if (bytes == nullptr) {
      PyErr_Clear();
      bytes = PyUnicode_AsEncodedString(object.ptr(), "utf-8", "surrogatepass");
    }
    return read_text(checked(bytes), text);
  }
  if (!PyBytes_Check(object.ptr())) return false;
  text.assign(PyBytes_AsString(object.ptr()), PyBytes_Size(object.ptr()));
  return true;
}

void read_record(nb::handle object, Record& record) {
  if (read_text(object, record.text)) return;
  PyObject* raw = object.ptr();
  if (PyList_CheckExact(raw)) {
    // Each token of a large corpus is a cache miss.
    constexpr Py_ssize_t kAhead = 8;
    for (Py_ssize_t i = 0; i < PyList_Size(raw); ++i) {
      if (i + kAhead < PyList_Size(raw)) __builtin_prefetch(PyList_GetItem(raw, i + kAhead));
      add_token(nb::borrow(PyList_GetItem(raw, i)), record.tokens);
    }
  } else if (PyAnySet_Check(raw) || PyIter_Check(raw) ||
             (PySequence_Check(raw) && !PyByteArray_Check(raw) && !nb::hasattr(object, "keys"))) {
    for (const nb::handle token : object) add_token(token, record.tokens);
  } else if (!is_missing(object)) {
    throw nb::type_error(
        ("a text must be a str, bytes or a list of tokens, not " + type_of(object)).c_str());
  }
}

nb::str to_python(std::string_view text) {
  const auto size = static_cast<Py_ssize_t>(text.size());
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), size, "surrogatepass");
  if (decoded == nullptr) {
    PyErr_Clear();
    decoded = PyUnicode_DecodeUTF8(text.data(), size, "surrogateescape");
  }
  return nb::steal<nb::str>(checked(decoded).release());
}

nb::list names_of(const Vocabulary& vocabulary) {
  nb::list names;
  for (size_t id = 0; id < vocabulary.size(); ++id) names.append(to_python(vocabulary[id]));
  return names;
}

}  // namespace wordkiln::python
