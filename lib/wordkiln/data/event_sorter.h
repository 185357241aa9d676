#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/data/vocabulary.h"
#include "wordkiln/io/descriptor.h"
#include "wordkiln/io/limits.h"
#include "wordkiln/io/moment.h"

namespace wordkiln {

// Sorts events by their group and then by their moment, in bounded memory: as sorted runs in a
// temporary file, which are merged. Events that tie keep their order. Groups come shortest first
// and then by their bytes, which puts numbers in order.
class EventSorter {
 public:
  static constexpr size_t kRunBytes = 192 * kMebibyte;

  explicit EventSorter(const Context& context, size_t run_bytes = kRunBytes);
  ~EventSorter();

  void add(std::string_view group, Moment moment, std::string_view item);
  // Call it once, between adding and taking.
  void finish();

  // False at the end. Call it again only when all of the group's items have been taken.
  bool next_group(std::string& group);
  bool has_item() const { return !open_runs_.empty(); }
  std::string take_item();

 private:
  struct Event;
  class Run;

  void close_run(bool is_last);
  void spill(std::string& bytes);

  const Context& context_;
  size_t run_bytes_;

  // The run that is being filled.
  Vocabulary groups_;
  size_t group_bytes_ = 0;
  std::vector<Event> events_;
  std::string items_;

  Descriptor file_;
  uint64_t file_size_ = 0;
  std::vector<std::unique_ptr<Run>> runs_;
  // Heaps: the runs that wait at a later group, and those that have items of this one.
  std::vector<Run*> waiting_runs_;
  std::vector<Run*> open_runs_;
};

}  // namespace wordkiln
