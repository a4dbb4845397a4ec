#include "exec/aggregate/distinct_list.h"

#include <algorithm>
#include <numeric>

namespace rabbet {
namespace {

std::vector<Type> key_types(const OperatorContext& context) {
  std::vector<Type> types;
  for (const Assignment& key : context.stage.as<Aggregate>().keys) types.push_back(key.column.type);
  return types;
}

std::vector<Type> argument_types(const OperatorContext& context, size_t call) {
  std::vector<Type> types;
  for (const ExprPtr& each : context.stage.as<Aggregate>().calls[call].arguments) types.push_back(each->type);
  return types;
}

// The matrix cannot spill.
size_t matrix_bytes(const OperatorContext& context, size_t groupings) {
  constexpr size_t kMaxBytes = size_t{128} << 20;
  return context.options.force_spilling ? 0 : std::min(kMaxBytes, context.pool->free_bytes() / 8 / groupings);
}

GroupingSetup setup_for_pairs(const OperatorContext& context, size_t groupings, size_t call) {
  std::vector<Type> types = key_types(context);
  for (Type& type : argument_types(context, call)) types.push_back(std::move(type));
  std::vector<size_t> all(types.size());
  std::iota(all.begin(), all.end(), 0);
  return {context, groupings, RowLayout(std::move(types)), std::move(all)};
}

}  // namespace

DistinctList::DistinctList(const OperatorContext& context, size_t groupings,
                           std::vector<size_t> call_positions)
    : calls(std::move(call_positions)),
      seen(key_types(context), argument_types(context, calls[0]), 16 * context.options.batch_rows,
           matrix_bytes(context, groupings), *context.pool),
      pairs(setup_for_pairs(context, groupings, calls[0])) {}

DistinctFilter::DistinctFilter(DistinctList& list)
    : list_(list),
      groups_(list.seen.groups(), *list.pairs.setup().pool, list.pairs.setup().groupings),
      values_(list.seen.values(), *list.pairs.setup().pool, list.pairs.setup().groupings) {}

Selection DistinctFilter::first_rows(const Batch& input) {
  if (resting_batches_ > 0) {
    --resting_batches_;
    keep(input);
    return {};
  }
  const auto [first, unknown] = mark(input);
  // Asking is wasted where the matrix can seldom tell.
  resting_batches_ = rest_length_ = unknown.size() > input.rows / 2 ? 2 * rest_length_ + 1 : 0;
  if (!unknown.empty()) {
    Batch kept = input;
    kept.select(unknown);
    kept.compact();
    keep(kept);
  }
  return first;
}

void DistinctFilter::finish() {
  grouper_.reset();
  if (table_) list_.pairs.hand_over(std::move(table_));
}

Selection DistinctFilter::unseen_rows(const Batch& pairs) {
  const auto [first, unknown] = mark(pairs);
  Selection rows(first.size() + unknown.size());
  std::ranges::merge(first, unknown, rows.begin());
  return rows;
}

SeenPairs::Verdict DistinctFilter::mark(const Batch& batch) {
  const std::span<const Vector> columns = batch.columns;
  const size_t keys = list_.seen.groups().layout().key_count();
  return list_.seen.mark(groups_.number(columns.first(keys), batch.rows),
                         values_.number(columns.subspan(keys), batch.rows));
}

void DistinctFilter::keep(const Batch& batch) {
  const GroupingSetup& setup = list_.pairs.setup();
  if (setup.is_too_large(batch.columns)) {
    keep(batch.slice(0, batch.rows / 2));
    keep(batch.slice(batch.rows / 2, batch.rows - batch.rows / 2));
    return;
  }
  if (!grouper_) {
    table_ = setup.make_table();
    if (meter_ != nullptr) table_->measure_memory(*meter_);
    grouper_.emplace(setup, *table_, list_.pairs.exchange(), Grouper::Expected());
  }
  grouper_->assign(batch.columns, batch.rows);
  // Among very many lists, there is no room for each to keep a table that can take a batch.
  if (table_->row_buffer().size() > setup.task_share) {
    table_->flush(list_.pairs.exchange());
    finish();
  }
}

}  // namespace rabbet
