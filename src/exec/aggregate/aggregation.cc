#include "exec/aggregate/aggregation.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "exec/aggregate/accumulator.h"
#include "exec/aggregate/merger.h"
#include "exec/columns.h"
#include "exec/combinators.h"
#include "exec/operators.h"
#include "exec/spill/spilling_quantile.h"

namespace rabbet {
namespace {

RowLayout layout_of(const Aggregate& node, Spiller& spiller) {
  RABBET_CHECK(node.grouping_sets.empty());
  std::vector<Type> key_types;
  for (const Assignment& key : node.keys) key_types.push_back(key.column.type);
  std::vector<AggregateFunctionPtr> functions;
  for (const AggregateCall& call : node.calls) {
    RABBET_CHECK(!call.distinct);
    functions.push_back(with_spilling_states(call.function, spiller));
  }
  return RowLayout(std::move(key_types), std::move(functions));
}

Layout columns_of(const Aggregate& node) {
  Layout columns;
  for (const Assignment& key : node.keys) columns.push_back(key.column);
  for (const AggregateCall& call : node.calls) columns.push_back(call.output);
  return columns;
}

class Aggregation final : public Sink, public Source {
 public:
  explicit Aggregation(const OperatorContext& context)
      : setup_(context), exchange_(setup_.make_exchange(std::nullopt)) {}

  StepPtr open_sink() override {
    const auto accumulator = std::make_shared<Accumulator>(setup_, *exchange_);
    return consume(
        Input::kCompact, [accumulator](const Batch& batch) { accumulator->add(batch); },
        [this, accumulator] { hand_over(accumulator->take_table()); },
        [accumulator](StepMeter& meter) { accumulator->measure(meter); });
  }

  std::optional<Work> next_work() override {
    if (!partitioned_ || small_tables_.empty()) return std::nullopt;
    const auto tables = std::make_shared<Tables>(std::exchange(small_tables_, {}));
    return Work{tables->size(), [this, tables](size_t piece) { (*tables)[piece]->finish(*exchange_); }};
  }

  size_t start() override { return share_count_ = partitioned_ ? exchange_->partitioning().count() : 1; }

  StepPtr open_source() override {
    return std::make_unique<Merger>(setup_, [this]() -> std::optional<MergeShare> {
      const size_t share = next_share_++;
      if (share >= share_count_) return std::nullopt;
      if (!partitioned_) return all_small_tables();
      return MergeShare{exchange_->take(share), exchange_->heaps(), exchange_->partitioning().bits, share};
    });
  }

 private:
  using Tables = std::vector<std::unique_ptr<GroupTable>>;

  // Tables wait as they are for as long as one task could merge them all in a moment.
  void hand_over(std::unique_ptr<GroupTable> table) {
    constexpr size_t kMaxUnpartitionedGroups = size_t{1} << 15;
    const bool must_partition = setup_.options.partitions > 1 || setup_.options.force_spilling;
    const size_t limit = must_partition && !setup_.node.keys.empty() ? 0 : kMaxUnpartitionedGroups;
    std::unique_lock lock(mutex_);
    if (!table->has_flushed() && small_groups_ + table->size() <= limit) {
      small_groups_ += table->size();
      if (table->size() > 0) small_tables_.push_back(std::move(table));
      return;
    }
    partitioned_ = true;
    lock.unlock();
    table->finish(*exchange_);
  }

  MergeShare all_small_tables() {
    MergeShare share{.is_merged = small_tables_.size() == 1};
    for (const std::unique_ptr<GroupTable>& table : std::exchange(small_tables_, {})) {
      share.pages.push_back({.row_count = table->size(), .rows = table->row_buffer()});
      share.heap = keep_both(share.heap, table->arena().keep_alive());
    }
    return share;
  }

  AggregationSetup setup_;
  std::unique_ptr<Exchange> exchange_;
  std::mutex mutex_;
  Tables small_tables_;
  size_t small_groups_ = 0;
  bool partitioned_ = false;
  size_t share_count_ = 0;
  std::atomic<size_t> next_share_ = 0;
};

}  // namespace

AggregationSetup::AggregationSetup(const OperatorContext& context)
    : stage(context.stage),
      node(stage.as<Aggregate>()),
      options(context.options),
      pool(context.pool),
      spiller(context.spiller),
      layout(layout_of(node, spiller)),
      task_share(pool->limit_bytes() / 3 / options.tasks),
      output(positions_of(stage.output, columns_of(node))) {}

std::unique_ptr<Exchange> AggregationSetup::make_exchange(std::optional<int> used_bits) const {
  constexpr int kMaxBits = 12;
  constexpr int kDefaultBits = 8;
  constexpr int kFewestBits = 4;
  // Every task holds a page of every partition, so a small share of memory means fewer of them.
  constexpr size_t kBytesPerPartition = size_t{16} << 10;
  const int affordable = std::bit_width(task_share / kBytesPerPartition) - 1;
  int bits =
      used_bits || options.force_spilling ? kFewestBits : std::clamp(affordable, kFewestBits, kDefaultBits);
  if (!used_bits && options.partitions > 0) {
    bits =
        std::min<int>(std::bit_width(options.partitions - 1), std::clamp(affordable, kFewestBits, kMaxBits));
  }
  return std::make_unique<Exchange>(layout, Partitioning{used_bits.value_or(0), bits}, spiller);
}

OperatorPtr make_aggregation(const OperatorContext& context) {
  return std::make_unique<Aggregation>(context);
}

}  // namespace rabbet
