#include "wordkiln/trees/learned_tree.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "wordkiln/base/random.h"
#include "wordkiln/kernels/vector_ops.h"
#include "wordkiln/trees/tree.h"

namespace wordkiln {
namespace {

constexpr size_t kPowerSteps = 4;
constexpr size_t kMeansSteps = 6;
// The least share of a node's counts that each side gets, unless one class alone has more.
constexpr double kLeastShare = 0.25;

struct Member {
  uint32_t id;
  double count;
  float weight;    // its pull on a mean
  float side = 0;  // how far it lies along the axis of the split
};
using Members = std::span<Member>;
using Vector = std::vector<float>;

class Splitter {
 public:
  explicit Splitter(MatrixView<const float> vectors) : points_(vectors.rows, vectors.cols) {
    // Word vectors have a large part in common, which would make all directions alike.
    Vector mean(vectors.cols);
    for (size_t id = 0; id < vectors.rows; ++id) {
      ops_.add_scaled(mean, 1 / static_cast<float>(vectors.rows), vectors[id]);
    }
    copy_rows(vectors, points_.view());
    for (size_t id = 0; id < vectors.rows; ++id) {
      ops_.add_scaled(points_.view().row(id), -1, mean.data());
      normalize(points_.view().row(id));
    }
  }

  // Reorders two or more members, and returns how many of them make the first side.
  size_t split(Members members) {
    project(members, principal_axis(members), mean_of(members));
    size_t first = cut(members);
    for (size_t step = 0; step < kMeansSteps && members.size() > 2; ++step) {
      Vector middle = mean_of(members.first(first));
      Vector axis = mean_of(members.subspan(first));
      ops_.add_scaled(axis, -1, middle.data());
      ops_.add_scaled(middle, 0.5, axis.data());
      project(members, axis, middle);
      first = cut(members);
    }
    return first;
  }

 private:
  void normalize(std::span<float> vector) const {
    const float length = std::sqrt(ops_.dot(vector, vector.data()));
    if (std::isnormal(length)) {
      ops_.shrink(vector, 1 / length, 0);
    } else {
      std::fill(vector.begin(), vector.end(), 0);
    }
  }

  Vector mean_of(Members members) const {
    float total = 0;
    for (const Member& member : members) total += member.weight;
    Vector mean(points_.cols());
    for (const Member& member : members) {
      ops_.add_scaled(mean, member.weight / total, points_[member.id]);
    }
    return mean;
  }

  void project(Members members, const Vector& axis, const Vector& origin) const {
    const float zero = ops_.dot(axis, origin.data());
    for (Member& member : members) member.side = ops_.dot(axis, points_[member.id]) - zero;
  }

  Vector principal_axis(Members members) {
    const Vector mean = mean_of(members);
    Vector axis(points_.cols());
    for (float& value : axis) value = random_.symmetric(1);
    for (size_t step = 0; step < kPowerSteps; ++step) {
      project(members, axis, mean);
      std::fill(axis.begin(), axis.end(), 0);
      for (const Member& member : members) {
        ops_.add_scaled(axis, member.weight * member.side, points_[member.id]);
      }
      normalize(axis);
    }
    return axis;
  }

  // Sorts by side and cuts at 0, or as near to it as leaves both sides their share.
  static size_t cut(Members members) {
    std::sort(members.begin(), members.end(), [](const Member& a, const Member& b) {
      return a.side != b.side ? a.side < b.side : a.id < b.id;
    });
    double total = 0;
    for (const Member& member : members) total += member.count;
    size_t first = 1;
    for (double taken = members[0].count; first + 1 < members.size(); ++first) {
      const double more = taken + members[first].count;
      const bool belongs = members[first].side < 0 && more <= (1 - kLeastShare) * total;
      if (!belongs && taken >= kLeastShare * total) break;
      taken = more;
    }
    return first;
  }

  const VectorOps<float>& ops_ = vector_ops<float>();
  Matrix<float> points_;
  Random random_{0};
};

}  // namespace

Tree learned_tree(MatrixView<const float> vectors, std::span<const uint64_t> counts,
                  const Context& context) {
  std::vector<Member> all;
  for (uint32_t id = 0; id < counts.size(); ++id) {
    const auto count = static_cast<double>(std::max<uint64_t>(counts[id], 1));
    all.push_back({id, count, static_cast<float>(std::sqrt(count))});
  }
  Splitter splitter(vectors);
  std::vector<Members> nodes{all};  // breadth first, so that the busiest rows lie together
  std::vector<uint32_t> children;
  for (size_t node = 0; node < nodes.size(); ++node) {
    context.check_stop();
    const Members members = nodes[node];
    const size_t first = splitter.split(members);
    for (const Members side : {members.first(first), members.subspan(first)}) {
      children.push_back(side.size() == 1 ? counts.size() - 1 + side[0].id : nodes.size());
      if (side.size() > 1) nodes.push_back(side);
    }
  }
  return Tree::from_links(children);
}

}  // namespace wordkiln
