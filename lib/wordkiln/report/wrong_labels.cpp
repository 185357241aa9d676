#include "wordkiln/report/wrong_labels.h"

#include "wordkiln/base/error.h"
#include "wordkiln/base/quiet_progress.h"
#include "wordkiln/eval/excerpt.h"
#include "wordkiln/registry/kinds.h"
#include "wordkiln/text/labelled_text.h"
#include "wordkiln/train/resume.h"

namespace wordkiln {
namespace {

constexpr size_t kMostRows = 200;

// The first reading has said all that there is to say about the data.
class OnlyProgress final : public QuietProgress {
 public:
  using QuietProgress::QuietProgress;
  void update(const Status& status) override { outer().update(status); }
};

bool was_trained_on(const Model& model, const RecordSource& data, const Context& context) {
  const auto stored = model.metadata.find(kInputHashKey);
  if (stored == model.metadata.end()) return false;
  const LabelledText text(data, model.options.tokenizer, 1, model.labels, context, Targets::shares);
  return stored->second == fmt::format("{:016x}", text.hash());
}

}  // namespace

std::optional<Breakdown> audit_training_data(const Model& model, const Source& data,
                                             const Context& context) {
  OnlyProgress progress(context);
  const Context quiet = context.local(progress);
  const auto audit_labels = kind_of(model.options).traits().audit;
  if (audit_labels == nullptr || !was_trained_on(model, *data, quiet)) return std::nullopt;
  Breakdown table{"suspects", {"text", "given", "suggested", "score", "line"}};
  try {
    for (const Suspect& suspect :
         audit_labels(data, nullptr, model.options, kMostRows, quiet).suspects) {
      table.rows.push_back({suspect.text, joined(suspect.given, ", "),
                            joined(suspect.suggested, ", "), Fraction{suspect.score},
                            suspect.line});
    }
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    context.warn(fmt::format("{}: the report has no audit: {}", data->name(), error.marked()));
    return std::nullopt;
  }
  return table;
}

}  // namespace wordkiln
