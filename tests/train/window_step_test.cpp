// Blocks that list whole windows must add up to word2vec's gradient over all pairs of words. At a
// small rate the order of the steps does not matter, so plain loops over the text give that sum.
#include <doctest/doctest.h>

#include <numeric>

#include "tests/support/arrays.h"
#include "tests/support/isas.h"
#include "wordkiln/encoders/window_encoders.h"
#include "wordkiln/kernels/scalar.h"
#include "wordkiln/losses/hsigmoid.h"
#include "wordkiln/losses/negative_sampling.h"
#include "wordkiln/optim/shared_rows.h"
#include "wordkiln/train/worker.h"
#include "wordkiln/trees/binary_trees.h"

namespace wordkiln {
namespace {

constexpr size_t kWords = 40;
constexpr size_t kDim = 13;
constexpr double kRate = 1e-4;

class Text {
 public:
  explicit Text(std::initializer_list<size_t> lengths) {
    for (const size_t length : lengths) {
      auto& record = records_.emplace_back();
      while (record.size() < length) record.push_back(random_.below(kWords));
      ids_.insert(ids_.end(), record.begin(), record.end());
      ids_.push_back(Corpus::kRecordEnd);
    }
    corpus_ = {.ids = ids_, .chunks = {{0, ids_.size(), ids_.size() - lengths.size(), 0}}};
  }

  // Calls visit(word, other word, distance) for each ordered pair within a record.
  void for_each_pair(const std::function<void(uint32_t, uint32_t, size_t)>& visit) const {
    for (const auto& record : records_) {
      for (size_t pair = 0; pair < record.size() * record.size(); ++pair) {
        const size_t i = pair / record.size();
        const size_t j = pair % record.size();
        if (i != j) visit(record[i], record[j], std::max(i, j) - std::min(i, j));
      }
    }
  }

  void expect_term(uint32_t word, uint32_t row, double label, double weight, double offset = 0) {
    const float* x = start_[word];
    const float* w = start_[kWords + row];
    const double delta = weight * (label - sigmoid(std::inner_product(x, x + kDim, w, offset)));
    for (size_t d = 0; d < kDim; ++d) {
      expected_[word * kDim + d] += rates_[word] * delta * w[d];
      expected_[(kWords + row) * kDim + d] += output_rates()[row] * delta * x[d];
    }
  }

  std::span<const float> output_rates() const { return std::span(rates_).last(kWords); }

  // The change to each weight of both tables, over the rate.
  template <class MakeEncoder, class MakeLoss>
  Numbers train(size_t radius, const MakeEncoder& encoder, const MakeLoss& loss) const {
    const WindowEncoding encoding{
        {&corpus_, keep_thresholds(counts, 0), radius}, {16, 20}, {}, rates_};
    const Schedule schedule({kRate}, 0, 0, 30);
    Matrix<float> rows(2 * kWords, kDim);
    copy_rows<float>(start_, rows.view());
    SharedRows input({rows.view().slice(0, kWords), {}, schedule}, {});
    SharedRows output({rows.view().slice(kWords, kWords), {}, schedule}, {});
    Worker({encoder(encoding, input), loss(output)}, kDim, schedule, 1).train({0, 0, 0});
    Numbers changes;
    for (size_t at = 0; at < expected_.size(); ++at) {
      changes.push_back((rows[at / kDim][at % kDim] - start_[at / kDim][at % kDim]) / kRate);
    }
    return changes;
  }

  const Numbers& expected() const { return expected_; }

  const std::vector<uint64_t> counts = std::vector<uint64_t>(kWords, 1);

 private:
  Random random_{1};
  std::vector<std::vector<uint32_t>> records_;
  std::vector<uint32_t> ids_;
  Corpus corpus_;
  Array<float> weights_ = random_array<float>({2 * kWords, kDim}, random_, -0.5, 0.5);
  MatrixView<float> start_ = weights_.matrix();
  std::vector<float> rates_ = random_array<float>({2 * kWords}, random_, 0.2, 2).values;
  Numbers expected_ = Numbers(2 * kWords * kDim);
};

}  // namespace

TEST_CASE("by window, each pair counts by its chance of lying within a random radius") {
  constexpr float kOffset = -1;
  constexpr size_t kNegatives = 2;
  constexpr uint32_t kOnlyNegative = 7;
  std::vector<uint64_t> counts(kWords);
  counts[kOnlyNegative] = 1;
  const Noise noise(counts, 1);
  for (const size_t radius : {1, 5, 15}) {
    Text text({2, 1, 3, 37, 8, 21});
    text.for_each_pair([&](uint32_t word, uint32_t target, size_t distance) {
      if (distance > radius) return;
      const double chance = static_cast<double>(radius + 1 - distance) / radius;
      text.expect_term(word, target, 1, chance, kOffset);
      text.expect_term(word, kOnlyNegative, 0, chance * kNegatives, kOffset);
    });
    for_each_isa([&] {
      const Numbers changes = text.train(radius, make_skipgram_by_window, [&](RowAccess& rows) {
        return make_negative_sampling_by_window(
            rows, {&noise, kNegatives, 4, kOffset, text.output_rates(), true}, radius);
      });
      CHECK(largest_error(changes, text.expected()) < 0.1);
    });
  }
}

TEST_CASE("by target, each word of a window meets each node on the centre's path") {
  Text text({2, 1, 3, 21, 8});
  const IdGroups paths = balanced_tree(kWords).paths();
  text.for_each_pair([&](uint32_t word, uint32_t target, size_t /*distance*/) {
    for (size_t e = paths.offsets[target]; e < paths.offsets[target + 1]; ++e) {
      text.expect_term(word, paths.ids[e], paths.values[e], 1);
    }
  });
  for_each_isa([&] {
    const auto train = [&](size_t top_levels) {
      return text.train(kWholeRecord, make_skipgram_by_target, [&](RowAccess& rows) {
        return make_hsigmoid_by_target(rows, paths, text.output_rates(), top_levels);
      });
    };
    CHECK(largest_error(train(0), text.expected()) < 0.05);

    // With the top left to a few targets, the nodes two levels below the root learn as before.
    const auto lower_nodes = [](const Numbers& all) {
      return Numbers(all.begin() + (kWords + 3) * kDim, all.end());
    };
    CHECK(largest_error(lower_nodes(train(2)), lower_nodes(text.expected())) < 0.05);
    CHECK(largest_error(train(2), text.expected()) > 0.5);
  });
}

}  // namespace wordkiln
