#include "context.h"

#include "text.h"

namespace wordkiln::python {

void Caller::update(const Status& status) {
  const WithGil gil;
  listener_.attr("update")(to_python(status.stage), status.fraction, status.done,
                           to_python(status.unit), status.loss);
}

void Caller::note(std::string_view message) {
  const WithGil gil;
  listener_.attr("note")(to_python(message));
}

void Caller::warn(std::string_view message) {
  const WithGil gil;
  listener_.attr("warn")(to_python(message));
}

bool Caller::stop_requested() const {
  const WithGil gil;
  check_signals();
  return false;
}

void bind_context(nb::module_& module) {
  nb::class_<Caller>(module, "Context").def(nb::init<nb::object, size_t>());
}

}  // namespace wordkiln::python
