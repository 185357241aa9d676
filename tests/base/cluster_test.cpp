#include "wordkiln/base/cluster.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <barrier>

#include "wordkiln/base/error.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/base/transport.h"

namespace wordkiln {
namespace {

constexpr size_t kRanks = 3;

// What the ranks, which are threads here, have posted for each other.
struct Board {
  std::barrier<> meeting{kRanks};
  std::span<const int64_t> numbers[kRanks];
  std::span<const std::string_view> bytes[kRanks];
};

class ThreadTransport final : public Transport {
 public:
  // This rank hears `inflated` as a size for which no machine has room.
  ThreadTransport(Board& board, size_t rank, int64_t inflated)
      : board_(board), rank_(rank), inflated_(inflated) {}

  size_t rank() const override { return rank_; }
  size_t size() const override { return kRanks; }
  size_t local_size() const override { return kRanks; }

  void swap_numbers(std::span<const int64_t> sent, std::span<int64_t> received) noexcept override {
    swap(board_.numbers, sent, received);
    std::replace(received.begin(), received.end(), inflated_, INT64_MAX);
  }
  void swap_bytes(std::span<const std::string_view> sent,
                  std::span<std::string> received) noexcept override {
    swap(board_.bytes, sent, received);
  }

 private:
  void swap(auto& posted, auto sent, auto received) {
    posted[rank_] = sent;
    board_.meeting.arrive_and_wait();
    for (size_t from = 0; from < kRanks; ++from) received[from] = posted[from][rank_];
    board_.meeting.arrive_and_wait();
  }

  Board& board_;
  size_t rank_;
  int64_t inflated_;
};

constexpr int64_t kTooLongForRank1 = 1234;

// What each rank throws.
std::vector<std::string> run_ranks(const Cluster::Job& job) {
  Board board;
  std::vector<std::string> messages(kRanks);
  run_threads(kRanks, [&](size_t rank) {
    try {
      Cluster::run_together(
          std::make_unique<ThreadTransport>(board, rank, rank == 1 ? kTooLongForRank1 : -2), job);
    } catch (const Error& error) {
      messages[rank] = error.what();
    }
  });
  return messages;
}

TEST_CASE("ranks gather, vote and compare") {
  const auto messages = run_ranks([](const Cluster& ranks) {
    const bool right = ranks.gather_values(ranks.rank()) == std::vector<size_t>{0, 1, 2} &&
                       ranks.any(ranks.rank() == 2) && !ranks.any(false) && ranks.agree("same") &&
                       !ranks.agree(ranks.rank() == 1 ? "other" : "same");
    if (!right) throw Error("a wrong answer");
  });
  CHECK(messages == std::vector<std::string>(kRanks));
}

TEST_CASE("a rank that fails before, between or after exchanges ends all with one message") {
  for (size_t exchanges = 0; exchanges <= 2; ++exchanges) {
    const auto messages = run_ranks([&](const Cluster& ranks) {
      for (size_t done = 0; done <= 2; ++done) {
        if (ranks.rank() == 2 && done == exchanges) throw std::bad_alloc();
        if (done < 2) ranks.gather("bytes");
      }
    });
    CHECK(messages[0].starts_with("rank 2: out of memory"));
    CHECK(messages[1] + messages[2] == "");
  }
}

TEST_CASE("a rank with no room for a message ends all with one message") {
  const auto messages =
      run_ranks([](const Cluster& ranks) { ranks.gather(std::string(kTooLongForRank1, 'x')); });
  CHECK(messages[0].starts_with("rank 1: "));
  CHECK(messages[1] + messages[2] == "");
}

}  // namespace
}  // namespace wordkiln
