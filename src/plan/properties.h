// What is certain of a node's rows, derived on demand from the nodes below it and from tables' statistics.
// Answers may depend on these; what is merely likely belongs to the optimiser's estimates.
#pragma once

#include <optional>
#include <unordered_map>

#include "plan/column_set.h"
#include "plan/node.h"

namespace rabbet {

struct Facts {
  bool nullable = true;
  // Of the stored integers. It owes nothing to filters, so it holds wherever the expression is moved to.
  std::optional<Range> range;
};

// The With nodes of a plan by their ids. They must outlive this, but their inputs may be rewritten.
class SharedPlans {
 public:
  explicit SharedPlans(const PlanNode& root);

  // Null if `read` belongs to a Recursive.
  [[nodiscard]] const PlanNode* find(const SharedRead& read) const;

 private:
  std::unordered_map<SharedId, const PlanNode*> withs_;
};

class Properties {
 public:
  explicit Properties(const PlanNode& root) : shared_(root) {}

  // Of `expr` over the rows that `node` gives.
  [[nodiscard]] Facts output_facts(const Expr& expr, const PlanNode& node) const;
  // Of `expr` as one of the expressions of `node` itself.
  [[nodiscard]] Facts input_facts(const Expr& expr, const PlanNode& node) const;

  // Whether evaluating `expr`, whose columns are defined in or below `node`, could raise an error. Unlike
  // is_fallible(), it knows that arithmetic on narrow ranges cannot overflow.
  [[nodiscard]] bool may_fail(const Expr& expr, const PlanNode& node) const;
  // Whether `expr` can be evaluated on more rows, or more often, without anyone noticing.
  [[nodiscard]] bool is_movable(const Expr& expr, const PlanNode& node) const;

  // No two rows agree in all of `columns`, with NULL equal to NULL. Without columns: there is one row at
  // most.
  [[nodiscard]] bool is_unique(const PlanNode& node, const ColumnSet& columns) const;
  // No row of the other input can match two rows of input `side` of a join.
  [[nodiscard]] bool matches_once(const PlanNode& join, size_t side) const;

 private:
  SharedPlans shared_;
};

// The bounds of a column that is stored as integers, if they are known.
std::optional<Range> stored_range(const ColumnStatistics& statistics);

bool has_exactly_one_row(const PlanNode& node);
// Whether any expression in or below `node` is volatile, or it draws a sample.
bool is_volatile(const PlanNode& node);

// Whether a join gives rows of input `side` that have no match, and whether it fills that side with NULLs.
bool keeps_unmatched(JoinKind kind, size_t side);
bool pads_with_nulls(JoinKind kind, size_t side);

}  // namespace rabbet
