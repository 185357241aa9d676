#include "wordkiln/tasks/task.h"

#include "wordkiln/base/error.h"
#include "wordkiln/model/subword_index.h"
#include "wordkiln/options/option_list.h"
#include "wordkiln/tasks/classifier.h"
#include "wordkiln/tasks/embedding.h"
#include "wordkiln/tasks/fasttext_classifier.h"
#include "wordkiln/tasks/lm.h"
#include "wordkiln/train/resume.h"

namespace wordkiln {
namespace {

struct Task {
  ModelKind kind;
  Options (*defaults)();
  Trainer (*prepare)(const Options&, Progress&);
};

constexpr Task kTasks[] = {
    {ModelKind::skipgram, embedding_defaults, prepare_embedding},
    {ModelKind::cbow, embedding_defaults, prepare_embedding},
    {ModelKind::classifier, classifier_defaults, prepare_classifier},
    {ModelKind::lm, lm_defaults, prepare_lm},
};

const Task& task_for(ModelKind kind) {
  for (const Task& task : kTasks) {
    if (task.kind == kind) return task;
  }
  throw UsageError("this build cannot train the model {}", name_of(kind));
}

}  // namespace

Options default_options(ModelKind kind) {
  Options options = task_for(kind).defaults();
  options.model = kind;
  return options;
}

Trainer prepare_training(const Options& options, Progress& progress) {
  check_before_reading(options, progress);
  if (is_fasttext_classifier(options)) return prepare_fasttext_classifier(options, progress);
  return task_for(options.model).prepare(options, progress);
}

Model train_model(const Options& options, Progress& progress) {
  return prepare_training(options, progress)(options, progress);
}

}  // namespace wordkiln
