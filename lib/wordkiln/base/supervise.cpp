#include "wordkiln/base/supervise.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <future>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "wordkiln/base/error.h"

namespace wordkiln {
namespace {

constexpr std::chrono::milliseconds kPollInterval{20};

// Carries the workers' reports to the caller's thread.
class Relay final : public Progress {
 public:
  explicit Relay(const Context& caller) : caller_(caller.progress), cancel_(caller.cancel) {}

  // Only the latest is passed on, and no worker waits for it.
  void update(const Status& status) override {
    const std::lock_guard lock(mutex_);
    latest_ = {std::string(status.stage), std::string(status.unit), status};
  }
  void note(std::string_view text) override {
    call([&] { caller_->note(spelled(text)); });
  }
  void warn(std::string_view text) override {
    call([&] { caller_->warn(spelled(text)); });
  }
  void protect_work() override {
    call([&] { caller_->protect_work(); });
  }
  bool stop_requested() const override { return stop_ || cancel_.stop_requested(); }

  // Once the caller's Progress has failed, nothing more is called.
  void call_or_stop(const std::function<void()>& action) {
    if (caller_ == nullptr) return action();
    bool done = false;
    call([&] {
      action();
      done = true;
    });
    if (!done) throw Interrupted("stopped");
  }

  // On the caller's thread, until `finish`. Throws the first exception of its Progress.
  void serve() {
    for (bool finished = false; !finished;) {
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, kPollInterval, [&] { return finished_ || call_ != nullptr; });
      finished = finished_;
      const std::function<void()>* call = call_;
      const std::optional<Update> update = std::exchange(latest_, {});
      lock.unlock();
      if (!failure_) deliver(update, call);
      lock.lock();
      if (call != nullptr) call_ = nullptr;
      changed_.notify_all();
    }
    if (failure_) std::rethrow_exception(failure_);
  }

  void finish() {
    const std::lock_guard lock(mutex_);
    finished_ = true;
    changed_.notify_all();
  }

 private:
  struct Update {
    std::string stage;
    std::string unit;
    Status status;
  };

  std::string spelled(std::string_view text) const {
    return spell_keys(text, [&](std::string_view key) { return caller_->spell_key(key); });
  }

  // Waits for it, so that a message stays in order with the work's other output.
  void call(const std::function<void()>& action) {
    if (caller_ == nullptr) return;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return call_ == nullptr; });
    call_ = &action;
    changed_.notify_all();
    changed_.wait(lock, [&] { return call_ != &action; });
  }

  void deliver(const std::optional<Update>& update, const std::function<void()>* call) {
    try {
      if (update) {
        const Status& status = update->status;
        caller_->update({update->stage, status.fraction, status.done, update->unit, status.loss});
      }
      if (call != nullptr) (*call)();
      if (caller_->stop_requested()) stop_ = true;
    } catch (...) {
      failure_ = std::current_exception();
      stop_ = true;
    }
  }

  Progress* caller_;
  std::stop_token cancel_;
  std::atomic<bool> stop_ = false;
  std::exception_ptr failure_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Update> latest_;
  const std::function<void()>* call_ = nullptr;
  bool finished_ = false;
};

}  // namespace

void supervise(const Context& caller, const std::function<void(const Context&)>& work) {
  Relay relay(caller);
  Context context = caller;
  context.progress = &relay;
  if (caller.progress == nullptr) return work(context);

  std::packaged_task<void(const Context&)> task(std::cref(work));
  const std::jthread worker([&] {
    task(context);
    relay.finish();
  });
  relay.serve();
  task.get_future().get();
}

void call_supervisor(const Context& context, const std::function<void()>& action) {
  auto* relay = dynamic_cast<Relay*>(context.progress);
  if (relay == nullptr) return action();
  relay->call_or_stop(action);
}

}  // namespace wordkiln
