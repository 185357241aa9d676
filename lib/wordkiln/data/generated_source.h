#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "wordkiln/data/source.h"

namespace wordkiln {

// A source whose records come from code and not from a parser, so it checks and numbers them.
class GeneratedSource final : public RecordSource {
 public:
  enum class Passes { one, many };
  using Start = std::function<Generator(Reading, const Context&)>;

  // `size` is the number of records, or 0 if that is not known.
  GeneratedSource(std::string name, Passes passes, Start start, uint64_t size = 0,
                  BadRecords bad_records = BadRecords::error)
      : name_(std::move(name)),
        passes_(passes),
        start_(std::move(start)),
        size_(size),
        bad_records_(bad_records) {}

  std::unique_ptr<RecordStream> open(Reading reading, const Context& context) const override;
  std::string name() const override { return name_; }
  bool can_reread() const override { return passes_ == Passes::many; }

 private:
  class Stream;

  std::string name_;
  Passes passes_;
  Start start_;
  uint64_t size_;
  BadRecords bad_records_;
  mutable std::atomic<bool> opened_ = false;
};

}  // namespace wordkiln
