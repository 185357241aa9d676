#include <cerrno>
#include <system_error>

#include "text.h"
#include "wordkiln/wordkiln.h"

namespace wordkiln::python {
namespace {

// The library words a refusal by the system as "FILE: cannot write: Permission denied".
int errno_of(const Exception& error) {
  const std::string_view message = error.what();
  const size_t refusal = message.find(": cannot ");
  for (const int code : {ENOENT, EACCES, EPERM, EISDIR, ENOTDIR, EROFS, ENOSPC, EDQUOT, EFBIG, EIO,
                         EMFILE, ENAMETOOLONG, ELOOP, EPIPE}) {
    const std::string cause = ": " + std::generic_category().message(code);
    if (message.find(cause, refusal) != std::string_view::npos) return code;
  }
  if (message.ends_with(": is a directory; name a file")) return EISDIR;
  return error.kind() == ErrorKind::cannot_open ? ENOENT : 0;
}

void translate(const std::exception_ptr& thrown, void* data_error) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Exception& error) {
    const nb::str message = to_python(error.what());
    if (const int code = errno_of(error); code != 0) {
      // OSError chooses its subclass by the number.
      return PyErr_SetObject(PyExc_OSError, nb::make_tuple(code, message).ptr());
    }
    auto* type = static_cast<PyObject*>(data_error);
    if (error.kind() == ErrorKind::usage) type = PyExc_ValueError;
    if (error.kind() == ErrorKind::interrupted) type = PyExc_KeyboardInterrupt;
    PyErr_SetObject(type, message.ptr());
  }
}

}  // namespace

void bind_errors(nb::module_& module) {
  PyObject* data_error = PyErr_NewExceptionWithDoc(
      "wordkiln.DataError", "Bad data or a damaged model, or a run that could not be finished.",
      PyExc_ValueError, nullptr);
  module.attr("DataError") = checked(data_error).release();
  nb::register_exception_translator(translate, data_error);
}

}  // namespace wordkiln::python
