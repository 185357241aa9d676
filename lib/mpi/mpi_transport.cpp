#include <mpi.h>

#include <algorithm>
#include <vector>

#include "wordkiln/base/transport.h"

namespace wordkiln {
namespace {

// MPI counts bytes in an int.
constexpr size_t kLargestMessage = size_t{1} << 30;

// MPI's default handler ends the whole job on any error, so no call's status needs checking.
class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &local_size_);
    MPI_Comm_free(&machine);
    requests_.reserve(2 * static_cast<size_t>(size_));
  }
  ~MpiTransport() override { MPI_Finalize(); }

  size_t rank() const override { return rank_; }
  size_t size() const override { return size_; }
  size_t local_size() const override { return local_size_; }

  void swap_numbers(std::span<const int64_t> sent, std::span<int64_t> received) noexcept override {
    MPI_Alltoall(sent.data(), 1, MPI_INT64_T, received.data(), 1, MPI_INT64_T, MPI_COMM_WORLD);
  }

  void swap_bytes(std::span<const std::string_view> sent,
                  std::span<std::string> received) noexcept override {
    for (size_t at = 0;; at += kLargestMessage) {
      requests_.clear();
      const auto post = [&](auto operation, auto& bytes, int peer) {
        if (at >= bytes.size()) return;
        const auto count = static_cast<int>(std::min(bytes.size() - at, kLargestMessage));
        operation(&bytes[at], count, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests_.emplace_back());
      };
      for (int peer = 0; peer < size_; ++peer) post(MPI_Irecv, received[peer], peer);
      for (int offset = 1; offset <= size_; ++offset) {  // so that not all write to rank 0 first
        const int peer = (rank_ + offset) % size_;
        post(MPI_Isend, sent[peer], peer);
      }
      if (requests_.empty()) return;
      MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    }
  }

 private:
  int rank_ = 0;
  int size_ = 1;
  int local_size_ = 1;
  std::vector<MPI_Request> requests_;
};

}  // namespace
}  // namespace wordkiln

wordkiln::Transport* wordkiln_open_transport() { return new wordkiln::MpiTransport; }
