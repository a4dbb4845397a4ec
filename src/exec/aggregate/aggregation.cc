// The aggregate operator: a grouping by the keys (grouping.h), and one more for each list of DISTINCT
// arguments (distinct_list.h).
#include <algorithm>
#include <atomic>

#include "exec/aggregate/accumulator.h"
#include "exec/columns.h"
#include "exec/operators.h"
#include "exec/phases.h"
#include "exec/run.h"
#include "exec/spill/spilling_quantile.h"
#include "plan/calls.h"

namespace rabbet {
namespace {

// The positions of the calls that share each list.
std::vector<std::vector<size_t>> distinct_lists_of(const Aggregate& node) {
  std::vector<std::vector<size_t>> lists;
  for (size_t c = 0; c < node.calls.size(); ++c) {
    if (!node.calls[c].distinct) continue;
    const auto same = std::ranges::find_if(
        lists, [&](const auto& list) { return see_same_values(node.calls[list[0]], node.calls[c]); });
    (same != lists.end() ? *same : lists.emplace_back()).push_back(c);
  }
  return lists;
}

GroupingSetup setup_for_groups(const OperatorContext& context, size_t groupings) {
  const auto& node = context.stage.as<Aggregate>();
  RABBET_CHECK(node.grouping_sets.empty());
  Layout columns;
  for (const Assignment& key : node.keys) columns.push_back(key.column);
  std::vector<Type> key_types = types_of(columns);
  std::vector<AggregateFunctionPtr> functions;
  for (const AggregateCall& call : node.calls) {
    columns.push_back(call.output);
    functions.push_back(with_spilling_states(call.function, context.spiller));
  }
  return {context, groupings, RowLayout(std::move(key_types), std::move(functions)),
          positions_of(context.stage.output, columns)};
}

// It ends the input early once it has all the groups that are wanted.
class AccumulatingSink final : public Step {
 public:
  AccumulatingSink(const Stage& stage, Grouping& groups, std::deque<DistinctList>& lists,
                   uint64_t enough_groups)
      : accumulator_(stage, groups, lists), enough_groups_(enough_groups) {}

  void measure(StepMeter& meter) override { accumulator_.measure(meter); }
  void push(Batch batch) override { accumulator_.add(batch); }
  void close() override { closed_ = true; }

  Progress advance() override {
    if (!closed_ && accumulator_.known_groups() < enough_groups_) return Progress::needs_input();
    accumulator_.finish();
    return Progress::finished();
  }

 private:
  Accumulator accumulator_;
  uint64_t enough_groups_;
  bool closed_ = false;
};

// Merges shares of one list's pairs, and gives them to its calls.
class PairFolder {
 public:
  PairFolder(const Stage& stage, Grouping& groups, std::deque<DistinctList>& lists, size_t list)
      : list_(list),
        merger_(lists[list].pairs.setup(), [this] { return std::exchange(share_, std::nullopt); }),
        accumulator_(stage, groups, lists) {}

  void fold(MergeShare share) {
    using enum Progress::Status;
    share_ = std::move(share);
    for (Progress progress = merger_.advance(); progress.status != kFinished; progress = merger_.advance()) {
      if (progress.status == kBatch) accumulator_.add_pairs(list_, progress.batch);
    }
  }

  void finish() { accumulator_.finish(); }

 private:
  size_t list_;
  std::optional<MergeShare> share_;
  Merger merger_;
  Accumulator accumulator_;
};

class Aggregation final : public Sink, public Source {
 public:
  Aggregation(const OperatorContext& context, std::vector<std::vector<size_t>> lists)
      : stage_(context.stage),
        demand_(demand_on(stage_, context.run.environment().plan)),
        groups_(setup_for_groups(context, lists.size() + 1)),
        phases_(end_input()) {
    for (std::vector<size_t>& calls : lists) lists_.emplace_back(context, lists.size() + 1, std::move(calls));
    if (demand_.count) floor_.emplace(*demand_.count);
  }

  StepPtr open_sink() override {
    return std::make_unique<AccumulatingSink>(stage_, groups_, lists_, demand_.any.value_or(UINT64_MAX));
  }

  std::optional<Work> next_work() override { return phases_.next(); }
  size_t start() override { return groups_.share_count(); }

  StepPtr open_source() override {
    const auto claim = [this]() -> std::optional<MergeShare> {
      const size_t share = next_share_++;
      return share < groups_.share_count() ? std::optional(groups_.take_share(share)) : std::nullopt;
    };
    return std::make_unique<Merger>(groups_.setup(), claim, floor_ ? &*floor_ : nullptr);
  }

 private:
  Phases end_input() {
    for (size_t list = 0; list < lists_.size(); ++list) co_yield fold_pairs(list);
    co_yield groups_.seal();
  }

  Phases fold_pairs(size_t list) {
    Grouping& pairs = lists_[list].pairs;
    lists_[list].seen.close();
    co_yield pairs.seal();

    std::mutex mutex;
    std::vector<std::unique_ptr<PairFolder>> idle;
    const auto take_folder = [&] {
      const std::scoped_lock lock(mutex);
      if (idle.empty()) return std::make_unique<PairFolder>(stage_, groups_, lists_, list);
      std::unique_ptr<PairFolder> folder = std::move(idle.back());
      idle.pop_back();
      return folder;
    };
    const auto fold = [&](size_t share) {
      std::unique_ptr<PairFolder> folder = take_folder();
      folder->fold(pairs.take_share(share));
      const std::scoped_lock lock(mutex);
      idle.push_back(std::move(folder));
    };
    co_yield Work{pairs.share_count(), fold};
    co_yield Work{idle.size(), [&](size_t piece) { idle[piece]->finish(); }};
  }

  const Stage& stage_;
  Demand demand_;
  Grouping groups_;
  std::deque<DistinctList> lists_;
  std::optional<CountFloor> floor_;
  std::atomic<size_t> next_share_ = 0;
  Phases phases_;
};

}  // namespace

OperatorPtr make_aggregation(const OperatorContext& context) {
  return std::make_unique<Aggregation>(context, distinct_lists_of(context.stage.as<Aggregate>()));
}

}  // namespace rabbet
