#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "wordkiln/base/error.h"
#include "wordkiln/base/random.h"
#include "wordkiln/data/source.h"

namespace wordkiln {
namespace {

class Subset final : public RecordSource {
 public:
  Subset(Source whole, std::function<bool(uint64_t)> keeps)
      : whole_(std::move(whole)), keeps_(std::move(keeps)) {}

  std::unique_ptr<RecordStream> open(Reading reading, const Context& context) const override {
    return std::make_unique<Stream>(whole_->open(reading, context), keeps_);
  }
  std::string name() const override { return whole_->name(); }
  bool can_reread() const override { return whole_->can_reread(); }

 private:
  class Stream final : public RecordStream {
   public:
    Stream(std::unique_ptr<RecordStream> all, const std::function<bool(uint64_t)>& keeps)
        : all_(std::move(all)), keeps_(keeps) {}

    bool next(Record& record) override {
      while (all_->next(record)) {
        // The pieces of a long line share a number, and so stay together.
        if (keeps_(record.continued ? number_ : number_++)) return true;
      }
      return false;
    }
    bool idle() override { return all_->idle(); }
    std::optional<double> fraction() const override { return all_->fraction(); }
    std::string_view file() const override { return all_->file(); }

   private:
    std::unique_ptr<RecordStream> all_;
    const std::function<bool(uint64_t)>& keeps_;
    uint64_t number_ = 0;
  };

  Source whole_;
  std::function<bool(uint64_t)> keeps_;
};

}  // namespace

Source subset(Source source, std::function<bool(uint64_t)> keeps) {
  return std::make_shared<Subset>(std::move(source), std::move(keeps));
}

SourceSplit split(Source source, double share, uint64_t seed) {
  if (!(share >= 0 && share <= 1)) throw UsageError("a share is from 0 to 1, not {}", share);
  if (!source->can_reread()) source = cached(std::move(source));
  const auto is_held = [=](uint64_t number) { return Random(seed, number).uniform() < share; };
  return {subset(source, std::not_fn(is_held)), subset(source, is_held)};
}

}  // namespace wordkiln
