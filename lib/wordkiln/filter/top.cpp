#include "wordkiln/filter/top.h"

#include <array>
#include <cstring>
#include <numeric>

#include "wordkiln/base/threads.h"
#include "wordkiln/filter/state.h"

namespace wordkiln {
namespace {

constexpr int kDigitBits = 11;
constexpr int kDigits = 3;  // enough for a merit
using Counts = std::array<uint64_t, size_t{1} << kDigitBits>;

// A radix selection: each read of the verdicts settles one more digit of the cutoff's merit.
class Selection {
 public:
  Selection(const Steps& steps, size_t step, std::span<const std::string> files,
            const Context& context)
      : steps_(steps), step_(step), files_(files), context_(context) {}

  Cutoff overall(double share) const {
    uint64_t prefix = 0;
    uint64_t wanted = 0;
    for (int place = kDigits - 1; place >= 0; --place) {
      const Counts counts = count_digits(prefix, place * kDigitBits);
      if (place == kDigits - 1) {
        const uint64_t seen = std::accumulate(counts.begin(), counts.end(), uint64_t{0});
        wanted = std::llround(share * static_cast<double>(seen));
        if (wanted == 0) return {UINT32_MAX, 0};
      }
      size_t digit = counts.size() - 1;
      for (; digit > 0 && counts[digit] < wanted; --digit) wanted -= counts[digit];
      prefix = prefix << kDigitBits | digit;
    }
    return {static_cast<uint32_t>(prefix), wanted};
  }

  // Gives the ties to the earliest files.
  std::vector<Cutoff> share_out(Cutoff overall) const {
    std::vector<uint64_t> ties(files_.size());
    scan([&](size_t file, size_t /*thread*/, uint32_t merit) {
      if (merit == overall.merit) ++ties[file];
    });
    const Cluster& cluster = context_.cluster;
    const std::vector<std::string> ranks = cluster.gather(
        {reinterpret_cast<const char*>(ties.data()), ties.size() * sizeof(uint64_t)});
    std::vector<Cutoff> cutoffs;
    for (size_t number = 0; cutoffs.size() < files_.size(); ++number) {
      const size_t rank = number % ranks.size();
      uint64_t tied = 0;
      std::memcpy(&tied, &ranks[rank].at(number / ranks.size() * sizeof tied), sizeof tied);
      tied = std::min(tied, overall.ties);
      overall.ties -= tied;
      if (rank == cluster.rank()) cutoffs.push_back({overall.merit, tied});
    }
    return cutoffs;
  }

 private:
  template <class Visit>
  void scan(Visit visit) const {
    parallel_for(files_.size(), context_.thread_count(), [&](size_t file, size_t thread) {
      constexpr uint64_t kBetweenChecks = 1 << 16;
      VerdictReader reader(files_[file], steps_);
      std::vector<float> verdict(steps_.verdict_size());
      for (uint64_t count = 0; reader.next(verdict); ++count) {
        if (count % kBetweenChecks == 0) context_.check_stop();
        if (Steps::reaches(verdict, step_)) visit(file, thread, steps_.merit(verdict, step_));
      }
    });
  }

  // Over all ranks, the digits at `shift` of the merits that have `prefix` above them.
  Counts count_digits(uint64_t prefix, int shift) const {
    std::vector<Counts> threads(context_.thread_count());
    scan([&](size_t /*file*/, size_t thread, uint64_t merit) {
      Counts& counts = threads[thread];
      if (merit >> shift >> kDigitBits == prefix) ++counts[(merit >> shift) % counts.size()];
    });
    return sum_of(context_.cluster.gather_values(sum_of(threads)));
  }

  static Counts sum_of(const std::vector<Counts>& parts) {
    Counts sum{};
    for (const Counts& part : parts)
      std::transform(sum.begin(), sum.end(), part.begin(), sum.begin(), std::plus());
    return sum;
  }

  const Steps& steps_;
  size_t step_;
  std::span<const std::string> files_;
  const Context& context_;
};

}  // namespace

std::vector<Cutoff> find_cutoffs(const Steps& steps, size_t step,
                                 std::span<const std::string> verdict_files,
                                 const Context& context) {
  const Selection selection(steps, step, verdict_files, context);
  return selection.share_out(selection.overall(steps[step].conditions().top.value_or(1)));
}

}  // namespace wordkiln
