// The sort and top-N operators. Both keep their rows as columns, sort row numbers, and gather each batch of
// output. A top-N differs in that each task hands over only its own best rows.
#include "catalog/scan_feedback.h"
#include "exec/combinators.h"
#include "exec/operators.h"
#include "exec/run.h"
#include "exec/sort/cutoff.h"
#include "exec/sort/in_parts.h"
#include "exec/sort/shortlist.h"
#include "expr/build.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

class SortOperator : public StoringOperator {
 public:
  // Gives `count` rows from `offset`.
  SortOperator(const OperatorContext& context, std::span<const SortKey> keys, uint64_t offset, uint64_t count,
               const std::optional<Total>& total = std::nullopt)
      : context_(context),
        store_(context_),
        sort_keys_(keys),
        total_(total),
        offset_(offset),
        count_(count),
        phases_(sort()) {
    if (total) tally_ = context.run.tally(total->tally);
    for (const Column& column : context.stage.output) {
      const bool is_total = total && total->column && total->column->id == column.id;
      outputs_.push_back(is_total ? kTotal : store_.keep(make_column(column)));
    }
    for (const SortKey& key : keys) keys_.add(store_, key.expr, key.order);
  }

  StepPtr open_sink() override { return store_.open_sink(); }
  std::optional<Work> next_work() override { return phases_.next(); }

  size_t start() override {
    const size_t rows = store_.rows();
    return dealer_.start(std::min<uint64_t>(count_, rows - std::min<uint64_t>(rows, offset_)),
                         context_.options);
  }

  StepPtr open_source() override {
    return dealer_.open([this](size_t begin, size_t end) {
      const Rows rows = Rows(sorted_.rows).subspan(offset_ + begin, end - begin);
      std::vector<Vector> columns;
      columns.reserve(outputs_.size());
      for (const size_t position : outputs_) {
        columns.push_back(position == kTotal ? tally_->as_column(rows.size())
                                             : gather(store_.column(position), rows));
      }
      return columns;
    });
  }

  [[nodiscard]] RowStore& store() override { return store_; }

  Phases divide(SpilledRows rows, size_t max_weight, std::vector<Part>& parts) override {
    std::vector<KeyRange> ranges;
    co_yield divide_into_ranges(std::move(rows), normalised_keys(keys_), max_weight, context_.spiller,
                                ranges);
    uint64_t to_skip = offset_;
    uint64_t to_give = count_;
    for (KeyRange& range : ranges) {
      // Only a range of ties is cut.
      for (SpilledRows& part : cut_by_weight(std::move(range.rows), max_weight)) {
        const uint64_t skipped = std::min(to_skip, rows_in(part));
        const uint64_t given = std::min(to_give, rows_in(part) - skipped);
        to_skip -= skipped;
        to_give -= given;
        if (given == 0) continue;
        parts.push_back({std::move(part), [=, this] {
                           return std::make_unique<SortOperator>(context_, sort_keys_, skipped, given,
                                                                 total_);
                         }});
      }
    }
  }

 protected:
  [[nodiscard]] const Spiller& spiller() const { return context_.spiller; }
  [[nodiscard]] const StoredKeys& keys() const { return keys_; }
  [[nodiscard]] Tally* tally() const { return tally_.get(); }

 private:
  static constexpr size_t kTotal = SIZE_MAX;  // In place of a position in the store.

  Phases sort() {
    if (store_.rows() == 0) co_return;
    co_yield store_.assemble();
    if (keys_.positions.empty()) {
      sorted_.rows = Selection::sequence(store_.rows());
    } else {
      co_yield sort_in_parallel(context_, {keys_.of(store_), keys_.orders}, sorted_);
    }
  }

  OperatorContext context_;
  RowStore store_;
  std::span<const SortKey> sort_keys_;
  std::optional<Total> total_;
  std::vector<size_t> outputs_;
  StoredKeys keys_;
  std::shared_ptr<Tally> tally_;
  uint64_t offset_;
  uint64_t count_;
  SortResult sorted_;
  RowDealer dealer_;
  Phases phases_;
};

// One task's candidates for a top-N. Whenever it has twice as many as are wanted it keeps the better half,
// whose worst row then turns away all that do not beat it: O(n log k) in all.
class BestRows {
 public:
  BestRows(RowStore& store, const Spiller& spiller, const StoredKeys& keys, uint64_t wanted,
           Threshold* threshold)
      : keys_(keys),
        evaluator_(store.make_evaluator()),
        wanted_(wanted),
        threshold_(threshold),
        shortlist_(store, spiller) {}

  void add(const Batch& input) {
    Batch batch{evaluator_.evaluate(input), input.selected_rows(), std::nullopt, input.sequence};
    if (!worst_.empty()) {
      std::vector<Vector> bounds;
      bounds.reserve(worst_.size());
      for (const Vector& key : worst_) bounds.push_back(Vector::constant(key, batch.rows));
      batch.select(rows_before(keys_.of(batch), bounds, keys_.orders, false));
      if (batch.selected_rows() == 0) return;
      batch.compact();
    }
    if ((shortlist_.rows() + batch.rows) / 2 < wanted_) return shortlist_.add(std::move(batch));
    prune(shortlist_.take_with(std::move(batch)));
  }

  [[nodiscard]] Shortlist& shortlist() { return shortlist_; }

 private:
  void prune(Batch all) {
    Selection best = sort_rows(keys_.of(all), keys_.orders);
    best.truncate(wanted_);
    for (Vector& column : all.columns) column = gather(column, best);
    all.rows = wanted_;
    worst_ = keys_.of(all.slice(all.rows - 1, 1));
    for (Vector& key : worst_) {
      key = detach(flatten(key));
      if (is_integer(key.physical())) key.measure_range();
    }
    shortlist_.add(std::move(all));
    if (threshold_ != nullptr && !worst_[0].is_null(0)) threshold_->tighten(worst_[0].value(0));
  }

  const StoredKeys& keys_;
  Evaluator evaluator_;
  uint64_t wanted_;
  Threshold* threshold_;
  Shortlist shortlist_;
  std::vector<Vector> worst_;  // A row for each key, once there is a bound.
};

class TopNOperator final : public SortOperator {
 public:
  TopNOperator(const OperatorContext& context, const TopN& top)
      : SortOperator(context, top.keys, top.offset, top.count, top.total),
        wanted_(std::max<uint64_t>(1, top.offset + std::min(top.count, UINT64_MAX - top.offset))) {
    if (!top.threshold) return;
    threshold_ = std::make_shared<Threshold>(top.keys[0].order);
    context.run.publish(*top.threshold, threshold_);
  }

  Phases divide(SpilledRows rows, size_t max_weight, std::vector<Part>& parts) override {
    count_unsorted_rows();
    return SortOperator::divide(std::move(rows), max_weight, parts);
  }

  size_t start() override {
    count_unsorted_rows();
    return SortOperator::start();
  }

  StepPtr open_sink() override {
    if (keys().positions.empty()) return SortOperator::open_sink();
    const auto best = std::make_shared<BestRows>(store(), spiller(), keys(), wanted_, threshold_.get());
    const auto add = [best, tally = tally()](const Batch& batch) {
      if (tally != nullptr) tally->add(batch.selected_rows());
      best->add(batch);
    };
    return consume(
        Input::kSelected, add, [best] { best->shortlist().hand_over(); },
        [best](StepMeter& meter) { best->shortlist().measure(meter); });
  }

 private:
  // Without keys, it has kept all its rows and counted none.
  void count_unsorted_rows() {
    if (tally() != nullptr && keys().positions.empty()) tally()->add(store().rows());
  }

  uint64_t wanted_;
  std::shared_ptr<Threshold> threshold_;
};

}  // namespace

OperatorPtr make_sort(const OperatorContext& context) {
  return make_in_parts(context.spiller,
                       std::make_unique<SortOperator>(context, context.stage.as<Sort>().keys, 0, UINT64_MAX));
}

OperatorPtr make_top_n(const OperatorContext& context) {
  return make_in_parts(context.spiller, std::make_unique<TopNOperator>(context, context.stage.as<TopN>()));
}

}  // namespace rabbet
