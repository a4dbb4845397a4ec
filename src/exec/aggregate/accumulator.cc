#include "exec/aggregate/accumulator.h"

#include <algorithm>

#include "expr/inspect.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

Grouper::Expected expectations(const AggregationSetup& setup) {
  constexpr double kMargin = 1.5;
  const PlanNode& node = *setup.stage.node;
  return {.rows = node.inputs[0]->estimated_rows.value_or(0) / static_cast<double>(setup.options.tasks),
          .groups = kMargin * node.estimated_rows.value_or(0)};
}

size_t heap_bytes(std::span<const Vector> values) {
  size_t bytes = 0;
  for (const Vector& value : values) {
    if (value.physical() == Physical::kString && value.is_flat()) bytes += estimate_bytes(value);
  }
  return bytes;
}

}  // namespace

Accumulator::Accumulator(const AggregationSetup& setup, Exchange& exchange)
    : setup_(setup),
      table_(std::make_unique<GroupTable>(setup.layout, setup.spiller, setup.task_share)),
      grouper_(setup.layout, *table_, exchange, *setup.pool, expectations(setup)) {
  const std::vector<AggregateCall>& calls = setup.node.calls;
  const Layout& input = setup.stage.input_layouts[0];
  for (size_t c = 0; c < calls.size(); ++c) {
    const ExprPtr& filter = calls[c].filter;
    if (!filter) {
      unfiltered_.calls.push_back(c);
      continue;
    }
    auto set = std::ranges::find_if(
        filtered_, [&](const CallSet& s) { return same_expr(*calls[s.calls[0]].filter, *filter); });
    if (set == filtered_.end()) {
      set = filtered_.insert(set, {.filter = Predicate(split_conjuncts(filter), input)});
    }
    set->calls.push_back(c);
  }

  const auto prepare = [&](CallSet& set, std::vector<ExprPtr> exprs) {
    for (const size_t c : set.calls) {
      exprs.insert(exprs.end(), calls[c].arguments.begin(), calls[c].arguments.end());
    }
    set.arguments.emplace(exprs, input);
  };
  std::vector<ExprPtr> keys;
  for (const Assignment& key : setup.node.keys) keys.push_back(key.expr);
  prepare(unfiltered_, std::move(keys));
  for (CallSet& set : filtered_) prepare(set, {});
}

void Accumulator::add(const Batch& batch) { add(batch, unfiltered_.arguments->evaluate(batch)); }

// The table can spill only between two batches, so one with very long values is taken in parts.
void Accumulator::add(const Batch& batch, std::span<const Vector> values) {
  if (batch.rows > 1 && heap_bytes(values) > setup_.task_share / 8) {
    const size_t half = batch.rows / 2;
    const Batch all{.columns = {values.begin(), values.end()}, .rows = batch.rows};
    add(batch.slice(0, half), all.slice(0, half).columns);
    add(batch.slice(half, batch.rows - half), all.slice(half, batch.rows - half).columns);
    return;
  }
  const size_t key_count = setup_.node.keys.size();
  const Selection ids(batch.rows);
  grouper_.assign(values.first(key_count), batch.rows, ids.data());
  update(unfiltered_, {ids.data(), batch.rows, table_->size()}, values.subspan(key_count));
  for (CallSet& set : filtered_) update_filtered(set, batch, ids);
}

void Accumulator::update_filtered(CallSet& set, const Batch& batch, const Selection& ids) {
  Batch passed = batch;
  passed.select(set.filter->select(batch));
  if (passed.selected_rows() == 0) return;
  const Selection passed_ids = passed.selection && table_->size() > 1 ? ids.pick(*passed.selection) : ids;
  update(set, {passed_ids.data(), passed.selected_rows(), table_->size()}, set.arguments->evaluate(passed));
}

void Accumulator::update(const CallSet& set, const Groups& groups, std::span<const Vector> arguments) {
  for (const size_t c : set.calls) {
    const AggregateCall& call = setup_.node.calls[c];
    call.function->update(setup_.layout.states(table_->rows(), c), groups,
                          arguments.first(call.arguments.size()), table_->arena());
    arguments = arguments.subspan(call.arguments.size());
  }
}

}  // namespace rabbet
