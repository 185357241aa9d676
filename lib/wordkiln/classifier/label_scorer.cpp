#include "wordkiln/classifier/label_scorer.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

#include "wordkiln/base/error.h"
#include "wordkiln/classifier/calibration.h"
#include "wordkiln/classifier/node_logits.h"
#include "wordkiln/classifier/sparse_rows.h"
#include "wordkiln/classifier/weights.h"
#include "wordkiln/kernels/scalar.h"
#include "wordkiln/kernels/vector_ops.h"
#include "wordkiln/model/weight_table.h"
#include "wordkiln/trees/tree.h"

namespace wordkiln {
namespace {

// A search visits about this many nodes below the root, shared out among the levels.
constexpr size_t kBeamNodes = 16;
constexpr size_t kNarrowestBeam = 5;
// Leaves that have trained against rivals compare well across nodes, and better than their paths.
constexpr float kPathBehindLeaves = 0.3;

void require_shape(const WeightTable& table, size_t rows, size_t cols) {
  if (table.rows() == rows && table.cols() == cols) return;
  throw Error("the model has a {}x{} table where {}x{} belongs; the file is damaged", table.rows(),
              table.cols(), rows, cols);
}

// The linear head, and the low-rank one under each loss.
class FlatScorer final : public LabelScorer {
 public:
  explicit FlatScorer(const Model& model) : labels_(model.labels.size()) {
    std::iota(labels_.begin(), labels_.end(), 0);
    const bool linear = model.options.head == HeadKind::linear;
    hidden_.resize(linear ? labels_.size() : model.options.dim);
    if (has_dense_weights(model)) {
      dense_ = WeightTable(model, kInputTable).decoded_if_small();
      require_shape(dense_, model.tensor(kFeatureScales).list<float>().size(), hidden_.size());
    } else {
      sparse_.emplace(model, hidden_.size());
    }
    if (linear) return;
    const bool has_tree = model.options.loss == LossKind::hsigmoid;
    const WeightTable output(model, kOutputTable);
    require_shape(output, labels_.size() - (has_tree ? 1 : 0), hidden_.size());
    output_ = output.dense();
    for (size_t row = 0; row < output.rows(); ++row)
      output_rows_.push_back(output_.matrix<float>()[row]);
    if (!has_tree) return;
    tree_ = Tree::from_links(model.tensor(kTreeTensor).list<uint32_t>());
    require_shape(output, tree_->rows(), hidden_.size());
  }

  std::unique_ptr<LabelScorer> clone() const override {
    return std::make_unique<FlatScorer>(*this);
  }

  void score(const IdGroups& vector, size_t /*wanted*/, LabelScores& scores) override {
    embed(vector);
    scores.labels = labels_;
    if (output_rows_.empty()) {
      scores.values = hidden_;
      return;
    }
    const size_t all[] = {0, output_rows_.size()};
    scores.values.resize(output_rows_.size());
    ops_.dot_groups({hidden_.data(), 1, hidden_.size()}, all, output_rows_.data(),
                    scores.values.data());
    if (tree_) descend(scores.values);
  }

  std::span<const float> embed(const IdGroups& vector) override {
    std::fill(hidden_.begin(), hidden_.end(), 0.0F);
    if (sparse_) {
      sparse_->add(vector, hidden_);
    } else {
      dense_.add_rows(vector.ids, vector.values.data(), hidden_.data());
    }
    return hidden_;
  }

  float weight(uint32_t feature, uint32_t label) override {
    embed({{0, 1}, {feature}, {1}});
    if (output_rows_.empty()) return hidden_[label];
    if (!tree_) return ops_.dot(hidden_, output_rows_[label]);
    float sum = 0;
    tree_->climb(label, [&](size_t node, bool bit) {
      sum += (bit ? 1.0F : -1.0F) * ops_.dot(hidden_, output_rows_[node]);
    });
    return sum;
  }

 private:
  // Replaces the nodes' logits with the labels' log probabilities.
  void descend(std::vector<float>& values) {
    reached_.assign(tree_->size(), 0);
    for (size_t node = 0; node < tree_->size(); ++node) {
      if (tree_->is_leaf(node)) continue;
      const float logit = values[tree_->row(node)];
      const float to_one = reached_[node] - softplus(-logit);
      reached_[tree_->first_child(node)] = to_one - logit;
      reached_[tree_->first_child(node) + 1] = to_one;
    }
    values.resize(tree_->classes());
    for (size_t label = 0; label < values.size(); ++label)
      values[label] = reached_[tree_->leaf(label)];
  }

  const VectorOps<float>& ops_ = vector_ops<float>();
  std::vector<uint32_t> labels_;
  WeightTable dense_;
  std::optional<SparseRows> sparse_;
  Tensor output_;
  std::vector<const float*> output_rows_;
  std::optional<Tree> tree_;
  std::vector<float> hidden_;
  std::vector<float> reached_;
};

// Beam search in a label tree. A label's score is the sum of the log probabilities on its path.
class TreeScorer final : public LabelScorer {
 public:
  explicit TreeScorer(const Model& model)
      : tree_(load_label_tree(model)),
        logits_(model, tree_),
        beam_width_(std::max(kBeamNodes / std::max<size_t>(tree_.depth() - 1, 1), kNarrowestBeam)),
        hinge_(model.options.binary_loss == BinaryLoss::squared_hinge),
        as_shares_(model.metadata.contains(kNodeSharesKey)),
        path_weight_(model.metadata.contains(kLeavesLeadKey) ? kPathBehindLeaves : 1) {}

  std::unique_ptr<LabelScorer> clone() const override {
    return std::make_unique<TreeScorer>(*this);
  }

  void score(const IdGroups& vector, size_t wanted, LabelScores& scores) override {
    // Only when the usual beam falls short is it widened, so scores seldom depend on `wanted`.
    wanted = std::min(wanted, tree_.classes());
    size_t width = wanted == tree_.classes() ? wanted : beam_width_;
    logits_.start(vector);
    do {
      search(width, scores);
      width *= 2;
    } while (scores.labels.size() < wanted);
  }

  std::span<const float> embed(const IdGroups& vector) override {
    logits_.start(vector);
    logits_.visit(tree_, std::array<uint32_t, 1>{0});
    return logits_.of_children(tree_, 0);
  }

  float weight(uint32_t feature, uint32_t label) override {
    float sum = 0;
    for (size_t node = tree_.leaf(label); node != 0; node = tree_.parent(node)) {
      logits_.rows().add_columns({{0, 1}, {feature}, {1}}, node, {&sum, 1});
    }
    return sum;
  }

 private:
  using Reached = std::pair<float, uint32_t>;  // a score and a node

  void search(size_t width, LabelScores& scores) {
    scores.labels.clear();
    scores.values.clear();
    for (beam_ = {{0, 0}}; !beam_.empty(); std::swap(beam_, next_)) {
      next_.clear();
      parents_.clear();
      for (const auto& [score, node] : beam_) parents_.push_back(node);
      logits_.visit(tree_, parents_);
      for (const auto& [score, node] : beam_) {
        size_t child = tree_.first_child(node);
        for (const float logit : logits_.of_children(tree_, node)) {
          if (const uint32_t label = tree_.label(child); label == Tree::kInner) {
            next_.emplace_back(score + log_probability(logit), child);
          } else {
            scores.labels.push_back(label);
            scores.values.push_back(path_weight_ * score + log_probability(logit));
          }
          ++child;
        }
      }
      if (next_.size() <= width) continue;
      std::partial_sort(next_.begin(), next_.begin() + static_cast<ptrdiff_t>(width), next_.end(),
                        std::greater());
      next_.resize(width);
    }
  }

  // Parabel's reading of the hinge has a small term that keeps it rising past a score of 1.
  float log_probability(float logit) const {
    constexpr float kDoubt = 0.02;
    constexpr float kSharpness = 20;  // leaves a share of 5% nearly as it is
    if (!hinge_) return -softplus(-logit);
    if (as_shares_) return hinge_log_probability(logit, kSharpness);
    const float gap = std::max(1 - logit, 0.0F);
    return -gap * gap - kDoubt / std::max(logit, 1.0F);
  }

  Tree tree_;
  NodeLogits logits_;
  size_t beam_width_;
  bool hinge_;
  bool as_shares_;
  float path_weight_;
  std::vector<uint32_t> parents_;
  std::vector<Reached> beam_;
  std::vector<Reached> next_;
};

}  // namespace

std::unique_ptr<LabelScorer> make_label_scorer(const Model& model) {
  if (has_label_tree(model.options)) return std::make_unique<TreeScorer>(model);
  return std::make_unique<FlatScorer>(model);
}

}  // namespace wordkiln
