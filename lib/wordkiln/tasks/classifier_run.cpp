#include "wordkiln/tasks/classifier_run.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wordkiln/base/error.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/encoders/records.h"
#include "wordkiln/formats/tree_file.h"
#include "wordkiln/losses/branches.h"
#include "wordkiln/losses/hsigmoid.h"
#include "wordkiln/losses/linear_softmax.h"
#include "wordkiln/losses/one_vs_all.h"
#include "wordkiln/losses/sampled_softmax.h"
#include "wordkiln/losses/softmax.h"
#include "wordkiln/model/classifier_weights.h"
#include "wordkiln/tasks/classifier_start.h"
#include "wordkiln/tasks/tables.h"
#include "wordkiln/train/cluster.h"
#include "wordkiln/train/trainer.h"

namespace wordkiln {
namespace {

constexpr size_t kMostChildren = 64;
constexpr size_t kTreeTableBytes = 1000 * kMebibyte;
// Products with an output table are faster for several examples at once. A linear head has none,
// and takes longer steps, which must not add up.
constexpr size_t kLowRankBlock = 16;
// On small data, many threads would only fight over the same rows and step on stale ones.
constexpr size_t kVisitsPerThread = 4096;

// The bias weight at which a linear head gives a class this probability.
float bias_for(float share, const Options& options) {
  const float score = options.loss == LossKind::softmax             ? std::log(share)
                      : options.binary_loss == BinaryLoss::logistic ? std::log(share / (1 - share))
                                                                    : 2 * share - 1;
  return score / kBiasValue;
}

ClassTree to_class_tree(const LabelTree& binary) {
  std::vector<uint32_t> vertices(binary.size());
  uint32_t inner = 0;
  for (size_t node = 0; node < binary.size(); ++node) {
    const uint32_t label = binary.labels[node];
    vertices[node] = label == LabelTree::kInner ? inner++ : binary.size() / 2 + label;
  }
  return Branches(std::vector(vertices.begin() + 1, vertices.end())).paths();
}

class Run {
 public:
  Run(const ClassifierData& data, std::span<const Visit> visits, const Options& options,
      Progress& progress)
      : data_(data),
        visits_(visits),
        options_(options),
        progress_(progress),
        threads_(cluster().thread_count(options.threads)),
        model_(data.blank),
        encoding_{data.examples.get(), data.space.get(),
                  options.head == HeadKind::linear ? 1 : kLowRankBlock, options.dropout,
                  options.seed},
        shares_(label_shares(*data.examples, visits, data.labels())) {
    model_.options = options;
    model_.options.threads = std::min(threads_, 2 + visits.size() / kVisitsPerThread);
    plan_.step_unit = "records";
    plan_.input_hash = data.hash;
    plan_.untrained_loss = 2 + std::log(data.labels());
  }

  Model train(const Calibration& calibration, Validator validate) && {
    calibration.store(model_);
    store_prior(calibration.exclusive());
    plan_.validate = std::move(validate);
    if (has_label_tree(options_)) {
      plan_label_tree();
    } else {
      plan_flat_head();
    }
    run_training(model_, std::move(plan_), progress_);
    return std::move(model_);
  }

 private:
  void store_prior(bool exclusive) {
    std::vector<float> prior = shares_;
    const double total = exclusive ? std::accumulate(prior.begin(), prior.end(), 0.0) : 1;
    for (float& share : prior) share = static_cast<float>(share / total);
    model_.tensors[kLabelPrior] = Tensor::of(std::move(prior));
  }

  IdGroups centroids() const {
    return label_centroids(*data_.examples, *data_.space, data_.labels(), threads_);
  }

  MatrixView<float> add_table(const char* name, size_t rows, size_t cols) {
    require_memory_for(
        rows, cols, options_,
        options_.head == HeadKind::linear
            ? message("lower $max_features, raise $min_label_count or use $loss hsigmoid")
            : message("lower $dim or $max_features"));
    plan_.tables.push_back({name, Matrix<float>(rows, cols)});
    return plan_.tables.back().weights.view();
  }

  void plan_flat_head() {
    const bool linear = options_.head == HeadKind::linear;
    plan_.hidden_size = linear ? data_.labels() : options_.dim;
    const MatrixView<float> input =
        add_table(kInputTable, data_.space->size() + 1, plan_.hidden_size);
    MatrixView<float> output;
    if (linear) {
      for (size_t label = 0; label < input.cols; ++label) {
        input[data_.space->bias_id()][label] = bias_for(shares_[label], options_);
      }
    } else {
      output = plan_output_table();
    }
    if (data_.initial) start_flat_head(*data_.initial, model_, *data_.space, input, output);

    plan_.chunk_steps = chunk_sizes(visits_.size());
    plan_.make_learner = [=, this](std::span<RowAccess* const> tables) {
      return Learner{make_record_encoder(encoding_, visits_, *tables[0]),
                     make_loss(linear ? nullptr : tables[1])};
    };
  }

  // The feature rows start at zero, so these must not. They get a length of about 1.
  MatrixView<float> plan_output_table() {
    size_t rows = data_.labels();
    if (options_.loss == LossKind::hsigmoid) {
      class_tree_ = choose_class_tree();
      model_.tensors[kBranchesTensor] = Tensor::of(Branches(class_tree_).children());
      rows = class_tree_.nodes;
    } else if (options_.loss == LossKind::sampled_softmax) {
      candidates_.emplace(Noise(model_.labels.counts(), options_.noise_exponent),
                          options_.negatives);
    } else if (options_.loss == LossKind::one_vs_all) {
      plan_.untrained_loss = static_cast<double>(rows);
    }
    const MatrixView<float> output = add_table(kOutputTable, rows, options_.dim);
    randomise(output, std::sqrt(3 / static_cast<float>(options_.dim)), options_.seed);
    return output;
  }

  ClassTree choose_class_tree() const {
    const Vocabulary& labels = model_.labels;
    if (data_.initial && data_.initial->tensors.contains(kBranchesTensor) &&
        !data_.initial->labels.empty()) {
      const auto children = data_.initial->tensor(kBranchesTensor).list<uint32_t>();
      std::vector<uint32_t> places(labels.size());
      for (size_t id = 0; id < labels.size(); ++id)
        places[id] = data_.initial->labels.find(labels[id]);
      return extend_tree(Branches(std::vector(children.begin(), children.end())).paths(), places,
                         labels.counts());
    }
    if (options_.tree == "huffman") return huffman_tree(labels.counts());
    if (options_.tree == "balanced") return balanced_tree(labels.size());
    if (options_.tree == "learned")
      return to_class_tree(cluster_labels(centroids(), 2, options_.seed, threads_));
    return TreeFile(options_.tree, options_.reading, progress_).tree_for(labels);
  }

  std::unique_ptr<Loss> make_loss(RowAccess* output) const {
    const size_t labels = data_.labels();
    if (options_.loss == LossKind::one_vs_all)
      return make_one_vs_all(output, labels, options_.binary_loss);
    if (output == nullptr) return make_linear_softmax(labels);
    if (options_.loss == LossKind::hsigmoid) return make_hsigmoid(*output, class_tree_);
    return candidates_ ? make_sampled_softmax(*output, *candidates_) : make_softmax(*output);
  }

  void plan_label_tree() {
    progress_.update({"clustering labels"});
    std::optional<GrownTree> grown;
    if (data_.initial)
      grown.emplace(*data_.initial, model_.labels, centroids(), kMostChildren, options_);
    label_tree_ =
        grown ? grown->tree() : cluster_labels(centroids(), kMostChildren, options_.seed, threads_);
    plan_.hidden_size = label_tree_.width();
    const size_t row_bytes = Matrix<float>::stride_for(plan_.hidden_size) * sizeof(float);
    problems_.emplace(label_tree_, encoding_, visits_, kTreeTableBytes / row_bytes, threads_);
    if (grown) problems_->add_rows(grown->old_features(*data_.space));
    const IdGroups& rows = problems_->rows;
    store_label_tree(label_tree_, model_);
    model_.tensors[kNodeRowOffsets] = Tensor::of(rows.offsets);
    model_.tensors[kNodeRowFeatures] = Tensor::of(rows.ids);

    const MatrixView<float> table = add_table(kInputTable, rows.ids.size(), plan_.hidden_size);
    start_node_biases(table);
    if (grown) grown->copy_weights(*data_.space, rows, table);
    for (const NodeProblems::Chunk& chunk : problems_->chunks) {
      plan_.chunk_steps.push_back(problems_->steps_of(chunk.size));
    }
    plan_.make_learner = [this](std::span<RowAccess* const> tables) {
      return Learner{make_node_encoder(encoding_, *problems_, *tables[0]),
                     make_one_vs_all(nullptr, label_tree_.width(), options_.binary_loss)};
    };
  }

  // Columns beyond a node's children are classes that never occur.
  void start_node_biases(MatrixView<float> table) const {
    constexpr float kNever = 1e-6;
    std::vector<float> shares(label_tree_.size());
    for (size_t label = 0; label < shares_.size(); ++label)
      shares[problems_->leaves[label]] = shares_[label];
    for (size_t node = shares.size() - 1; node > 0; --node)
      shares[problems_->parents[node]] += shares[node];
    for (size_t node = 0; node < shares.size(); ++node) {
      const size_t children = label_tree_.child_count(node);
      for (size_t k = 0; children > 0 && k < table.cols; ++k) {
        const float share =
            k < children ? shares[label_tree_.first_child[node] + k] / shares[node] : 0;
        table[problems_->rows.offsets[node + 1] - 1][k] =
            bias_for(std::clamp(share, kNever, 1 - kNever), options_);
      }
    }
  }

  const ClassifierData& data_;
  std::span<const Visit> visits_;
  const Options& options_;
  Progress& progress_;
  size_t threads_;
  Model model_;
  RecordEncoding encoding_;
  std::vector<float> shares_;
  Plan plan_;
  ClassTree class_tree_;
  std::optional<Candidates> candidates_;
  LabelTree label_tree_;
  std::optional<NodeProblems> problems_;
};

}  // namespace

Model run_classifier(const ClassifierData& data, std::span<const Visit> visits,
                     const Options& options, const Calibration& calibration, Validator validate,
                     Progress& progress) {
  return Run(data, visits, options, progress).train(calibration, std::move(validate));
}

}  // namespace wordkiln
