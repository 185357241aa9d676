#include "wordkiln/encoders/window_encoders.h"

#include <algorithm>
#include <numeric>

namespace wordkiln {

void WindowEncoding::set_inputs(std::span<const uint32_t> words, IdGroups& inputs) const {
  if (word_rows.ids.empty()) {
    inputs.ids.assign(words.begin(), words.end());
    inputs.values.assign(words.size(), 1);
    return one_id_each(inputs);
  }
  for (const uint32_t word : words) {
    const auto rows = word_rows[word];
    inputs.ids.insert(inputs.ids.end(), rows.begin(), rows.end());
    inputs.end_group();
  }
  weigh_as_means(inputs);
}

size_t most_windows_over_a_word(std::span<const Window> windows) {
  return std::min(windows.size(),
                  std::ranges::max(windows, {}, &Window::context_size).context_size());
}

void one_id_each(IdGroups& groups) {
  groups.offsets.resize(groups.ids.size() + 1);
  std::iota(groups.offsets.begin(), groups.offsets.end(), 0);
}

void weigh_as_means(IdGroups& groups) {
  constexpr size_t kStep = 16;  // a fill of fixed length is much faster, even if it overshoots
  groups.values.resize(groups.ids.size() + kStep);
  for (size_t i = 0; i < groups.size(); ++i) {
    const auto count = static_cast<uint32_t>(groups[i].size());
    const float share = 1 / static_cast<float>(count);
    float* values = &groups.values[groups.offsets[i]];
    for (size_t done = 0; done < count; done += kStep) std::fill_n(values + done, kStep, share);
  }
  groups.values.resize(groups.ids.size());
}

}  // namespace wordkiln
