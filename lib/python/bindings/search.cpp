#include "wordkiln/search.h"

#include "context.h"
#include "sources.h"
#include "text.h"
#include "vector_choices.h"

namespace wordkiln::python {
namespace {

struct Answer {
  std::string id;
  bool id_is_number;
  Neighbors neighbors;
};

// For each record that `find` answers: its id, whether that is a number, and (number, score) pairs.
template <class Find>
nb::list collect(Caller& caller, const Find& find) {
  std::vector<Answer> answers;
  const TakeAnswers keep = [&](std::span<const Record> batch, std::span<const Neighbors> found) {
    for (size_t i = 0; i < batch.size(); ++i)
      answers.push_back({batch[i].id, batch[i].id_is_number, found[i]});
  };
  caller.run([&](const Context& context) { find(keep, context); });
  nb::list all;
  for (const Answer& answer : answers) {
    nb::list pairs;
    for (const auto [id, score] : answer.neighbors) pairs.append(nb::make_tuple(id, score));
    all.append(nb::make_tuple(to_python(answer.id), answer.id_is_number, pairs));
  }
  return all;
}

}  // namespace

void bind_search(nb::module_& module) {
  nb::class_<DocumentSearch>(module, "DocumentSearch")
      .def("__init__",
           [](DocumentSearch* self, const TrainedModel& model, const Records& documents,
              std::string_view pooling, Caller& caller) {
             const Pooling chosen = parse_pooling(pooling);
             new (self) DocumentSearch(caller.run([&](const Context& context) {
               return DocumentSearch(model, documents.source, chosen, context);
             }));
           })
      .def("__len__", &DocumentSearch::size)
      .def("id",
           [](const DocumentSearch& self, size_t document) {
             return nb::make_tuple(to_python(self.id(document)), self.id_is_number(document));
           })
      .def("find",
           [](const DocumentSearch& self, const Records& queries, size_t k, Caller& caller) {
             return collect(caller, [&](const TakeAnswers& take, const Context& context) {
               self.find(queries.source, k, take, context);
             });
           });
  nb::class_<Recommender>(module, "Recommender")
      .def("__init__",
           [](Recommender* self, const TrainedModel& model, const std::vector<uint32_t>& among,
              std::string_view by, Caller& caller) {
             const RankBy chosen = parse_ranking(by);
             new (self) Recommender(caller.run([&](const Context& context) {
               return Recommender(model, among, chosen, context);
             }));
           })
      .def("recommend",
           [](const Recommender& self, const Records& histories, size_t k, Caller& caller) {
             return collect(caller, [&](const TakeAnswers& take, const Context& context) {
               self.recommend(histories.source, k, take, context);
             });
           });
}

}  // namespace wordkiln::python
