#include "wordkiln/optim/hot_rows.h"

#include <doctest/doctest.h>

#include "wordkiln/optim/shared_rows.h"

namespace wordkiln {
namespace {

constexpr size_t kRows = 40;
constexpr HotRowPlan kPlan{.busiest = 2, .longest_wait = 8};

struct TwoThreads {
  const Schedule schedule = Schedule::linear(0.1, 100, 0, 0);
  Matrix<float> table{kRows, 2};
  HotRows first{{table.view(), {}, schedule}, kPlan};
  HotRows second{{table.view(), {}, schedule}, kPlan};
};

void add_to_column(HotRows& rows, size_t column) {
  const MatrixView<float> copies = rows.copies(0);
  for (size_t id = 0; id < copies.rows; ++id) ++copies[id][column];
}

}  // namespace

TEST_CASE("no change to a hot row is lost, and none waits longer than its turn") {
  TwoThreads run;
  const size_t hot = run.first.copies(0).rows;
  REQUIRE(hot == kPlan.busiest * kPlan.longest_wait);
  const size_t chunks = 21;
  for (size_t chunk = 1; chunk <= chunks; ++chunk) {
    add_to_column(run.first, 0);
    add_to_column(run.second, 1);
    run.first.merge_due_rows();
    run.second.merge_due_rows();
    for (size_t id = 0; id < hot; ++id) {
      const float waiting = static_cast<float>(chunk) - run.table[id][0];
      CHECK(waiting < (id < kPlan.busiest ? 1 : std::min(id, kPlan.longest_wait)));
    }
  }
  run.first.merge_all_rows();
  run.second.merge_all_rows();
  for (size_t id = 0; id < kRows; ++id) {
    CHECK(run.table[id][0] == (id < hot ? chunks : 0));
    CHECK(run.table[id][1] == (id < hot ? chunks : 0));
  }
}

TEST_CASE("only hot rows are fetched as copies, and they decay like the others") {
  const Schedule schedule = Schedule::linear(0.1, 100, 0, 0.01);
  Matrix<float> table(kRows, 1);
  for (size_t id = 0; id < kRows; ++id) table[id][0] = 1;
  std::vector<uint64_t> stamps(kRows);
  std::vector<uint8_t> touched(kRows);
  SharedRows access({table.view(), stamps, schedule}, touched, {10, 2, 8});
  const std::vector<uint32_t> ids = {9, 10, 25, 26};
  std::vector<float*> rows;
  access.fetch(ids, 50, rows);
  REQUIRE(*rows[0] < 1);
  for (size_t k = 0; k < ids.size(); ++k) {
    CHECK((rows[k] != table[ids[k]]) == (k == 1 || k == 2));
    CHECK(*rows[k] == table[ids[0]][0]);
    CHECK(touched[ids[k]] == 1);
  }
  CHECK(touched[11] == 0);
}

TEST_CASE("equal changes to a hot row count once") {
  TwoThreads run;
  add_to_column(run.first, 0);
  add_to_column(run.second, 0);
  run.first.merge_all_rows();
  run.second.merge_all_rows();
  CHECK(run.table[0][0] == 1);
}

}  // namespace wordkiln
