// The parts of the module `wordkiln._native`. ../wordkiln/_native.pyi gives their types.

#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace wordkiln::python {

namespace nb = nanobind;

void bind_errors(nb::module_& module);
void bind_context(nb::module_& module);
void bind_options(nb::module_& module);
void bind_sources(nb::module_& module);
void bind_model(nb::module_& module);
void bind_training(nb::module_& module);
void bind_predictor(nb::module_& module);
void bind_vectors(nb::module_& module);
void bind_search(nb::module_& module);
void bind_evaluation(nb::module_& module);
void bind_filter(nb::module_& module);
void bind_fasttext_model(nb::module_& module);
void bind_fasttext_classifier(nb::module_& module);
void bind_gensim(nb::module_& module);

}  // namespace wordkiln::python
