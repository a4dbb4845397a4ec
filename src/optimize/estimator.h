// Guesses at the sizes of results, from tables' statistics and samples. They steer plans and never decide
// answers.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "plan/node.h"
#include "plan/predicates.h"
#include "plan/properties.h"

namespace rabbet {

// Estimates stop here, so that their products stay finite.
inline constexpr double kMaxEstimate = 1e100;

struct Distribution;

// What went into an estimate.
class EvidenceSet {
 public:
  void add(Evidence evidence) { bits_ |= 1U << static_cast<unsigned>(evidence); }
  void add(EvidenceSet other) { bits_ |= other.bits_; }
  // The names, with commas between.
  [[nodiscard]] std::string text() const;

 private:
  unsigned bits_ = 0;
};

struct ColumnEstimate {
  double distinct = 1;
  // How many values those are drawn from. A filter on another column lowers `distinct`, but not this.
  double domain = 1;
  double null_fraction = 0;
  double bytes = 8;
  std::optional<Range> range;
  // The node that defines the column, or those that it is computed from.
  const PlanNode* origin = nullptr;
  // A run-time filter on the column would reach a scan.
  bool filterable = false;
  Evidence distinct_evidence = Evidence::kGuess;
  Evidence null_evidence = Evidence::kGuess;
  // Only for the filters of a scan: what ANALYZE found, and for what share of the table that still holds.
  const Distribution* distribution = nullptr;
  double agreement = 0;
};

// The two sides of an equality in a join.
struct KeyEstimate {
  ColumnEstimate left;
  ColumnEstimate right;
};

struct MatchEstimate {
  double pairs = 1;  // The share of all pairs of rows that match.
  double left = 1;   // The share of left rows that have a match.
  std::vector<KeyEstimate> keys;
  EvidenceSet evidence;
};

// Annotated nodes that give the columns of an expression.
using Scope = std::span<const PlanNode* const>;

class Estimator {
 public:
  // With `sample`, filters that no formula covers are tried on rows of their table.
  explicit Estimator(const PlanNode& root, bool sample = false) : shared_(root), sample_(sample) {}

  // Sets `estimated_rows` in `node` and below it, and returns the former.
  double annotate(PlanNode& node);
  // The same for a node whose inputs are annotated.
  double annotate_node(PlanNode& node);
  // What the estimate of an annotated node rests on, beside those of its inputs.
  [[nodiscard]] EvidenceSet evidence(const PlanNode& node) const;

  [[nodiscard]] ColumnEstimate column(ColumnId id, Scope scope) const;
  [[nodiscard]] ColumnEstimate column(const Expr& expr, Scope scope) const;
  [[nodiscard]] ColumnEstimate column(const Expr& expr, const PlanNode& node) const;
  [[nodiscard]] double selectivity(std::span<const ExprPtr> conjuncts, Scope scope) const;
  [[nodiscard]] MatchEstimate match(const Join& join, Scope left, const PlanNode& right) const;
  // How many combinations of `keys` the rows of `input` hold.
  [[nodiscard]] double groups(std::span<const ExprPtr> keys, const PlanNode& input) const;

 private:
  [[nodiscard]] std::optional<ColumnEstimate> find_column(ColumnId id, const PlanNode& node) const;
  [[nodiscard]] ColumnEstimate defined_column(size_t position, const PlanNode& node) const;
  void narrow_by_equal_keys(ColumnId id, const PlanNode& node, size_t side, ColumnEstimate& estimate) const;
  // A column as its table has it, before any filter.
  [[nodiscard]] const ColumnEstimate& table_column(const Scan& scan, size_t index) const;
  [[nodiscard]] double scan_rows(const Scan& scan, EvidenceSet& used) const;
  [[nodiscard]] double selectivity(std::span<const ExprPtr> conjuncts, Scope scope, EvidenceSet& used) const;
  [[nodiscard]] double aggregate_rows(const Aggregate& aggregate, const PlanNode& input) const;
  [[nodiscard]] double rows(const PlanNode& node) const;

  SharedPlans shared_;
  bool sample_;
  mutable std::map<std::pair<const Table*, size_t>, ColumnEstimate> table_columns_;
  // Of the column that is being traced: how many definitions are open, and how many have been followed.
  mutable size_t open_definitions_ = 0;
  mutable size_t followed_definitions_ = 0;
};

// The estimate of an annotated node.
inline double rows_of(const PlanNode& node) { return node.estimated_rows.value_or(1); }

// The rows of all the tables that `plan` scans.
double scanned_rows(const PlanNode& plan);

// The share of pairs of rows that agree in all of `keys`.
double key_selectivity(std::span<const KeyEstimate> keys);
// What a join of this kind, with left-hand kinds only, gives for each left row.
double rows_per_left_row(JoinKind kind, const MatchEstimate& match, double right_rows);

}  // namespace rabbet
