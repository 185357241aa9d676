#include "wordkiln/fasttext/predictor.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <queue>

#include "wordkiln/base/error.h"
#include "wordkiln/fasttext/row_panels.h"
#include "wordkiln/kernels/vector_ops.h"
#include "wordkiln/trees/binary_trees.h"

namespace wordkiln {
namespace {

constexpr float kSigmoidReach = 8;
constexpr float kSigmoidStepsPerUnit = 32;
constexpr size_t kSigmoidSteps = 512;

float smoothed_log(float probability) { return static_cast<float>(std::log(probability + 1e-5)); }

void apply_stepped_sigmoid(std::span<float> scores) {
  static const auto kTable = [] {
    std::array<float, kSigmoidSteps + 1> table{};
    for (size_t step = 0; step < table.size(); ++step) {
      const float score = static_cast<float>(step) / kSigmoidStepsPerUnit - kSigmoidReach;
      table[step] = static_cast<float>(1 / (1.0 + std::exp(-score)));
    }
    return table;
  }();
  for (float& score : scores) {
    if (std::abs(score) <= kSigmoidReach) {
      score = kTable[static_cast<int>((score + kSigmoidReach) * kSigmoidStepsPerUnit)];
    } else {
      score = score > 0 ? 1 : 0;
    }
  }
}

void apply_softmax(std::span<float> scores) {
  const float highest = *std::max_element(scores.begin(), scores.end());
  float sum = 0;
  for (float& score : scores) sum += score = std::exp(score - highest);
  for (float& score : scores) score /= sum;
}

constexpr auto kLikelier = [](Prediction a, Prediction b) { return a.probability > b.probability; };

// `best` is a heap of at most k, with the worst in front.
bool is_beaten(float value, size_t k, const std::vector<Prediction>& best) {
  return best.size() == k && value < best.front().probability;
}

void offer(Prediction candidate, size_t k, std::vector<Prediction>& best) {
  best.push_back(candidate);
  std::push_heap(best.begin(), best.end(), kLikelier);
  if (best.size() <= k) return;
  std::pop_heap(best.begin(), best.end(), kLikelier);
  best.pop_back();
}

// The rows in an order in which a panel holds a node and its busiest descendants, so that a path
// crosses few panels. A higher row has a higher count.
std::vector<uint32_t> rows_by_subtree(const Tree& tree) {
  std::vector<uint32_t> order;
  std::vector<uint32_t> roots;
  if (!tree.is_leaf(0)) roots.push_back(0);
  while (!roots.empty()) {
    std::priority_queue<std::pair<uint32_t, uint32_t>> reached;  // a row and its node
    reached.emplace(tree.row(roots.back()), roots.back());
    roots.pop_back();
    do {
      const auto [row, node] = reached.top();
      reached.pop();
      order.push_back(row);
      for (const uint32_t child : {tree.first_child(node), tree.first_child(node) + 1}) {
        if (!tree.is_leaf(child)) reached.emplace(tree.row(child), child);
      }
    } while (!reached.empty() && order.size() % RowPanels::kRows != 0);
    for (; !reached.empty(); reached.pop()) roots.push_back(reached.top().second);
  }
  return order;
}

}  // namespace

struct FastTextPredictor::Weights {
  explicit Weights(const Model& model)
      : input(WeightTable(model, kInputTable).decoded_if_small()),
        output(model, kOutputTable),
        index(model, input.rows()),
        is_tree(model.options.loss == LossKind::hsigmoid) {
    if (is_tree && !model.labels.empty()) tree = fasttext_tree(model.labels.counts());
    const size_t rows = is_tree ? tree.rows() : model.labels.size();
    const size_t dim = input.cols();
    if (model.labels.empty() || output.rows() < rows || output.cols() != dim || dim == 0) {
      throw Error("the model's output table does not fit its labels; the file is damaged");
    }
    std::vector<uint32_t> order(rows);
    std::iota(order.begin(), order.end(), 0);
    if (is_tree) order = rows_by_subtree(tree);
    panels = RowPanels(output, order);
    places.resize(rows);
    for (uint32_t place = 0; place < rows; ++place) places[order[place]] = place;
  }

  WeightTable input;
  WeightTable output;
  SubwordIndex index;
  bool is_tree;
  Tree tree;
  RowPanels panels;
  std::vector<uint32_t> places;  // of each output row in `panels`; only a tree's are reordered
};

FastTextPredictor::FastTextPredictor(const Model& model)
    : FastTextPredictor(model, std::make_shared<const Weights>(model)) {}

FastTextPredictor::FastTextPredictor(const Model& model, std::shared_ptr<const Weights> weights)
    : model_(model),
      weights_(std::move(weights)),
      tokenizer_(model.options.tokenizer),
      features_(model, weights_->index),
      hidden_(weights_->input.cols()),
      scores_(weights_->panels.size() * RowPanels::kRows) {}

std::unique_ptr<Predictor> FastTextPredictor::clone() const {
  return std::make_unique<FastTextPredictor>(FastTextPredictor(model_, weights_));
}

void FastTextPredictor::predict(const Record& record, size_t k, float threshold,
                                std::vector<Prediction>& best) {
  encode(tokenizer_.split(record));
  rank(k, threshold, best);
}

void FastTextPredictor::score(const Record& record, std::span<const uint32_t> ids,
                              std::vector<Prediction>& scores) {
  const bool has_rows = encode(tokenizer_.split(record));
  if (has_rows && !weights_->is_tree) compute_probabilities();
  scores.clear();
  for (const uint32_t id : ids) {
    float& probability = scores.emplace_back(Prediction{id, 0}).probability;
    if (!has_rows) continue;
    probability = weights_->is_tree ? follow_path(id) : std::exp(smoothed_log(scores_[id]));
  }
}

bool FastTextPredictor::encode(std::span<const std::string_view> tokens, bool ends_line) {
  const RowBag& bag = features_.rows_of(tokens, ends_line);
  bag.average(weights_->input, hidden_);
  panel_scored_.assign(weights_->panels.size(), false);
  return has_rows_ = bag.count() > 0;
}

void FastTextPredictor::rank(size_t k, float threshold, std::vector<Prediction>& best) {
  best.clear();
  if (!has_rows_ || k == 0) return;
  if (weights_->is_tree) {
    search_tree(k, threshold, best);
  } else {
    compute_probabilities();
    for (uint32_t id = 0; id < model_.labels.size(); ++id) {
      if (scores_[id] < threshold || is_beaten(scores_[id], k, best)) continue;
      offer({id, scores_[id]}, k, best);
    }
  }
  std::sort_heap(best.begin(), best.end(), kLikelier);
  for (auto& [id, value] : best) value = std::exp(weights_->is_tree ? value : smoothed_log(value));
}

void FastTextPredictor::compute_probabilities() {
  for (size_t panel = 0; panel < weights_->panels.size(); ++panel) {
    weights_->panels.multiply(panel, hidden_, &scores_[panel * RowPanels::kRows]);
  }
  const LossKind loss = model_.options.loss;
  const bool exclusive = loss == LossKind::softmax || loss == LossKind::sampled_softmax;
  (exclusive ? apply_softmax : apply_stepped_sigmoid)({scores_.data(), model_.labels.size()});
}

float FastTextPredictor::right_turn(uint32_t row) {
  const size_t place = weights_->places[row];
  if (const size_t panel = place / RowPanels::kRows; !panel_scored_[panel]) {
    weights_->panels.multiply(panel, hidden_, &scores_[panel * RowPanels::kRows]);
    panel_scored_[panel] = true;
  }
  return 1 / (1 + std::exp(-scores_[place]));
}

// What `search_tree` would give the label: 0 if the search abandons its path.
float FastTextPredictor::follow_path(uint32_t label) {
  turns_.clear();
  weights_->tree.climb(label, [&](uint32_t node, bool right) {
    turns_.push_back(right ? right_turn(node) : 1 - right_turn(node));
  });
  float score = 0;
  for (auto turn = turns_.rbegin(); turn != turns_.rend(); ++turn) {
    score += smoothed_log(*turn);
    if (score < smoothed_log(0)) return 0;
  }
  return std::exp(score);
}

// Depth first, the likelier child first. Leaves `best` with the logs of its probabilities.
void FastTextPredictor::search_tree(size_t k, float threshold, std::vector<Prediction>& best) {
  const Tree& tree = weights_->tree;
  const float lowest = smoothed_log(threshold);
  branches_.assign(1, {0, 0});
  while (!branches_.empty()) {
    const auto [node, score] = branches_.back();
    branches_.pop_back();
    if (score < lowest || is_beaten(score, k, best)) continue;
    if (tree.is_leaf(node)) {
      offer({tree.label(node), score}, k, best);
      continue;
    }
    const float right = right_turn(tree.row(node));
    const Branch children[] = {{tree.first_child(node), score + smoothed_log(1 - right)},
                               {tree.first_child(node) + 1, score + smoothed_log(right)}};
    const size_t likelier = right > 0.5F ? 1 : 0;
    branches_.push_back(children[1 - likelier]);
    branches_.push_back(children[likelier]);
  }
}

// The direction in which the hidden vector speaks for a label.
std::vector<float> FastTextPredictor::direction_of(uint32_t id) const {
  std::vector<uint32_t> rows{id};
  std::vector<float> signs{1};
  if (weights_->is_tree) {
    rows.clear();
    signs.clear();
    weights_->tree.climb(id, [&](uint32_t node, bool right) {
      rows.push_back(node);
      signs.push_back(right ? 1 : -1);
    });
  }
  std::vector<float> direction(hidden_.size());
  weights_->output.add_rows(rows, signs.data(), direction.data());
  return direction;
}

std::vector<FeatureWeight> FastTextPredictor::explain(const Record& record, uint32_t id,
                                                      size_t count) {
  const auto tokens = tokenizer_.split(record);
  const auto all_rows = static_cast<float>(features_.rows_of(tokens).count());
  Vocabulary words;
  for (const std::string_view token : tokens) {
    if (token == kEndOfLine) break;
    words.add(token);
  }
  const std::vector<float> direction = direction_of(id);
  std::vector<FeatureWeight> weights;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    const RowBag& bag = features_.rows_of({&word, 1}, false);
    bag.average(weights_->input, hidden_);
    const float share = static_cast<float>(bag.count() * words.counts()[i]) / all_rows;
    const float weight = share * vector_ops<float>().dot(hidden_, direction.data());
    weights.push_back({std::string(word), weight});
  }
  return heaviest(std::move(weights), count);
}

}  // namespace wordkiln
