// The rules of docs/instrumentation.md that concern one task. test_counts.py checks whole queries.
#include <gtest/gtest.h>

#include <numeric>
#include <thread>

#include "base/arena.h"
#include "base/memory_pool.h"
#include "exec/combinators.h"
#include "exec/options.h"
#include "exec/rows/exchange.h"
#include "exec/rows/key_table.h"
#include "exec/task.h"
#include "observe/task_meter.h"
#include "observe/weight.h"

namespace rabbet {
namespace {

using Status = Task::Outcome::Status;
using Role = TaskSnapshot::Role;

// An atomic or a mutex would forbid the copy.
static_assert(std::is_copy_constructible_v<StepMeter>);

Vector numbers(size_t rows, int64_t first = 0) {
  Vector vector = Vector::allocate(TypeId::kBigInt, rows);
  std::iota(vector.mutable_data<int64_t>(), vector.mutable_data<int64_t>() + rows, first);
  return vector;
}

Selection rows_at(std::initializer_list<uint32_t> rows) {
  Selection selection(rows.size());
  std::ranges::copy(rows, selection.data());
  return selection;
}

StepPtr repeat(Batch batch, int times) {
  return generate([=]() mutable { return times-- > 0 ? std::optional(batch) : std::nullopt; });
}

// Is blocked three times before it takes each batch.
class ReluctantSink final : public Step {
 public:
  Progress advance() override {
    if (closed_) return Progress::finished();
    return ++tries_ % 4 != 0 ? Progress::blocked(std::make_shared<Event>()) : Progress::needs_input();
  }
  void push(Batch /*batch*/) override {}
  void close() override { closed_ = true; }
  [[nodiscard]] bool takes_selection() const override { return true; }

 private:
  int tries_ = 0;
  bool closed_ = false;
};

class MeteredTask : public testing::Test {
 protected:
  // Runs each slice on a thread of its own. `stations` has one for each step. Returns how many slices it
  // took.
  template <typename... Steps>
  int run(TaskMeter* meter, const std::vector<size_t>& stations, Steps... each) {
    std::vector<StepPtr> steps;
    (steps.push_back(std::move(each)), ...);
    if (meter != nullptr) {
      const TaskMeter::Slice slice(meter);
      for (size_t i = 0; i < steps.size(); ++i) steps[i]->measure(meter->add_step(stations[i]));
    }
    Task task(std::move(steps), 0, false, meter);
    int slices = 0;
    for (Status status = Status::kYielded; status != Status::kFinished; ++slices) {
      std::thread([&] {
        const TaskMeter::Slice slice(meter);
        status = task.run_slice().status;
      }).join();
    }
    return slices;
  }

  const std::vector<Station> stations_ = {{0, Role::kSource, {true}}, {1, Role::kStream}, {2, Role::kSink}};
  TaskMeter meter_{stations_, false};
};

TEST_F(MeteredTask, NothingLooksAtRowsWhenItIsOff) {
  // To weigh these strings would be to read from address 0.
  const Batch unreadable = {{Vector::flat(TypeId::kVarchar, Physical::kString, 1000, Buffer())}, 1000};
  size_t rows = 0;
  run(nullptr, {}, repeat(unreadable, 3), collect([&](const Batch& batch, const StepMeter* meter) {
        EXPECT_EQ(meter, nullptr);
        rows += batch.rows;
      }));
  EXPECT_EQ(rows, 3000);
}

TEST_F(MeteredTask, CountsEachBatchOnceUnderBackpressure) {
  const auto keep_three = [](Batch batch) {
    batch.select(rows_at({1, 5, 7}));
    return batch;
  };
  const int slices = run(&meter_, {0, 1, 2}, repeat({{numbers(10)}, 10}, 5),
                         transform(Input::kSelected, keep_three), StepPtr(std::make_unique<ReluctantSink>()));
  EXPECT_GT(slices, 15);
  EXPECT_EQ(meter_.at(0).rows_in, 0);
  EXPECT_EQ(meter_.at(0).rows_out, 50);
  EXPECT_EQ(meter_.at(0).materialized_bytes, 400);
  EXPECT_EQ(meter_.at(1).rows_in, 50);
  EXPECT_EQ(meter_.at(1).rows_out, 15);
  EXPECT_EQ(meter_.at(1).bytes_out, 120);
  EXPECT_EQ(meter_.at(1).materialized_bytes, 0);
  EXPECT_EQ(meter_.at(2).rows_in, 15);
}

TEST_F(MeteredTask, MergedBatchesAreCountedOnceAndHeldMeanwhile) {
  int64_t next = 0;
  const auto renumber = [&](const Batch& /*batch*/) { return Batch{{numbers(1, next++)}, 1}; };
  run(&meter_, {0, 1, 1, 2}, repeat({{numbers(1)}, 1}, 40), transform(Input::kCompact, renumber), merge(16),
      collect([](const Batch&, StepMeter*) {}));
  EXPECT_EQ(meter_.at(1).rows_in, 40);
  EXPECT_EQ(meter_.at(1).rows_out, 40);
  EXPECT_EQ(meter_.at(2).rows_in, 40);
  EXPECT_EQ(meter_.at(1).held.peak_bytes(), 16 * 8);
  EXPECT_EQ(meter_.at(1).held.bytes_now(), 0);
}

TEST_F(MeteredTask, CpuTimeIsWhatItsWorkersSpentInItsSlices) {
  using std::chrono::nanoseconds;
  const auto burn = [] {
    const nanoseconds start = *thread_cpu_time();
    while (*thread_cpu_time() - start < std::chrono::milliseconds(1)) {
    }
    return *thread_cpu_time() - start;
  };
  nanoseconds inside(0);
  nanoseconds around(0);
  for (int worker = 0; worker < 3; ++worker) {
    std::thread([&] {
      burn();  // Another task's turn.
      const nanoseconds start = *thread_cpu_time();
      {
        const TaskMeter::Slice slice(&meter_);
        inside += burn();
        meter_.charge(0);
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
        meter_.charge(2);
      }
      around += *thread_cpu_time() - start;
    }).join();
  }
  const double seconds = meter_.at(0).cpu_seconds + meter_.at(2).cpu_seconds;
  EXPECT_GE(seconds, std::chrono::duration<double>(inside).count());
  EXPECT_LE(seconds, std::chrono::duration<double>(around).count());
  EXPECT_GT(meter_.at(0).cpu_seconds, 0);
  EXPECT_EQ(meter_.at(1).cpu_seconds, 0);
}

TEST(Weight, LeavesOutUnselectedRowsAndNullsInEveryEncoding) {
  const Type text = TypeId::kVarchar;
  const Vector words = Vector::from_values(
      text, std::vector{Value::text("ab"), Value(text), Value::text(std::string(40, 'x')), Value::text("")});
  const Vector coded =
      Vector::coded(std::make_shared<const Vector>(words), rows_at({2, 2, 1, 0}).buffer(), 4);
  const Vector small = Vector::from_values(
      TypeId::kSmallInt,
      std::vector{Value::integer(TypeId::kSmallInt, 1), Value::integer(TypeId::kSmallInt, 2),
                  Value(Type(TypeId::kSmallInt)), Value::integer(TypeId::kSmallInt, 3)});
  const Vector narrow = Vector::flat(TypeId::kBigInt, Physical::kInt32, 4, Buffer::zeroed(16));
  Batch batch = {
      {words, coded, Vector::constant(Value::text("abc"), 4), Vector::nulls(text, 4), small, narrow}, 4};
  const auto weights = [&] {
    std::vector<uint64_t> each;
    for (size_t column = 0; column < batch.columns.size(); ++column) each.push_back(weigh(batch, column));
    return each;
  };
  EXPECT_EQ(weights(), (std::vector<uint64_t>{42, 82, 12, 0, 6, 32}));
  batch.select(rows_at({1, 2}));
  EXPECT_EQ(weights(), (std::vector<uint64_t>{40, 40, 6, 0, 2, 16}));
}

TEST(Holdings, WeighAllThatABatchKeepsAliveOnceForTheTask) {
  const Batch whole = {{numbers(1000)}, 1000};
  Holdings held;
  std::vector<Hold> partitions;
  for (size_t p = 0; p < 4; ++p) partitions.push_back(held.hold(whole.slice(250 * p, 10)));
  EXPECT_EQ(held.bytes_now(), 8000);

  Batch filtered = {{numbers(500)}, 500};
  filtered.select(rows_at({3, 4}));
  Hold hold = held.hold(filtered);
  EXPECT_EQ(held.bytes_now(), 8000 + 4000 + 8);

  partitions.resize(1);
  hold = nullptr;
  EXPECT_EQ(held.bytes_now(), 8000);
  std::thread([&] { partitions.clear(); }).join();
  EXPECT_EQ(held.bytes_now(), 0);
  EXPECT_EQ(held.peak_bytes(), 12008);
}

TEST(Holdings, FollowStringsAndDictionariesToTheirMemory) {
  Arena arena;
  arena.allocate(10'000);
  const Buffer page = Buffer::allocate(70'000);
  Vector strings = Vector::flat(TypeId::kVarchar, Physical::kString, 3, Buffer::zeroed(48));
  strings.set_heap(keep_both(arena.keep_alive(), page.slice(100, 20).keep_alive()));
  const auto dictionary = std::make_shared<const Vector>(strings);
  const Batch first = {{Vector::coded(dictionary, Buffer::zeroed(400), 100)}, 100};
  const Batch second = {{Vector::coded(dictionary, Buffer::zeroed(40), 10)}, 10};
  Holdings held;
  held.keep(first);
  held.keep(second);
  EXPECT_EQ(held.bytes_now(), 10'000 + 70'000 + 48 + 400 + 40);
  held.let_go();
  held.keep(second);
  EXPECT_EQ(held.bytes_now(), 80'088);
  EXPECT_EQ(held.peak_bytes(), 80'488);
}

TEST(HashTables, CountEachDoublingAndOutliveTheTable) {
  const auto pool = MemoryPool::make_root(1 << 20);
  const RowLayout layout({TypeId::kBigInt});
  StepMeter meter;
  {
    KeyTable table(layout, *pool);
    table.measure(meter);
    KeyEncoder encoder(layout);
    const auto add = [&](size_t rows, int64_t first) {
      table.find_or_add(encoder.encode(std::vector{numbers(rows, first)}, rows), Selection(rows).data());
    };
    add(100, 0);  // A bucket of 12 slots is meant for 8 keys, so there are 16.
    EXPECT_EQ(meter.hash->figures().capacity, 16 * 12);
    EXPECT_EQ(meter.hash->figures().rehashes, 0);
    add(900, 100);
  }
  EXPECT_EQ(pool->used_bytes(), 0);
  const HashFigures& hash = meter.hash->figures();
  EXPECT_EQ(hash.groups, 1000);
  EXPECT_EQ(hash.capacity, 128 * 12);
  EXPECT_EQ(hash.rehashes, 3);
  EXPECT_EQ(hash.bytes, 128 * 64 + 1000 * layout.row_bytes());
  EXPECT_FALSE(meter.held.is_used());
}

TEST(Exchanges, HoldTheirPagesUntilEachPartitionIsTaken) {
  const auto pool = MemoryPool::make_root(1 << 20);
  const RowLayout layout({TypeId::kBigInt});
  const ExecutionOptions options;
  Spiller spiller(options, pool, nullptr);
  Exchange exchange(layout, {0, 2}, spiller);
  StepMeter meter;
  ExchangeWriter writer(exchange, &meter);
  KeyEncoder encoder(layout);
  writer.write(encoder.encode(std::vector{numbers(3000)}, 3000));
  // Wider keys are packed another way, in what is left of the same pages.
  writer.write(encoder.encode(std::vector{numbers(3000, int64_t{1} << 40)}, 3000));
  writer.finish(nullptr);
  EXPECT_EQ(meter.exchange->rows, 6000);
  const size_t all_pages = pool->used_bytes();
  for (size_t partition = 0; partition < 4; ++partition) {
    EXPECT_EQ(meter.held.bytes_now(), pool->used_bytes());
    exchange.take(partition);
  }
  EXPECT_EQ(meter.held.bytes_now(), 0);
  EXPECT_EQ(meter.held.peak_bytes(), all_pages);
}

}  // namespace
}  // namespace rabbet
