#include "wordkiln/embedding/document_training.h"

#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/data/edited_source.h"
#include "wordkiln/embedding/document_learners.h"
#include "wordkiln/embedding/method.h"
#include "wordkiln/embedding/tables.h"
#include "wordkiln/embedding/training.h"
#include "wordkiln/kind/planning.h"
#include "wordkiln/kind/tables.h"
#include "wordkiln/train/trainer.h"
#include "wordkiln/trees/binary_trees.h"

namespace wordkiln {
namespace {

struct Documents {
  std::shared_ptr<const TextData> data;
  Vocabulary ids;  // records with the same id are one document
  IdGroups rows_of_records;
};

// Every rank reads all the input, as each must know every document's number.
std::shared_ptr<const Documents> read_documents(const RecordSource& input,
                                                const InitialModel& initial, const Options& options,
                                                const Context& context) {
  const auto documents = std::make_shared<Documents>();
  const auto note_id = [&](const Record& record) {
    IdGroups& rows = documents->rows_of_records;
    const bool has_ids = !options.reading.id_field.empty() || !record.id.empty();
    rows.ids.push_back(documents->ids.add(has_ids ? record.id : std::to_string(rows.size() + 1)));
    rows.end_group();
  };
  CorpusSettings settings = corpus_settings(options);
  settings.numbers_blank_records = true;
  const EditedSource records(
      input, [&] { return note_id; }, Reading::queries);
  documents->data =
      read_text_data(records, initial, options, settings, context.local(context.listener()));
  const size_t count = documents->rows_of_records.size();
  if (documents->ids.size() < count) {
    context.note(fmt::format("the {} records have {} ids, and those with the same share a vector",
                             count, documents->ids.size()));
  }
  return documents;
}

Table document_table(const Model& model, const DocumentLearners& learners, const Context& context) {
  Table table{kDocumentTable, Matrix<float>(model.documents.size(), model.options.dim)};
  // A document starts from nothing, as a new text will, unless all that it meets is zero too.
  if (model.options.loss == LossKind::hsigmoid && model.options.doc_mode == DocMode::dbow) {
    randomise(table.weights.view(), 1 / std::sqrt(static_cast<float>(model.options.dim)),
              ~model.options.seed, 0, context);
  }
  size_t untrained = 0;
  for (size_t row = 0; row < model.documents.size(); ++row) {
    if (learners.is_trained(row)) continue;
    fill_zeros(table.weights.view().slice(row, 1));
    ++untrained;
  }
  if (untrained > 0) {
    context.warn(
        fmt::format("documents that have no word of the vocabulary, and get zeros: {}", untrained));
  }
  return table;
}

std::vector<Table> start_tables(const Model& model, const DocumentLearners& learners,
                                const Model* initial, const Context& context) {
  std::vector<Table> of_words =
      embedding_tables(model, {}, learners.output_rows(), initial, context);
  const bool needs_output = initial != nullptr && model.options.loss != LossKind::hsigmoid &&
                            !keeps_output_rows(*initial, model.options);
  if (needs_output) copy_rows<float>(of_words[0].weights.view(), of_words[1].weights.view());
  std::vector<Table> tables;
  tables.push_back(document_table(model, learners, context));
  tables.push_back(std::move(of_words[1]));
  if (model.options.doc_mode != DocMode::dbow) tables.push_back(std::move(of_words[0]));
  return tables;
}

Model train_documents(const Documents& documents, const Options& asked, const Validator& validate,
                      const Context& context) {
  const TextData& data = *documents.data;
  const EmbeddingMethod method = choose_method(asked, data.initial.get());
  Model model{.options = asked, .words = data.text.words, .documents = documents.ids};
  method.record_in(model);
  const Options& options = model.options;

  LearnerSettings settings = plain_learning(data, method, options, context);
  const std::vector<double> kept = kept_counts(model.words.counts(), settings.windows.keep);
  settings.paths = document_paths(model);
  set_row_rates(RowRates(kept, method.highest_row_rate), kept, settings);
  const DocumentLearners learners(
      options, model.words.counts(), std::move(settings),
      {options.doc_mode, model.documents.size(), documents.rows_of_records});

  Plan plan = start_plan(options, validate);
  learners.add_to(plan);
  require_memory_for(model.documents.size() + 2 * model.words.size(), options.dim, plan, context,
                     message("lower $dim, or train on fewer documents and infer the others"));
  plan.tables = start_tables(model, learners, data.initial.get(), context);
  run_training(model, std::move(plan), context);
  return model;
}

}  // namespace

Trainer prepare_documents(const RecordSource& input, const InitialModel& initial,
                          const Options& options, const Context& context) {
  const auto documents = read_documents(input, initial, options, context);
  require_two_words(documents->data->text.words, options);
  return [documents](const Options& chosen, const Validator& validate, const Context& run) {
    return train_documents(*documents, documents->data->resolve(chosen), validate, run);
  };
}

IdGroups document_paths(const Model& model) {
  if (model.options.loss != LossKind::hsigmoid) return {};
  return huffman_tree(model.words.counts()).paths();
}

}  // namespace wordkiln
