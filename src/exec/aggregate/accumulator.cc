#include "exec/aggregate/accumulator.h"

#include <algorithm>

#include "exec/aggregate/call_sets.h"
#include "plan/calls.h"
#include "vector/kernels.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

Grouper::Expected expectations(const PlanNode& node, const ExecutionOptions& options) {
  constexpr double kMargin = 1.5;
  return {.rows = node.inputs[0]->estimated_rows.value_or(0) / static_cast<double>(options.tasks),
          .groups = kMargin * node.estimated_rows.value_or(0)};
}

// The stretch of a table that the rows of a batch belong to.
struct Stretch {
  RowSpan rows;
  Selection ids;  // From its start.
};

// Where the input is clustered, a batch meets only a few neighbouring groups, and kernels have faster ways
// with few.
Stretch stretch_of(const RowSpan& table, const Selection& ids) {
  constexpr size_t kFewGroups = 64;
  if (table.count == 1) return {table, ids};
  const Range range = find_range(reinterpret_cast<const int32_t*>(ids.data()), ids.size());
  const auto first = static_cast<uint32_t>(range.min);
  const auto count = static_cast<size_t>(range.span()) + 1;
  if (first == 0 || count > kFewGroups) return {table.part(0, first + count), ids};
  const Selection shifted(ids.size());
  std::ranges::transform(ids, shifted.begin(), [=](uint32_t id) { return id - first; });
  return {table.part(first, count), shifted};
}

}  // namespace

Accumulator::Accumulator(const Stage& stage, Grouping& grouping, std::deque<DistinctList>& lists)
    : node_(stage.as<Aggregate>()),
      grouping_(grouping),
      table_(grouping.setup().make_table()),
      grouper_(grouping.setup(), *table_, grouping.exchange(),
               expectations(*stage.node, grouping.setup().options)) {
  const std::vector<AggregateCall>& calls = node_.calls;
  for (DistinctList& list : lists) {
    CallSet& set = others_.emplace_back();
    set.calls = list.calls;
    set.distinct.emplace(list);
  }
  for (std::vector<size_t>& set : filtered_sets_of(node_)) others_.emplace_back().calls = std::move(set);
  for (size_t c = 0; c < calls.size(); ++c) {
    if (calls[c].distinct || calls[c].filter) continue;
    const bool counts_rows = is_count(calls[c]) && calls[c].arguments.empty() && !row_count_;
    (counts_rows ? row_count_.emplace() : plain_).calls.push_back(c);
  }

  const Layout& input = stage.input_layouts[0];
  const auto prepare = [&](CallSet& set, std::vector<ExprPtr> exprs) {
    for (const size_t c : std::span(set.calls).first(set.distinct ? 1 : set.calls.size())) {
      exprs.insert(exprs.end(), calls[c].arguments.begin(), calls[c].arguments.end());
    }
    set.arguments.emplace(exprs, input);
  };
  std::vector<ExprPtr> keys;
  for (const Assignment& key : node_.keys) keys.push_back(key.expr);
  prepare(plain_, std::move(keys));
  for (CallSet& set : others_) {
    prepare(set, {});
    if (const ExprPtr& filter = calls[set.calls[0]].filter)
      set.filter.emplace(split_conjuncts(filter), input);
  }
}

void Accumulator::measure(StepMeter& meter) {
  table_->measure(meter);
  for (CallSet& set : others_) {
    if (set.distinct) set.distinct->measure(meter);
  }
}

void Accumulator::add(const Batch& batch) { add(batch, plain_.arguments->evaluate(batch)); }

void Accumulator::add(const Batch& batch, std::span<const Vector> values) {
  if (grouping_.setup().is_too_large(values)) {
    const size_t half = batch.rows / 2;
    const Batch all{.columns = {values.begin(), values.end()}, .rows = batch.rows};
    add(batch.slice(0, half), all.slice(0, half).columns);
    add(batch.slice(half, batch.rows - half), all.slice(half, batch.rows - half).columns);
    return;
  }
  const std::span<const Vector> keys = values.first(node_.keys.size());
  const GroupIds groups = grouper_.assign(keys, batch.rows);
  if (row_count_) count_rows(groups);
  if (plain_.calls.empty() && others_.empty()) return;
  std::optional<Selection> ids = groups.of_rows();
  update(plain_, *ids, values.subspan(keys.size()));
  for (CallSet& set : others_) add_to_set(set, batch, keys, ids);
}

void Accumulator::add_to_set(CallSet& set, Batch batch, std::span<const Vector> keys,
                             std::optional<Selection>& ids) {
  if (set.filter) batch.select(set.filter->select(batch));
  if (batch.selected_rows() == 0) return;
  std::optional<Selection> rows = batch.selection;  // Those that the calls see, if not all.
  std::vector<Vector> arguments = set.arguments->evaluate(batch);
  const auto keys_and_arguments = [&] {
    Batch both{rows ? gather(keys, *rows) : std::vector(keys.begin(), keys.end()),
               rows ? rows->size() : batch.rows};
    both.columns.insert(both.columns.end(), arguments.begin(), arguments.end());
    return both;
  };
  if (set.distinct) {
    const Selection first = set.distinct->first_rows(keys_and_arguments());
    if (first.empty()) return;
    rows = rows ? rows->pick(first) : first;
    arguments = gather(arguments, first);
  }
  if (grouping_.setup().is_too_large(arguments)) ids.reset();
  if (!ids) return assign_and_update(set, keys_and_arguments());
  update(set, rows ? ids->pick(*rows) : *ids, arguments);
}

void Accumulator::add_pairs(size_t list, const Batch& pairs) {
  CallSet& set = others_[list];
  const Selection unseen = set.distinct->unseen_rows(pairs);
  if (!unseen.empty()) assign_and_update(set, {gather(pairs.columns, unseen), unseen.size()});
}

void Accumulator::assign_and_update(const CallSet& set, const Batch& batch) {
  if (grouping_.setup().is_too_large(batch.columns)) {
    assign_and_update(set, batch.slice(0, batch.rows / 2));
    assign_and_update(set, batch.slice(batch.rows / 2, batch.rows - batch.rows / 2));
    return;
  }
  const std::span<const Vector> columns = batch.columns;
  const GroupIds groups = grouper_.assign(columns.first(node_.keys.size()), batch.rows);
  update(set, groups.of_rows(), columns.subspan(node_.keys.size()));
}

// The state of a count is the count, so the length of a run can stand for the state of its rows.
void Accumulator::count_rows(const GroupIds& groups) {
  if (!groups.runs) return update(*row_count_, groups.ids, {});
  const size_t call = row_count_->calls[0];
  node_.calls[call].function->combine(grouping_.setup().layout.states(table_->rows(), call),
                                      {groups.ids.data(), groups.ids.size(), table_->size()},
                                      {groups.runs->lengths().as(), sizeof(uint64_t)}, table_->arena());
}

void Accumulator::update(const CallSet& set, const Selection& ids, std::span<const Vector> arguments) {
  if (set.calls.empty()) return;
  const RowLayout& layout = grouping_.setup().layout;
  const Stretch stretch = stretch_of(table_->rows(), ids);
  const Groups groups{stretch.ids.data(), ids.size(), stretch.rows.count};
  for (const size_t c : set.calls) {
    const size_t count = node_.calls[c].arguments.size();
    layout.aggregates()[c]->update(layout.states(stretch.rows, c), groups, arguments.first(count),
                                   table_->arena());
    if (!set.distinct) arguments = arguments.subspan(count);
  }
}

void Accumulator::finish() {
  grouping_.hand_over(std::move(table_));
  for (CallSet& set : others_) {
    if (set.distinct) set.distinct->finish();
  }
}

}  // namespace rabbet
