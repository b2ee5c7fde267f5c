// Sizes at which a float32 sum stalls or a 32-bit index wraps.
#include <numeric>

#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

// Row i holds i mod 8 in every column, and its last 1024 rows hold 1000 more.
std::shared_ptr<const Table> ramp(uint64_t rows, size_t d) {
  auto table = std::make_shared<Table>();
  table->rows = rows;
  for (size_t j = 0; j < d; ++j) table->columns.push_back({"c" + std::to_string(j)});
  table->read = [rows](std::span<const size_t> columns, uint64_t first, size_t count, double* out) {
    for (uint64_t i = first; i < first + count; ++i)
      out[i - first] = static_cast<double>(i % 8) + (i + 1024 >= rows ? 1000 : 0);
    for (size_t c = 1; c < columns.size(); ++c) std::copy_n(out, count, out + c * count);
  };
  return table;
}

// 0 to 7 have the mean 3.5 and the variance 5.25.
void check_ramp(uint64_t rows, size_t d, bool tiles) {
  Rig rig("--init rows:0," + std::to_string(rows - 1) + tuned(), ramp(rows, d), tiles);
  const StepPtr last = rig.fit().last;
  CHECK(last->sums->sizes == std::vector<uint64_t>{rows - 1024, 1024});
  std::vector<double> means(d, 3.5);
  means.resize(2 * d, 1003.5);
  CHECK(rig.in_file_units(*last->model).means == means);
  CHECK(last->objective.value() == 5.25 * static_cast<double>(rows * d));

  const Sums moments = rig.backend->moments(*last->model, true, rig.progress);
  CHECK(moments.masses == std::vector<double>{static_cast<double>(rows - 1024), 1024});
  for (const double variance : moments.scatters)
    CHECK(variance * rig.data().unit() * rig.data().unit() == Approx(5.25).epsilon(1e-6));
}

TEST_CASE("twenty million points in one cluster have their exact mean, with tiles and without") {
  check_ramp(20'000'000, 2, GENERATE(true, false));
}

TEST_CASE("pruning changes no bit where rows times clusters pass 2^31") {
  const std::string words = "blobs:n=530000,k=16 -k 4096 --init first --max-iter 1" + tuned();
  const Outcome pruned = Rig(words).fit();
  const Outcome plain = Rig(words, nullptr, false).fit();
  const std::vector<uint64_t>& sizes = pruned.last->sums->sizes;
  CHECK(std::accumulate(sizes.begin(), sizes.end(), uint64_t{0}) == 530000);
  CHECK((sizes == plain.last->sums->sizes));
  CHECK((*pruned.last->model == *plain.last->model));
  CHECK(pruned.score() == plain.score());
}

// These take 10 and 32 GB, so they run only when their tag is named.
TEST_CASE("rows times columns may pass 2^31", "[.large]") { check_ramp(70'000'000, 32, false); }
TEST_CASE("rows times columns may pass 2^31 in tiles", "[.huge]") { check_ramp(1'100'000'000, 2, true); }

}  // namespace
}  // namespace kstep::test
