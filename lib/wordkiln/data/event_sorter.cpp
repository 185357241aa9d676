#include "wordkiln/data/event_sorter.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <numeric>
#include <tuple>

#include "wordkiln/base/error.h"

// A run is a series of groups. Each is its name and its number of events, and then each event's
// moment and item. A text comes after its size.

namespace wordkiln {
namespace {

constexpr size_t kBufferBytes = size_t{128} << 10;
// About what `Vocabulary` and the sorting take for a group, beyond its name.
constexpr size_t kGroupOverhead = 40;

template <class T>
void put(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void put_text(std::string& bytes, std::string_view text) {
  put(bytes, static_cast<uint32_t>(text.size()));
  bytes += text;
}

std::pair<size_t, std::string_view> group_key(std::string_view name) { return {name.size(), name}; }

// For heaps, whose top is their greatest.
constexpr auto kLaterGroup = [](const auto* a, const auto* b) {
  return group_key(a->group) > group_key(b->group);
};
constexpr auto kLaterEvent = [](const auto* a, const auto* b) {
  return std::tie(a->moment, a->number) > std::tie(b->moment, b->number);
};

template <class Run, class Later>
void push(std::vector<Run*>& heap, Run* run, Later later) {
  heap.push_back(run);
  std::ranges::push_heap(heap, later);
}

template <class Run, class Later>
Run* pop(std::vector<Run*>& heap, Later later) {
  std::ranges::pop_heap(heap, later);
  Run* top = heap.back();
  heap.pop_back();
  return top;
}

}  // namespace

struct EventSorter::Event {
  Moment moment;
  uint32_t group;
  uint32_t item;  // where it is in `items_`, which also tells the order in which events came
};

// Reads a run: what lies in the file from `begin` to `end`, or else the bytes that it is given.
class EventSorter::Run {
 public:
  Run(size_t place, const Descriptor& file, uint64_t begin, uint64_t end, std::string bytes)
      : number(place), file_(file), offset_(begin), end_(end), buffer_(std::move(bytes)) {}

  bool next_group() {
    if (at_ == buffer_.size() && offset_ == end_) return false;
    group = take_text();
    events_left_ = take<uint32_t>();
    return true;
  }

  bool next_event() {
    if (events_left_ == 0) return false;
    --events_left_;
    moment = take<Moment>();
    return true;
  }

  // After `next_event`, this is its item.
  std::string_view take_text() { return take_bytes(take<uint32_t>()); }

  size_t number;
  std::string group;
  Moment moment;

 private:
  template <class T>
  T take() {
    T value;
    std::memcpy(&value, take_bytes(sizeof value).data(), sizeof value);
    return value;
  }

  std::string_view take_bytes(size_t size) {
    while (buffer_.size() - at_ < size) {
      buffer_.erase(0, std::exchange(at_, 0));
      const size_t kept = buffer_.size();
      buffer_.resize(kept + std::min<uint64_t>(kBufferBytes, end_ - offset_));
      const ssize_t count =
          pread(file_.number(), &buffer_[kept], buffer_.size() - kept, static_cast<off_t>(offset_));
      if (count <= 0) throw Error("cannot read a temporary file: {}", system_message());
      buffer_.resize(kept + count);
      offset_ += count;
    }
    return std::string_view(buffer_).substr(std::exchange(at_, at_ + size), size);
  }

  const Descriptor& file_;
  uint64_t offset_;
  uint64_t end_;
  std::string buffer_;
  size_t at_ = 0;
  uint32_t events_left_ = 0;
};

EventSorter::EventSorter(const Context& context, size_t run_bytes)
    : context_(context), run_bytes_(run_bytes) {}
EventSorter::~EventSorter() = default;

void EventSorter::add(std::string_view group, Moment moment, std::string_view item) {
  const size_t known = groups_.size();
  events_.push_back({moment, groups_.add(group), static_cast<uint32_t>(items_.size())});
  put_text(items_, item);
  if (groups_.size() > known) group_bytes_ += group.size() + kGroupOverhead;
  if (2 * events_.size() * sizeof(Event) + items_.size() + group_bytes_ >= run_bytes_)
    close_run(false);
}

void EventSorter::close_run(bool is_last) {
  std::vector<uint32_t> order(groups_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](uint32_t id) { return group_key(groups_[id]); });
  context_.check_stop();
  std::vector<uint32_t> ends(groups_.size());
  uint32_t start = 0;
  for (const uint32_t id : order) ends[id] = std::exchange(start, start + groups_.counts()[id]);
  std::vector<Event> sorted(events_.size());
  for (const Event& event : events_) sorted[ends[event.group]++] = event;

  const bool stays_in_memory = is_last && runs_.empty();
  const uint64_t begin = file_size_;
  std::string bytes;
  for (const uint32_t id : order) {
    const auto own = std::span(sorted).first(ends[id]).last(groups_.counts()[id]);
    std::ranges::sort(own, {},
                      [](const Event& event) { return std::tie(event.moment, event.item); });
    put_text(bytes, groups_[id]);
    put(bytes, static_cast<uint32_t>(own.size()));
    for (const Event& event : own) __builtin_prefetch(&items_[event.item]);
    for (const Event& event : own) {
      uint32_t size = 0;
      std::memcpy(&size, &items_[event.item], sizeof size);
      put(bytes, event.moment);
      bytes.append(items_, event.item, sizeof size + size);
      if (!stays_in_memory && bytes.size() >= kBufferBytes) spill(bytes);
    }
  }
  if (!stays_in_memory) spill(bytes);
  runs_.push_back(std::make_unique<Run>(runs_.size(), file_, begin, file_size_, std::move(bytes)));
  groups_ = {};
  group_bytes_ = 0;
  events_.clear();
  items_.clear();
}

void EventSorter::spill(std::string& bytes) {
  context_.check_stop();
  const std::string folder = temp_directory(context_.temp_dir);
  if (!file_) file_ = Descriptor::open_unnamed(folder);
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t count = write(file_.number(), rest.data(), rest.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) {
      throw Error("{}: cannot sort the events in a temporary file: {}; choose another $temp_dir",
                  printable(folder), system_message());
    }
    rest.remove_prefix(count);
  }
  file_size_ += bytes.size();
  bytes.clear();
}

void EventSorter::finish() {
  close_run(true);
  events_.shrink_to_fit();
  items_.shrink_to_fit();
  for (const auto& run : runs_) {
    if (run->next_group()) push(waiting_runs_, run.get(), kLaterGroup);
  }
}

bool EventSorter::next_group(std::string& group) {
  if (waiting_runs_.empty()) return false;
  group = waiting_runs_.front()->group;
  while (!waiting_runs_.empty() && waiting_runs_.front()->group == group) {
    Run* run = pop(waiting_runs_, kLaterGroup);
    run->next_event();
    push(open_runs_, run, kLaterEvent);
  }
  return true;
}

std::string EventSorter::take_item() {
  Run* run = pop(open_runs_, kLaterEvent);
  std::string item(run->take_text());
  if (run->next_event()) {
    push(open_runs_, run, kLaterEvent);
  } else if (run->next_group()) {
    push(waiting_runs_, run, kLaterGroup);
  }
  return item;
}

}  // namespace wordkiln
