#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace wordkiln {

// A list of ids for each example, as a CSR matrix.
struct IdGroups {
  std::vector<size_t> offsets{0};
  std::vector<uint32_t> ids;
  std::vector<float> values;  // one for each id, where the owner says so

  size_t size() const { return offsets.size() - 1; }
  std::span<const uint32_t> operator[](size_t group) const {
    return {ids.data() + offsets[group], ids.data() + offsets[group + 1]};
  }
  void end_group() { offsets.push_back(ids.size()); }
  void clear() {
    offsets.resize(1);
    ids.clear();
    values.clear();
  }
};

// A word's context: the words from `begin` up to `end`, without the one at `centre`.
struct Window {
  uint32_t begin;
  uint32_t centre;
  uint32_t end;

  size_t context_size() const { return end - begin - 1; }
  // Whether `next` is that of the next word in the same record.
  bool is_followed_by(Window next) const { return next.centre == centre + 1 && next.centre < end; }
};

// How a block lists the pairs of words that it trains.
enum class BlockLayout {
  targets,    // each example has its `targets`
  by_window,  // example k is the centre of windows[k], and predicts the rest of it
  by_target,  // the examples are `words`, and each window's context predicts its centre
};

// A few examples that are trained together, in one step of the updater.
struct Block {
  // The encoder fills these.
  uint64_t step = 0;  // how many words or records of the run came before it
  IdGroups inputs;    // rows of the encoder's table, with their weights as values
  IdGroups targets;   // the classes to predict; each adds its own loss
  // `targets.values` is empty, or has each target's share or a regressor's scores.
  std::vector<float> weights;  // scales each example's loss
  // Optional. Where examples share targets: a short list that holds them all, to prefetch from.
  std::span<const uint32_t> target_pool;
  // In place of `targets`, for a loss that takes whole windows: some text, and windows on it.
  std::vector<uint32_t> words;
  std::vector<Window> windows;

  // The loss fills these, one block ahead, so that their rows can be prefetched.
  IdGroups paths;                 // tree nodes, with their bits as values
  std::vector<uint32_t> samples;  // negative classes that all examples share

  size_t size() const { return weights.size(); }
  std::span<const uint32_t> all_targets() const {
    return target_pool.empty() ? targets.ids : target_pool;
  }
  void clear() {
    target_pool = {};
    inputs.clear();
    targets.clear();
    weights.clear();
    words.clear();
    windows.clear();
    paths.clear();
    samples.clear();
  }
};

}  // namespace wordkiln
