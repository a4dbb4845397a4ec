// The order in which the rules run.
#include "optimize/optimizer.h"

#include "optimize/estimator.h"
#include "optimize/limit_groups.h"
#include "optimize/lower_distinct_aggregates.h"
#include "optimize/lower_grouping_sets.h"
#include "optimize/rules.h"
#include "optimize/unnest_subqueries.h"
#include "plan/walk.h"

namespace rabbet {
namespace {

void tidy(Query& query) {
  prune_columns(query);
  inline_shared_plans(query);
  remove_renames(query);
}

void normalize(Query& query) {
  push_filters(query);
  // Each round leaves a join of a simpler kind, so this ends.
  while (simplify_joins(query)) push_filters(query);
  decide_predicates(query);
  propagate_empty(query);
  tidy(query);
}

bool has_join(const PlanNode& root) {
  bool found = false;
  for_each_node(root, [&](const PlanNode& node) { found = found || node.as<Join>() != nullptr; });
  return found;
}

void plan_joins(Query& query) {
  order_joins(query);
  tidy(query);
  if (aggregate_early(query)) {
    simplify_aggregates(query);
    tidy(query);
    order_joins(query);
    tidy(query);
  }
  split_disjunctions(query);
}

void name_estimate_sources(Query& query) {
  const Estimator estimator(*query.root, true);
  rewrite_nodes(query.root, [&](PlanPtr& plan) { plan->estimate_source = estimator.evidence(*plan).text(); });
}

void lower_aggregates(Query& query) {
  lower_grouping_sets(query);
  lower_distinct_aggregates(query);
}

}  // namespace

std::vector<TablePtr> optimize(Query& query, const OptimizerOptions& options) {
  unnest_subqueries(query);
  if (!options.enabled) {
    lower_aggregates(query);
    extract_join_keys(query);
    return {};
  }

  tidy(query);
  sort_products(query);
  simplify_expressions(query);
  read_struct_fields(query);
  normalize(query);
  if (copy_cheap_shared_plans(query)) normalize(query);
  if (push_filters_into_shared(query)) normalize(query);

  absorb_projections(query);
  simplify_aggregates(query);
  std::vector<TablePtr> answered = answer_from_statistics(query);
  tidy(query);
  share_common_plans(query);
  if (number_text_keys(query)) normalize(query);
  lower_aggregates(query);
  tidy(query);
  push_limits(query);
  if (limit_groups(query)) tidy(query);
  limit_ranks(query);

  if (has_join(*query.root)) announce_scans(query);
  // Estimates cost reads of the files, which a plan without joins has little use for.
  if (options.estimate_all || has_join(*query.root)) plan_joins(query);
  if (options.estimate_all) name_estimate_sources(query);
  count_in_limits(query);

  fetch_late(query, options.late_materialization);
  place_tallies(query);
  extract_join_keys(query);
  place_runtime_filters(query);
  defer_past_joins(query, options.late_materialization);
  return answered;
}

}  // namespace rabbet
