#include "wordkiln/data/record_pipeline.h"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

#include "wordkiln/base/threads.h"

namespace wordkiln {
namespace {

constexpr size_t kBatchBytes = 256 << 10;

size_t bytes_of(const Record& record) {
  return record.text.size() + record.tokens.size() * sizeof(std::string) +
         record.features.size() * sizeof(SparseFeature);
}

// Threads take turns to read a batch, process it side by side, and take turns to deliver it.
class Pipeline {
 public:
  Pipeline(RecordStream& source, const MakeWorker& make_worker, size_t batch_records)
      : source_(source), make_worker_(make_worker), batch_records_(batch_records) {}

  void work() {
    try {
      Batch batch;
      while (read(batch)) {
        batch.worker->process(std::span(batch.records).first(batch.size));
        if (!wait_for_delivered(batch.number)) return;
        batch.worker->deliver();
        announce([&] { ++delivered_; });
      }
    } catch (...) {
      announce([&] { failed_ = true; });
      throw;
    }
  }

  void throw_reading_error() const {
    if (reading_error_) std::rethrow_exception(reading_error_);
  }

 private:
  struct Batch {
    std::unique_ptr<RecordWorker> worker;
    std::vector<Record> records;
    size_t size = 0;
    uint64_t number = 0;
  };

  bool read(Batch& batch) {
    const std::lock_guard lock(reading_);
    if (ended_) return false;
    batch.size = 0;
    try {
      // A thread that blocks on a pipe would not see an earlier batch fail.
      if (source_.idle() && !wait_for_delivered(batches_)) return false;
      fill(batch);
    } catch (...) {
      reading_error_ = std::current_exception();
      ended_ = true;
    }
    batch.number = batches_++;
    return batch.size > 0;
  }

  void fill(Batch& batch) {
    batch.records.resize(batch_records_);
    size_t bytes = 0;
    for (Record& record : batch.records) {
      // Buffers are reused, but each slot must not keep the largest record that it ever held.
      if (bytes_of(record) > kBatchBytes / 16) std::exchange(record, {});
      ended_ = !source_.next(record);
      if (ended_) return;
      if (!batch.worker) batch.worker = make_worker_();
      batch.worker->note_read(record);
      ++batch.size;
      bytes += bytes_of(record);
      if (bytes >= kBatchBytes || source_.idle()) return;
    }
  }

  // False if another thread has failed.
  bool wait_for_delivered(uint64_t batches) {
    std::unique_lock lock(delivering_);
    changed_.wait(lock, [&] { return failed_ || delivered_ == batches; });
    return !failed_;
  }

  template <class Change>
  void announce(Change change) {
    const std::lock_guard lock(delivering_);
    change();
    changed_.notify_all();
  }

  RecordStream& source_;
  const MakeWorker& make_worker_;
  const size_t batch_records_;

  std::mutex reading_;
  uint64_t batches_ = 0;
  bool ended_ = false;
  std::exception_ptr reading_error_;

  std::mutex delivering_;
  std::condition_variable changed_;
  uint64_t delivered_ = 0;
  bool failed_ = false;
};

}  // namespace

void process_records(RecordStream& source, size_t threads, const MakeWorker& make_worker,
                     size_t batch_records) {
  Pipeline pipeline(source, make_worker, batch_records);
  run_threads(thread_count(threads), [&](size_t /*thread*/) { pipeline.work(); });
  pipeline.throw_reading_error();
}

}  // namespace wordkiln
