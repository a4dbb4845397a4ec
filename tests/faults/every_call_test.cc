// Fails the first call of a kind, then the second, and so on until a statement gets through untouched.
#include <gtest/gtest.h>

#include <set>

#include "faults/rig.h"
#include "plan/node.h"
#include "rabbet/snapshot.h"

namespace rabbet::faults {
namespace {

// The sanitizers take ten times as long.
#ifdef NDEBUG
constexpr size_t kStride = 1;
#else
constexpr size_t kStride = 5;
#endif

ErrorKind kind_caused_by(Call call) {
  if (call == Call::kCheck) return ErrorKind::kInterrupted;
  return call == Call::kRead || call == Call::kWrite ? ErrorKind::kIo : ErrorKind::kOutOfMemory;
}

bool reads_files(const Trial& trial) {
  return trial.sql.find("FROM '") != std::string::npos || trial.sql.starts_with("ANALYZE");
}

// Returns whether the fault struck.
bool survives(const Trial& trial, size_t threads, const Fault& fault) {
  Rig rig(trial, threads);
  const size_t bytes_before = rig.used_bytes();
  const bool writes = trial.sql.starts_with("COPY");
  const std::string state_before = writes ? Rig::files() : rig.effect();
  Rig::Outcome outcome = rig.run(fault);
  const bool has_struck = outcome.has_struck;
  // An estimate, for one, can do without what failed.
  if (outcome.error) {
    EXPECT_TRUE(has_struck);
    EXPECT_EQ(outcome.error->kind(), kind_caused_by(fault.call)) << outcome.error->what();
    EXPECT_TRUE(trial.answer.starts_with(outcome.rows)) << outcome.rows;
    EXPECT_EQ(writes ? Rig::files() : rig.effect(), state_before);
    // The footers of files stay in a cache.
    if (!reads_files(trial)) EXPECT_EQ(rig.used_bytes(), bytes_before);
    outcome = rig.run();
  }
  EXPECT_FALSE(outcome.error) << outcome.error->what();
  EXPECT_EQ(outcome.rows + rig.effect(), trial.answer);
  return has_struck;
}

// Gives the number of calls. `stride` leaves some out.
size_t fail_each(const Trial& trial, size_t threads, Fault fault, size_t stride = 1) {
  for (; !testing::Test::HasFailure(); fault.skipped += stride) {
    SCOPED_TRACE("call " + std::to_string(fault.skipped) + " of kind " +
                 std::to_string(static_cast<int>(fault.call)) + (fault.lasts ? " and all after it" : ""));
    if (!survives(trial, threads, fault)) break;
  }
  return fault.skipped;
}

class EveryCall : public testing::TestWithParam<size_t> {
 protected:
  // What is made once for the whole program is made now.
  void SetUp() override { survives(trial_, 1, {.skipped = SIZE_MAX}); }

  const Trial& trial_ = all_trials()[GetParam()];
};

TEST_P(EveryCall, Allocation) { EXPECT_GT(fail_each(trial_, 1, {Call::kAllocation}, kStride), 50); }

// Neighbours unwind through much the same code.
TEST_P(EveryCall, AllocationForGood) {
  EXPECT_GT(fail_each(trial_, 1, {.call = Call::kAllocation, .lasts = true}, 7 * kStride), 50);
}

TEST_P(EveryCall, Interrupt) { EXPECT_GT(fail_each(trial_, 1, {Call::kCheck}, kStride), 5); }

TEST_P(EveryCall, ChargeReadAndWrite) {
  const bool spills = trial_.name.starts_with("spilled");
  const bool writes = trial_.sql.starts_with("COPY");
  for (const bool lasts : {false, true}) {
    EXPECT_GE(fail_each(trial_, 1, {.call = Call::kCharge, .lasts = lasts}), spills ? 1 : 0);
    EXPECT_EQ(fail_each(trial_, 1, {.call = Call::kRead, .lasts = lasts}) > 0, spills || reads_files(trial_));
    EXPECT_EQ(fail_each(trial_, 1, {.call = Call::kWrite, .lasts = lasts}) > 0, spills || writes);
  }
}

// Here the order of calls is left to chance.
TEST_P(EveryCall, OnSeveralThreads) {
  EXPECT_GT(fail_each(trial_, 3, {Call::kAllocation}, 97), 50);
  EXPECT_GT(fail_each(trial_, 3, {Call::kCheck}, 29), 5);
}

INSTANTIATE_TEST_SUITE_P(Trials, EveryCall, testing::Range<size_t>(0, all_trials().size()),
                         [](const auto& info) { return all_trials()[info.param].name; });

TEST(Trials, UseEveryOperator) {
  std::set<std::string> used;
  for (const Trial& trial : all_trials()) {
    Rig rig(trial, 1);
    Result result = rig.execute("SET profile = on;" + trial.sql);
    while (result.next()) {
    }
    for (const StageSnapshot& stage : result.snapshot()->stages) used.insert(stage.name);
  }
  const std::set<std::string> all = {"aggregate", "expand",      "fetch",   "filter",    "hash_join",
                                     "join",      "limit",       "project", "recursive", "sample",
                                     "scan",      "shared_read", "sort",    "top_n",     "union_all",
                                     "unnest",    "values",      "window",  "with"};
  // A join has two names. If this fails, there is a new operator for a trial to use.
  EXPECT_EQ(all.size(), std::variant_size_v<PlanNode::Operation> + 1);
  for (const std::string& name : all) EXPECT_TRUE(used.contains(name)) << name;
}

}  // namespace
}  // namespace rabbet::faults
