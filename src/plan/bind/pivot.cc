#include "plan/bind/pivot.h"

#include <algorithm>
#include <unordered_set>

#include "base/limits.h"
#include "expr/build.h"
#include "expr/evaluator.h"
#include "expr/inspect.h"
#include "function/cast.h"
#include "plan/bind/block.h"
#include "plan/bind/expression.h"
#include "plan/bind/from.h"
#include "plan/bind/grouping.h"
#include "plan/bind/plans.h"
#include "plan/bind/query.h"
#include "plan/bind/star.h"
#include "sql/printer.h"

namespace rabbet::bind {
namespace {

constexpr size_t kExpansionsPerSearch = 100;

// The rows of the source that go into one group of columns.
struct Slice {
  std::string name;
  std::vector<ExprPtr> conditions;
};

std::string joined(const std::string& first, const std::string& second) { return first + "_" + second; }

void check_width(size_t columns) {
  if (columns > kMaxColumns) {
    fail("the PIVOT would have more than " + std::to_string(kMaxColumns) + " columns",
         "List its values with IN.");
  }
}

// The distinct values that are not NULL, in the order of their spellings.
std::vector<Value> find_values(const ast::Pivot& pivot, const ast::Pivot::On& on, const Context& context) {
  // The source is bound once more for this, which doubles the searches of any PIVOT within it.
  context.statement->expansions += kExpansionsPerSearch - 1;
  count_expansion(context);
  const auto rows = run_now("the values of a PIVOT", context, [&] {
    if (on.query) return bind_query(*on.query, context);
    Source source = bind_from(*pivot.source, context);
    Block block(context, std::move(source.scope));
    const ExprPtr value = bind_expr(*on.exprs[0], block.inside());
    block.apply_condition(source.plan, make_not(make_is_null(value)));
    const Column key = context.new_column(value->type, "value");
    PlanPtr plan = make_plan(Aggregate{.keys = {{key, value}}}, std::move(source.plan));
    plan = make_plan(Limit{kMaxColumns + 1}, std::move(plan));
    add_sort(plan, {{make_cast(make_column(key), TypeId::kVarchar, context.functions())}});
    return BoundQuery{std::move(plan), {key}};
  });
  check_width(rows.size());
  std::vector<Value> values;
  std::unordered_set<std::string> seen;
  for (const std::vector<Value>& row : rows) {
    if (row.size() != 1) fail("the subquery of a PIVOT must return one column");
    if (!row[0].is_null() && seen.insert(spell(row[0], context.functions())).second) values.push_back(row[0]);
  }
  return values;
}

Slice make_slice(std::span<const ExprPtr> keys, std::span<const Value> values, const Context& context) {
  Slice slice;
  for (size_t i = 0; i < keys.size(); ++i) {
    std::string name = spell(values[i], context.functions());
    if (name.empty()) name = "''";
    slice.name = i == 0 ? name : joined(slice.name, name);
    // Text on either side is compared with the other side's spelling.
    const bool as_text = keys[i]->type.is_text() || values[i].type().is_text();
    const auto operand = [&](ExprPtr expr) {
      return as_text ? make_cast(std::move(expr), TypeId::kVarchar, context.functions()) : expr;
    };
    slice.conditions.push_back(values[i].is_null()
                                   ? make_is_null(keys[i])
                                   : make_compare(CompareOp::kEqual, operand(keys[i]),
                                                  operand(make_constant(values[i])), context.functions()));
  }
  return slice;
}

std::vector<Slice> slices_of(const ast::Pivot& pivot, const ast::Pivot::On& on, std::span<const ExprPtr> keys,
                             const Context& context) {
  std::vector<Slice> slices;
  if (on.entries.empty()) {
    if (keys.size() != 1) fail("a PIVOT on a row of columns needs a list of values, with IN");
    for (const Value& value : find_values(pivot, on, context)) {
      slices.push_back(make_slice(keys, {&value, 1}, context));
    }
    return slices;
  }
  for (const ast::PivotEntry& entry : on.entries) {
    std::vector<Value> values;
    for (const ast::ExprPtr& value : entry.values) {
      values.push_back(evaluate_now(*value, "a value of a PIVOT", context));
    }
    if (values.size() != keys.size()) {
      fail("each entry of this PIVOT needs " + count_of(keys.size(), "value"));
    }
    slices.push_back(make_slice(keys, values, context));
    if (!entry.alias.text.empty()) slices.back().name = entry.alias.text;
  }
  return slices;
}

std::vector<Slice> cross(std::span<const Slice> outer, std::span<const Slice> inner) {
  check_width(outer.size() * inner.size());
  std::vector<Slice> slices;
  for (const Slice& first : outer) {
    for (const Slice& second : inner) {
      Slice& both = slices.emplace_back(first);
      both.name = first.conditions.empty() ? second.name : joined(first.name, second.name);
      both.conditions.insert(both.conditions.end(), second.conditions.begin(), second.conditions.end());
    }
  }
  return slices;
}

class PivotBinder {
 public:
  PivotBinder(const ast::Pivot& pivot, Source source, const Context& context)
      : pivot_(pivot),
        context_(context),
        plan_(std::move(source.plan)),
        block_(context, std::move(source.scope)) {}

  BoundQuery bind() {
    const std::vector<Slice> slices = bind_slices();
    bind_measures();
    bind_keys();
    check_width(slices.size() * measures_.size());
    const std::vector<AggregateCall> calls = std::exchange(block_.aggregates, {});
    for (const Slice& slice : slices) add_columns_of(slice, calls);
    if (outputs_.empty()) fail("the PIVOT has no columns, as its source has no values to pivot on");

    std::vector<ExprPtr*> later;
    for (NamedValue& output : outputs_) later.push_back(&output.value);
    add_aggregation(plan_, later, block_);
    for (const NamedValue& output : outputs_) block_.attach_subqueries(plan_, std::span(&output.value, 1));
    BoundQuery query{std::move(plan_)};
    replace_columns(query, outputs_, context_);
    return query;
  }

 private:
  void mark_used(const ExprPtr& expr) {
    if (expr) for_each_column(*expr, [&](const Expr& reference) { used_.insert(reference.column); });
  }

  std::vector<Slice> bind_slices() {
    std::vector<Slice> slices(1);
    for (const ast::Pivot::On& on : pivot_.on) {
      const std::vector<ExprPtr> keys = bind_exprs(on.exprs, block_.inside());
      for (const ExprPtr& key : keys) {
        block_.forbid(*key, kFromLateStages, "the ON of a PIVOT");
        mark_used(key);
      }
      slices = cross(slices, slices_of(pivot_, on, keys, context_));
    }
    return slices;
  }

  void bind_measures() {
    std::vector<ast::NamedExpr> written = pivot_.aggregates;
    if (written.empty()) written.push_back({ast::make_call("count_star", {}, pivot_.source->span)});
    for (const auto& [syntax, alias] : written) {
      for (const SelectItem& item : expand_stars(syntax, alias.text, block_.inside())) {
        ExprPtr value = bind_expr(*item.syntax, block_.inside());
        block_.forbid(*value, kFromWindow | kFromUnnest, "a PIVOT");
        if ((block_.origins_of(*value) & kFromAggregate) == 0) {
          fail_at(syntax->span, "a PIVOT needs an aggregate here");
        }
        names_measures_ = names_measures_ || !alias.text.empty() || !measures_.empty();
        measures_.push_back({item.is_aliased ? item.name : ast::column_name(*item.syntax), std::move(value)});
      }
    }
    for (const AggregateCall& call : block_.aggregates) {
      for (const ExprPtr& argument : call.arguments) mark_used(argument);
      mark_used(call.filter);
    }
  }

  // Without GROUP BY, the keys are all the columns that the PIVOT does not mention.
  void bind_keys() {
    for (const ast::Name& name : pivot_.group_by) {
      outputs_.push_back(
          {name.text, bind_expr(*ast::make_expr(ast::ColumnRef{{name}}, {}, name.span), block_.inside())});
      if (const ScopeColumn* column = block_.scope.find_column(name.text)) {
        outputs_.back().name = column->name;
      }
    }
    if (pivot_.group_by.empty()) {
      for (const ScopeColumn& column : block_.scope.columns()) {
        if (!used_.contains(columns_of(*column.value).front())) {
          outputs_.push_back({column.name, column.value});
        }
      }
    }
    for (const NamedValue& key : outputs_) block_.grouping.keys.insert(key.value);
  }

  void add_columns_of(const Slice& slice, std::span<const AggregateCall> calls) {
    Substitution copies;
    for (AggregateCall call : calls) {
      std::vector<ExprPtr> conditions = slice.conditions;
      if (call.filter) conditions.push_back(call.filter);
      if (!conditions.empty()) call.filter = make_and(std::move(conditions));
      const Column original =
          std::exchange(call.output, context_.new_column(call.output.type, call.output.name));
      copies.emplace(original.id, make_column(call.output));
      block_.aggregates.push_back(std::move(call));
    }
    for (const auto& [name, value] : measures_) {
      const std::string sliced = names_measures_ ? joined(slice.name, name) : slice.name;
      outputs_.push_back({slice.conditions.empty() ? name : sliced, substitute(value, copies)});
    }
  }

  const ast::Pivot& pivot_;
  const Context& context_;
  PlanPtr plan_;
  Block block_;
  std::unordered_set<ColumnId> used_;
  std::vector<NamedValue> measures_;
  bool names_measures_ = false;
  std::vector<NamedValue> outputs_;
};

}  // namespace

BoundQuery bind_pivot(const ast::Pivot& pivot, const Context& context) {
  return std::make_unique<PivotBinder>(pivot, bind_from(*pivot.source, context), context)->bind();
}

}  // namespace rabbet::bind
