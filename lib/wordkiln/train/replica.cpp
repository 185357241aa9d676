#include "wordkiln/train/replica.h"

#include <algorithm>
#include <cstring>

#include "wordkiln/optim/combined_change.h"

namespace wordkiln {
namespace {

// A large table goes in slices, which bounds the buffers and keeps them in cache.
constexpr size_t kSliceBytes = size_t{4} << 20;

// A message is some ascending row ids, then a row of floats for each.
struct RowMessage {
  std::span<const uint32_t> ids;
  MatrixView<const float> rows;

  RowMessage(const std::string& bytes, size_t cols) {
    const size_t count = bytes.size() / (sizeof(uint32_t) + cols * sizeof(float));
    ids = {reinterpret_cast<const uint32_t*>(bytes.data()), count};
    rows = {reinterpret_cast<const float*>(ids.data() + count), count, cols};
  }

  // Writes the ids, and returns the rows for the caller to fill.
  static MatrixView<float> start(std::span<const uint32_t> ids, size_t cols, std::string& bytes) {
    bytes.resize(ids.size() * (sizeof(uint32_t) + cols * sizeof(float)));
    std::copy(ids.begin(), ids.end(), reinterpret_cast<uint32_t*>(bytes.data()));
    return {reinterpret_cast<float*>(bytes.data() + ids.size_bytes()), ids.size(), cols};
  }
};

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
  const VectorOps<float>& ops = vector_ops<float>();
  std::vector<uint32_t> ids;
  for (size_t owner = 0; owner < ranks_.size(); ++owner) {
    ids.clear();
    for (size_t id = begin + owner; id < end; id += ranks_.size()) {  // the owner's shard
      if (std::exchange(touched_[id], 0) != 0) ids.push_back(id);
    }
    table_.catch_up(ids, step);
    agreed_.catch_up(ids, step);
    const MatrixView<float> changes = RowMessage::start(ids, agreed_rows_.cols(), sent_[owner]);
    for (size_t k = 0; k < ids.size(); ++k) {
      std::copy_n(table_.weights()[ids[k]], changes.cols, changes[k]);
      ops.add_scaled(changes.row(k), -1, agreed_rows_[ids[k]]);
    }
  }
  ranks_.exchange(std::vector<std::string_view>(sent_.begin(), sent_.end()), received_);
}

void Replica::combine_changes() {
  const size_t cols = agreed_rows_.cols();
  std::vector<RowMessage> messages;
  for (const std::string& bytes : received_) {
    owned_changes_.index().declare(messages.emplace_back(bytes, cols).ids);
  }
  owned_changes_.finish();

  CombinedChange combined(cols);
  std::vector<size_t> cursors(messages.size());
  for (const uint32_t id : owned_changes_.ids()) {
    for (size_t rank = 0; rank < messages.size(); ++rank) {
      const RowMessage& message = messages[rank];
      size_t& at = cursors[rank];
      if (at < message.ids.size() && message.ids[at] == id) combined.add(message.rows[at++]);
    }
    combined.apply_to(owned_changes_.stored_row(id));
  }
  copy_rows<float>(owned_changes_.slots(), RowMessage::start(owned_changes_.ids(), cols, sent_[0]));
  ranks_.exchange(std::vector<std::string_view>(ranks_.size(), sent_[0]), received_);
}

void Replica::adopt_changes(uint64_t step) {
  const VectorOps<float>& ops = vector_ops<float>();
  for (const std::string& bytes : received_) {
    const RowMessage message(bytes, agreed_rows_.cols());
    agreed_.catch_up(message.ids, step);
    for (size_t k = 0; k < message.ids.size(); ++k) {
      const uint32_t id = message.ids[k];
      const std::span<float> row = agreed_rows_.view().row(id);
      ops.add_scaled(row, 1, message.rows[k]);
      std::copy(row.begin(), row.end(), table_.weights()[id]);
      if (table_.decays()) table_.stamps()[id] = agreed_stamps_[id];
    }
  }
}

}  // namespace wordkiln
