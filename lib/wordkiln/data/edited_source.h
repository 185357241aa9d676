#pragma once

#include <functional>

#include "wordkiln/data/source.h"

namespace wordkiln {

// Passes on the records of a source, which must outlive it, after `edit` has seen each. If
// `reading` is set, the source is read in that way, whatever way is asked for.
class EditedSource final : public RecordSource {
 public:
  using Edit = std::function<void(Record&)>;
  // Called at the start of each pass.
  using Start = std::function<Edit()>;

  EditedSource(const RecordSource& source, Start start, std::optional<Reading> reading = {})
      : source_(source), start_(std::move(start)), reading_(reading) {}

  std::unique_ptr<RecordStream> open(Reading reading, const Context& context) const override {
    return std::make_unique<Stream>(source_.open(reading_.value_or(reading), context), start_());
  }
  std::string name() const override { return source_.name(); }
  bool can_reread() const override { return source_.can_reread(); }

 private:
  class Stream final : public RecordStream {
   public:
    Stream(std::unique_ptr<RecordStream> records, Edit edit)
        : records_(std::move(records)), edit_(std::move(edit)) {}

    bool next(Record& record) override {
      if (!records_->next(record)) return false;
      edit_(record);
      return true;
    }
    bool idle() override { return records_->idle(); }
    std::optional<double> fraction() const override { return records_->fraction(); }
    std::string_view file() const override { return records_->file(); }

   private:
    std::unique_ptr<RecordStream> records_;
    Edit edit_;
  };

  const RecordSource& source_;
  Start start_;
  std::optional<Reading> reading_;
};

}  // namespace wordkiln
