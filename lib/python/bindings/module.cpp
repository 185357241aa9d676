#include "bindings.h"
#include "wordkiln/wordkiln.h"

NB_MODULE(_native, module) {
  using namespace wordkiln::python;
  nb::set_leak_warnings(false);  // a model that a daemon thread still holds at exit is no leak
  module.attr("__version__") = wordkiln::version();
  bind_errors(module);
  wordkiln::instruction_set();  // refuses a wrong WORDKILN_ISA before any work is done
  bind_context(module);
  bind_options(module);
  bind_sources(module);
  bind_model(module);
  bind_training(module);
  bind_predictor(module);
  bind_vectors(module);
  bind_search(module);
  bind_evaluation(module);
  bind_filter(module);
  bind_fasttext_model(module);
  bind_fasttext_classifier(module);
  bind_gensim(module);
}
