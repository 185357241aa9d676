#include <algorithm>
#include <array>

#include "wordkiln/losses/hsigmoid.h"
#include "wordkiln/losses/paired_loss.h"
#include "wordkiln/optim/row_rates.h"

namespace wordkiln {
namespace {

using Pair = ExamplePair<float>;

// One target in so many trains the top levels.
constexpr size_t kTargetsPerWholePath = 16;
// The kernel scores this many nodes at once.
constexpr size_t kTile = 4;

// How many of a path's last nodes the other targets train.
size_t nodes_below(size_t top_levels, size_t length) {
  if (top_levels == 0) return length;
  const size_t tiles = (length - std::min(top_levels, length) + 1) / kTile;
  return std::min(length, std::max<size_t>(tiles, 1) * kTile);
}

class HsigmoidByTarget final : public Loss {
 public:
  HsigmoidByTarget(RowAccess& nodes, const IdGroups& paths, std::span<const float> rates,
                   size_t top_levels)
      : nodes_(nodes), paths_(paths), rates_(rates), top_levels_(top_levels) {
    ones_.fill(1);
  }

  // Lists the nodes to train, so that the loop over the products waits for none of them.
  void prepare(Block& block, Random& random, PrefetchQueue& queue) override {
    IdGroups& chosen = block.paths;
    const size_t count = block.windows.size();
    firsts_.resize(count);
    chosen.offsets.resize(count + 1);
    const size_t turn = random.below(kTargetsPerWholePath);
    for (size_t k = 0; k < count; ++k) {
      const uint32_t target = block.words[block.windows[k].centre];
      const size_t length = paths_[target].size();
      const size_t nodes =
          k % kTargetsPerWholePath == turn ? length : nodes_below(top_levels_, length);
      firsts_[k] = paths_.offsets[target + 1] - nodes;
      chosen.offsets[k + 1] = chosen.offsets[k] + nodes;
      __builtin_prefetch(&paths_.ids[firsts_[k]]);
      __builtin_prefetch(&paths_.values[firsts_[k]]);
    }
    chosen.ids.resize(chosen.offsets.back());
    chosen.values.resize(chosen.offsets.back() + Pair::kMostRows);
    for (size_t k = 0; k < count; ++k) {
      for (size_t to = chosen.offsets[k], from = firsts_[k]; to < chosen.offsets[k + 1]; ++to) {
        chosen.ids[to] = paths_.ids[from];
        chosen.values[to] = paths_.values[from++];
      }
    }
    prefetch_rates(rates_, chosen.ids);
    nodes_.prefetch(chosen[0], queue);
  }

  void train(const LossStep& step) override {
    const Block& block = step.block;
    fill_zeros(step.change);
    nodes_.fetch(block.paths.ids, block.step, rows_);
    node_rates_.resize(std::max(node_rates_.size(), block.paths.values.size()), 1);
    gather_rates(rates_, block.paths.ids, node_rates_.data());
    for (size_t k = 0; k < block.windows.size(); ++k) {
      if (k + 1 < block.windows.size()) prefetch_path(block.paths, k + 1, step.hidden.cols);
      step.ahead.issue_some();
      const size_t end = block.paths.offsets[k + 1];
      for (size_t first = block.paths.offsets[k]; first < end; first += Pair::kMostRows) {
        train_context(step, block.windows[k], first, std::min(Pair::kMostRows, end - first));
      }
      next_path_.issue_rest();
    }
  }

  // Only the nodes that a block trains count towards its loss.
  double count_targets(const Block& block) const override {
    double count = 0;
    for (size_t k = 0; k < block.windows.size(); ++k) {
      const Window window = block.windows[k];
      count += static_cast<double>(window.context_size() * block.paths[k].size()) /
               static_cast<double>(paths_[block.words[window.centre]].size());
    }
    return count * block.weights.front();
  }

 private:
  void prefetch_path(const IdGroups& paths, size_t k, size_t cols) {
    // The nodes above a path's last few are used so often that they stay in cache.
    static constexpr std::array<uint32_t, 8> kFromEnd = {1, 2, 3, 4, 5, 6, 7, 8};
    float* const* end = rows_.data() + paths.offsets[k + 1];
    next_path_.push(std::span(kFromEnd).first(std::min(kFromEnd.size(), paths[k].size())), cols,
                    [=](uint32_t back) { return *(end - back); });
  }

  void train_context(const LossStep& step, Window window, uint32_t first_node, uint32_t nodes) {
    const auto size = static_cast<uint32_t>(window.context_size());
    const auto example = [=](uint32_t k) {
      return window.begin + k + (window.begin + k >= window.centre ? 1 : 0);
    };
    for (uint32_t k = 0; k < size;) {
      size_t count = 0;
      for (; count < pairs_.size() && k < size; k += 2) {
        const bool alone = k + 1 == size;
        pairs_[count++] = {{example(k), example(alone ? k : k + 1)},
                           first_node,
                           nodes,
                           {ones_.data(), (alone ? zeros_ : ones_).data()}};
      }
      train_pairs(ops_, step,
                  {step.hidden,
                   step.change,
                   {pairs_.data(), count},
                   rows_.data(),
                   step.block.paths.values.data(),
                   node_rates_.data()},
                  next_path_);
    }
  }

  RowAccess& nodes_;
  const IdGroups& paths_;
  std::span<const float> rates_;
  size_t top_levels_;
  const VectorOps<float>& ops_ = vector_ops<float>();
  // A whole block's paths would not fit the cache, so each is requested during the one before it.
  PrefetchQueue next_path_;
  std::vector<size_t> firsts_;
  std::vector<float*> rows_;
  std::vector<float> node_rates_;
  std::array<Pair, PairedStep<float>::kMostPairs> pairs_{};
  std::array<float, Pair::kMostRows> ones_{};
  std::array<float, Pair::kMostRows> zeros_{};
};

}  // namespace

std::unique_ptr<Loss> make_hsigmoid_by_target(RowAccess& nodes, const IdGroups& paths,
                                              std::span<const float> rates, size_t top_levels) {
  return std::make_unique<HsigmoidByTarget>(nodes, paths, rates, top_levels);
}

}  // namespace wordkiln
