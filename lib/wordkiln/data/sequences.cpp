#include "wordkiln/data/sequences.h"

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/data/event_sorter.h"

namespace wordkiln {
namespace {

// A corpus takes a longer sequence in pieces, so that one huge group does not fill the memory.
constexpr size_t kItemsInPiece = size_t{1} << 16;
constexpr uint64_t kEventsBetweenUpdates = 1 << 16;

class Sequences final : public RecordStream {
 public:
  Sequences(const RecordSource& events, const InputOptions& options, Reading reading,
            const Context& context)
      : name_(events.name()),
        options_(options),
        in_pieces_(reading == Reading::corpus),
        context_(context),
        sorter_(context) {
    const auto stream = events.open(Reading::corpus, context);
    for (Record event; stream->next(event);) {
      add(event, stream->file().empty() ? name_ : stream->file());
      if (++events_ % kEventsBetweenUpdates == 0)
        context.update({"grouping", stream->fraction(), events_, "events"});
    }
    sorter_.finish();
    warn_of(incomplete_, "that have no group or no item");
    warn_of(unordered_, "whose place in the order cannot be read");
  }

  bool next(Record& record) override {
    context_.check_stop();
    record.clear();
    if (!sorter_.has_item()) {
      if (!sorter_.next_group(group_)) return false;
      ++groups_;
    }
    while (sorter_.has_item() && (!in_pieces_ || record.tokens.size() < kItemsInPiece))
      record.tokens.push_back(sorter_.take_item());
    record.id = group_;
    record.id_is_number = groups_are_numbers_;
    record.line = groups_;
    record.continued = sorter_.has_item();
    items_taken_ += record.tokens.size();
    return true;
  }

  std::optional<double> fraction() const override {
    if (items_ == 0) return std::nullopt;
    return static_cast<double>(items_taken_) / static_cast<double>(items_);
  }

 private:
  // The text is one item, spaces and all.
  void add(Record& event, std::string_view file) {
    if (!event.text.empty()) event.tokens.insert(event.tokens.begin(), event.text);
    if (event.id.empty() || event.tokens.empty()) {
      ++incomplete_;
      return;
    }
    const std::optional<Moment> moment = options_.order_by.empty() ? Moment() : when(event, file);
    if (!moment) return;
    groups_are_numbers_ &= event.id_is_number;
    items_ += event.tokens.size();
    for (const std::string& item : event.tokens) sorter_.add(event.id, *moment, item);
  }

  std::optional<Moment> when(const Record& event, std::string_view file) {
    const std::string_view text = trim(event.order);
    const std::optional<Moment> number = parse_ordinal(text);
    const std::optional<Moment> moment = number ? number : parse_date(text);
    if (moment && !has_numbers_) has_numbers_ = number.has_value();
    if (moment && has_numbers_ == number.has_value()) return moment;
    if (options_.bad_records == BadRecords::skip) {
      ++unordered_;
      return std::nullopt;
    }
    throw Error("{}:{}: {} is {}, which is {}; correct it, or pass $bad_records skip", file,
                event.line, quote(options_.order_by), quote(text),
                !moment  ? "neither a number nor an ISO date such as 2024-03-09T17:30:00"
                : number ? "a number among dates"
                         : "a date among numbers");
  }

  void warn_of(uint64_t count, std::string_view reason) const {
    if (count > 0)
      context_.warn(fmt::format("{}: left out {} of {} events {}", name_, count, events_, reason));
  }

  std::string name_;
  const InputOptions& options_;
  bool in_pieces_;
  const Context& context_;
  EventSorter sorter_;
  std::optional<bool> has_numbers_;  // rather than dates
  bool groups_are_numbers_ = true;
  std::string group_;
  uint64_t events_ = 0;
  uint64_t incomplete_ = 0;
  uint64_t unordered_ = 0;
  uint64_t groups_ = 0;
  uint64_t items_ = 0;
  uint64_t items_taken_ = 0;
};

class GroupedSource final : public RecordSource {
 public:
  GroupedSource(Source events, InputOptions options)
      : events_(std::move(events)), options_(std::move(options)) {}

  std::unique_ptr<RecordStream> open(Reading reading, const Context& context) const override {
    if (reading != Reading::corpus && reading != Reading::queries)
      throw UsageError("a sequence of events has no label; leave out $group_by");
    return std::make_unique<Sequences>(*events_, options_, reading, context);
  }
  std::string name() const override { return events_->name(); }
  bool can_reread() const override { return events_->can_reread(); }

 private:
  Source events_;
  InputOptions options_;
};

}  // namespace

Source grouped(Source events, InputOptions options) {
  if (options.group_by.empty()) {
    if (options.order_by.empty()) return events;
    throw UsageError("$order_by orders the events of a group; give $group_by too");
  }
  if (!options.id_field.empty() && options.id_field != options.group_by)
    throw UsageError("a sequence's id is its group; leave out $id_field");
  if (options.bad_records == BadRecords::reply)
    throw UsageError("a bad event belongs to no sequence that could reply; use $bad_records skip");
  return std::make_shared<GroupedSource>(std::move(events), std::move(options));
}

}  // namespace wordkiln
