// The aggregate operator: a grouping by the keys (grouping.h), and one more for each list of DISTINCT
// arguments (distinct_list.h).
#include <atomic>

#include "exec/aggregate/accumulator.h"
#include "exec/aggregate/call_sets.h"
#include "exec/columns.h"
#include "exec/operators.h"
#include "exec/phases.h"
#include "exec/run.h"
#include "exec/spill/spilling_quantile.h"

namespace rabbet {
namespace {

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

// Merges shares of the lists' pairs, and gives them to their calls.
class PairFolder {
 public:
  PairFolder(const Stage& stage, Grouping& groups, std::deque<DistinctList>& lists)
      : lists_(lists), accumulator_(stage, groups, lists) {}

  void fold(size_t list, size_t share) {
    using enum Progress::Status;
    Grouping& pairs = lists_[list].pairs;
    if (!merger_ || list != list_) {
      merger_.emplace(pairs.setup(), [this] { return std::exchange(share_, std::nullopt); });
      list_ = list;
    }
    share_ = pairs.take_share(share);
    for (Progress progress = merger_->advance(); progress.status != kFinished;
         progress = merger_->advance()) {
      if (progress.status == kBatch) accumulator_.add_pairs(list, progress.batch);
    }
  }

  void finish() {
    merger_.reset();
    accumulator_.finish();
  }

 private:
  std::deque<DistinctList>& lists_;
  std::optional<MergeShare> share_;
  std::optional<Merger> merger_;
  size_t list_ = 0;  // Of the merger.
  Accumulator accumulator_;
};

class Aggregation final : public Sink, public Source {
 public:
  Aggregation(const OperatorContext& context, CallSets lists)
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
    if (!lists_.empty()) co_yield fold_pairs();
    co_yield groups_.seal();
  }

  // A folder is as large as all the calls together, so each serves every list.
  Phases fold_pairs() {
    for (DistinctList& list : lists_) list.seen.close();

    std::mutex mutex;
    std::vector<std::unique_ptr<PairFolder>> idle;
    const auto take_folder = [&] {
      const std::scoped_lock lock(mutex);
      if (idle.empty()) return std::make_unique<PairFolder>(stage_, groups_, lists_);
      std::unique_ptr<PairFolder> folder = std::move(idle.back());
      idle.pop_back();
      return folder;
    };
    for (size_t list = 0; list < lists_.size(); ++list) {
      const auto fold = [&](size_t share) {
        std::unique_ptr<PairFolder> folder = take_folder();
        folder->fold(list, share);
        const std::scoped_lock lock(mutex);
        idle.push_back(std::move(folder));
      };
      co_yield lists_[list].pairs.seal();
      co_yield Work{lists_[list].pairs.share_count(), fold};
    }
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
