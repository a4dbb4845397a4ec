#include "exec/task.h"

#include <gtest/gtest.h>

#include "base/interrupt.h"
#include "exec/combinators.h"

namespace rabbet {
namespace {

using Status = Task::Outcome::Status;

// Gives the numbers below `count`, a batch for each, and counts how many it has given.
StepPtr numbers(int64_t count, int64_t& given) {
  return batch_rows_of({TypeId::kBigInt}, 1, [count, &given](std::vector<Value>& row) {
    if (given == count) return false;
    row[0] = Value::bigint(given++);
    return true;
  });
}

// Takes one batch each time that its gate opens, and no more than `wanted`.
class GatedSink final : public Step {
 public:
  explicit GatedSink(int wanted) : wanted_(wanted) {}

  Progress advance() override {
    if (wanted_ == 0) return Progress::finished();
    return std::exchange(full_, false) ? Progress::blocked(std::make_shared<Event>())
                                       : Progress::needs_input();
  }
  void push(Batch /*batch*/) override {
    full_ = true;
    --wanted_;
  }

 private:
  int wanted_;
  bool full_ = false;
};

class TaskTest : public testing::Test {
 protected:
  template <typename... Steps>
  static Task chain(Steps... each) {
    std::vector<StepPtr> steps;
    (steps.push_back(std::move(each)), ...);
    return {std::move(steps), 0, false};
  }

  int64_t given_ = 0;
};

TEST_F(TaskTest, CombinatorsCompose) {
  const auto twice = [](const Batch& batch) { return split(concatenate(std::vector{batch, batch}), 1); };
  std::vector<size_t> sizes;
  Int128 sum = 0;
  int finishes = 0;
  const auto add = [&](const Batch& batch) {
    sizes.push_back(batch.rows);
    for (size_t row = 0; row < batch.rows; ++row) sum += batch.columns[0].value(row).as_integer();
  };
  Task task = chain(numbers(20, given_), flat_map(Input::kCompact, twice), merge(16),
                    consume(Input::kCompact, add, [&] { ++finishes; }));
  while (task.run_slice().status == Status::kYielded) {
  }
  EXPECT_EQ(sizes, (std::vector<size_t>{16, 16, 8}));
  EXPECT_TRUE(sum == 380);
  EXPECT_EQ(finishes, 1);
}

TEST_F(TaskTest, BlockedSinkHoldsUpTheSourceAndSatisfiedSinkEndsIt) {
  Task task = chain(numbers(100, given_), StepPtr(std::make_unique<GatedSink>(3)));
  EXPECT_EQ(task.run_slice().status, Status::kBlocked);
  EXPECT_EQ(given_, 1);
  EXPECT_EQ(task.run_slice().status, Status::kBlocked);
  EXPECT_EQ(task.run_slice().status, Status::kSinkSatisfied);
  EXPECT_EQ(given_, 3);
}

TEST_F(TaskTest, YieldsAndStopsWhenCancelled) {
  Task task = chain(numbers(INT64_MAX, given_), consume(Input::kCompact, [](const Batch&) {}, [] {}));
  EXPECT_EQ(task.run_slice().status, Status::kYielded);
  const int64_t before = given_;
  std::stop_source stop;
  const InterruptScope scope(stop.get_token());
  stop.request_stop();
  EXPECT_THROW(task.run_slice(), Error);
  EXPECT_EQ(given_, before);
}

}  // namespace
}  // namespace rabbet
