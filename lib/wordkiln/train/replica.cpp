#include "wordkiln/train/replica.h"

#include <algorithm>
#include <utility>

#include "wordkiln/optim/combined_change.h"
#include "wordkiln/train/row_message.h"

namespace wordkiln {
namespace {

// A table goes in slices with this much for each owner, so that its rows stay in cache between
// being sent and being changed.
constexpr size_t kSliceBytes = size_t{256} << 10;

}  // namespace

Replica::Replica(const SparseSgd<float>& table, const Schedule& schedule, Cluster& ranks)
    : ranks_(ranks),
      table_(table),
      touched_(table.weights().rows),
      agreed_rows_(table.weights().rows, table.weights().cols),
      agreed_stamps_(table.stamps().begin(), table.stamps().end()),
      agreed_(agreed_rows_.view(), agreed_stamps_, schedule),
      owned_changes_(agreed_rows_.rows(), agreed_rows_.cols(), {.variant = RowVariant::prefetch}),
      sent_(ranks.size()) {
  copy_rows<float>(table.weights(), agreed_rows_.view());
}

void Replica::synchronise(size_t rows, uint64_t step) {
  const size_t end = std::min(rows, agreed_rows_.rows());
  const size_t slice = ranks_.size() * divide_up(kSliceBytes, agreed_rows_.cols() * sizeof(float));
  for (size_t begin = 0; begin < end; begin += slice) {
    send_changes(begin, std::min(begin + slice, end), step);
    combine_changes();
    adopt_changes(step);
  }
}

void Replica::send_changes(size_t begin, size_t end, uint64_t step) {
  std::vector<uint32_t> ids;
  for (size_t owner = 0; owner < ranks_.size(); ++owner) {
    ids.clear();
    for (size_t id = begin + owner; id < end; id += ranks_.size()) {  // the owner's shard
      if (std::exchange(touched_[id], 0) != 0) ids.push_back(id);
    }
    table_.catch_up(ids, step);
    agreed_.catch_up(ids, step);
    RowMessage::write_differences(ids, table_.weights(), agreed_rows_.view(), sent_[owner]);
  }
  ranks_.exchange(std::vector<std::string_view>(sent_.begin(), sent_.end()), received_);
}

void Replica::combine_changes() {
  const size_t cols = agreed_rows_.cols();
  std::vector<RowMessage> messages;
  for (const std::string& bytes : received_) {
    owned_changes_.index().declare(messages.emplace_back(bytes, cols).ids());
  }
  owned_changes_.finish();

  CombinedChange combined(cols);
  Matrix<float> change(1, cols);
  std::vector<size_t> cursors(messages.size());
  for (const uint32_t id : owned_changes_.ids()) {
    for (size_t rank = 0; rank < messages.size(); ++rank) {
      const auto ids = messages[rank].ids();
      if (cursors[rank] == ids.size() || ids[cursors[rank]] != id) continue;
      messages[rank].read(cursors[rank]++, change[0]);
      combined.add(change[0]);
    }
    combined.apply_to(owned_changes_.stored_row(id));
  }
  RowMessage::write(owned_changes_.ids(), owned_changes_.slots(), sent_[0]);
  ranks_.exchange(std::vector<std::string_view>(ranks_.size(), sent_[0]), received_);
}

void Replica::adopt_changes(uint64_t step) {
  for (const std::string& bytes : received_) {
    const RowMessage message(bytes, agreed_rows_.cols());
    agreed_.catch_up(message.ids(), step);
    message.add_to(agreed_rows_.view(), table_.weights());
    if (!table_.decays()) continue;
    for (const uint32_t id : message.ids()) table_.stamps()[id] = agreed_stamps_[id];
  }
}

}  // namespace wordkiln
