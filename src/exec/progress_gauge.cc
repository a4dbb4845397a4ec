#include "exec/progress_gauge.h"

#include <algorithm>

namespace rabbet {
namespace {

// A plan without joins has no estimates, and is not made to pay for them.
double rows_given(const PlanNode& node, double most_rows_in) {
  constexpr double kGroupsPerRow = 0.1;
  if (const auto* scan = node.as<Scan>()) return static_cast<double>(scan->table->row_count());
  if (node.estimated_rows) return *node.estimated_rows;
  if (const auto* aggregate = node.as<Aggregate>())
    return aggregate->keys.empty() ? 1 : kGroupsPerRow * most_rows_in;
  if (const auto* top = node.as<TopN>()) return std::min(most_rows_in, static_cast<double>(top->count));
  const auto* limit = node.as<Limit>();
  return limit != nullptr && limit->count ? std::min(most_rows_in, static_cast<double>(*limit->count))
                                          : most_rows_in;
}

}  // namespace

ProgressGauge::ProgressGauge(const PhysicalPlan& plan) : pipelines_(plan.main.pipelines.size()) {
  std::vector<double> rows(plan.stages.size());
  for (StageId id = plan.stages.size(); id-- > 0;) {  // A stage comes before its inputs.
    const Stage& stage = plan.stages[id];
    for (const StageId input : stage.inputs) rows[id] = std::max(rows[id], rows[input]);
    if (stage.node != nullptr) rows[id] = rows_given(*stage.node, rows[id]);
  }
  for (PipelineId id = 0; id < pipelines_.size(); ++id) {
    const Pipeline& pipeline = plan.main.pipelines[id];
    if (!pipeline.optional) pipelines_[id].weight = rows[pipeline.source] + 1;
  }
}

void ProgressGauge::reach(PipelineId pipeline, uint64_t morsel) {
  std::atomic<uint64_t>& reached = pipelines_[pipeline].reached;
  for (uint64_t seen = reached; seen < morsel && !reached.compare_exchange_weak(seen, morsel);) {
  }
}

double ProgressGauge::done() const {
  double done = 0;
  double all = 0;
  for (const Share& share : pipelines_) {
    // The morsels of some sources are only an estimate.
    const uint64_t reached = share.reached;
    const double morsels = std::max(static_cast<double>(share.morsels), static_cast<double>(reached) + 1);
    done += share.weight * (share.has_ended ? 1 : static_cast<double>(reached) / morsels);
    all += share.weight;
  }
  return all > 0 ? done / all : 0;
}

}  // namespace rabbet
