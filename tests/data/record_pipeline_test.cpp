#include "wordkiln/data/record_pipeline.h"

#include <doctest/doctest.h>

#include <atomic>
#include <numeric>
#include <thread>

#include "wordkiln/base/error.h"

namespace wordkiln {
namespace {

// Numbered records, of which one may fail to be read and one to be processed.
struct NumberedJob final : RecordStream {
  uint64_t count = 1000;
  uint64_t unreadable = 0;
  uint64_t unprocessable = 0;
  uint64_t idle_every = 0;

  uint64_t read = 0;
  std::vector<uint64_t> delivered;
  std::atomic<bool> blocked_with_answers_owed = false;

  bool idle() override { return idle_every > 0 && read % idle_every == 0; }
  bool next(Record& record) override {
    if (idle() && delivered.size() != read) blocked_with_answers_owed = true;
    if (read == count) return false;
    record.line = ++read;
    if (read == unreadable) throw Error("unreadable");
    return true;
  }

  class Worker final : public RecordWorker {
   public:
    explicit Worker(NumberedJob& job) : job_(job) {}

    void process(std::span<const Record> batch) override {
      lines_.clear();
      for (const Record& record : batch) {
        if (record.line == job_.unprocessable) throw Error("unprocessable");
        if (record.line % 3 == 0) std::this_thread::yield();
        lines_.push_back(record.line);
      }
    }
    void deliver() override {
      job_.delivered.insert(job_.delivered.end(), lines_.begin(), lines_.end());
    }

   private:
    NumberedJob& job_;
    std::vector<uint64_t> lines_;
  };

  void run(size_t threads) {
    process_records(
        *this, threads, [&] { return std::make_unique<Worker>(*this); }, 7);
  }

  bool delivered_first(size_t records) const {
    std::vector<uint64_t> expected(records);
    std::iota(expected.begin(), expected.end(), 1);
    return delivered == expected;
  }
};

TEST_CASE("records are delivered once each, in order, and before the pipeline waits") {
  for (const size_t threads : {1, 2, 9}) {
    for (const uint64_t count : {0, 1, 7, 200}) {
      NumberedJob job;
      job.count = count;
      job.idle_every = 17;
      job.run(threads);
      CHECK(job.delivered_first(count));
      CHECK_FALSE(job.blocked_with_answers_owed.load());
    }
  }
}

TEST_CASE("every record before an unreadable one is delivered") {
  for (const uint64_t line : {1, 8, 100}) {
    NumberedJob job;
    job.unreadable = line;
    CHECK_THROWS_WITH(job.run(4), "unreadable");
    CHECK(job.delivered_first(line - 1));
  }
}

TEST_CASE("a worker's failure stops the pipeline") {
  NumberedJob job;
  job.unprocessable = 50;
  CHECK_THROWS_WITH(job.run(4), "unprocessable");
  CHECK(job.delivered.size() < 50);
  CHECK(job.read < job.count);
}

}  // namespace
}  // namespace wordkiln
