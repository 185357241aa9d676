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

// A few examples that are trained together, in one step of the updater.
struct Block {
  // The encoder fills these.
  uint64_t step = 0;           // how many words or records of the run came before it
  IdGroups inputs;             // rows of the encoder's table, with their weights as values
  IdGroups targets;            // the classes to predict; each adds its own loss
  std::vector<float> weights;  // scales each example's loss
  // Optional. Where examples share targets: a short list that holds them all, to prefetch from.
  std::span<const uint32_t> target_pool;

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
    paths.clear();
    samples.clear();
  }
};

}  // namespace wordkiln
