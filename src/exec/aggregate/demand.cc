#include "exec/aggregate/demand.h"

#include <algorithm>

#include "plan/calls.h"
#include "plan/predicates.h"

namespace rabbet {
namespace {

// A larger page leaves few groups out.
constexpr uint64_t kMaxPageRows = 100'000;

const Stage& reader_of(const Stage& stage, const PhysicalPlan& plan) {
  return *std::ranges::find_if(
      plan.stages, [&](const Stage& other) { return std::ranges::count(other.inputs, stage.id) > 0; });
}

std::optional<uint64_t> rows_to_fill(uint64_t count, uint64_t offset, const std::optional<Total>& total) {
  if (total || count > kMaxPageRows || offset > kMaxPageRows) return std::nullopt;
  return count + offset;
}

// Which columns hold which of the aggregate's counts.
class Counts {
 public:
  explicit Counts(const Aggregate& aggregate) {
    for (size_t c = 0; c < aggregate.calls.size(); ++c) {
      if (is_count(aggregate.calls[c])) calls_[aggregate.calls[c].output.id] = c;
    }
  }

  void pass(const Project& project) {
    for (const auto& [column, expr] : project.columns) {
      if (const std::optional<size_t> call = call_of(expr)) calls_[column.id] = *call;
    }
  }

  [[nodiscard]] std::optional<CountDemand> demanded_by(const Filter& filter) const {
    for (const ExprPtr& conjunct : filter.conjuncts) {
      const std::optional<Range> accepted = accepted_range(*conjunct);
      if (!accepted || accepted->min <= 1 || accepted->min > INT64_MAX) continue;
      if (const std::optional<size_t> call = call_of(conjunct->arguments[0])) {
        return CountDemand{.call = *call, .at_least = static_cast<uint64_t>(accepted->min)};
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<CountDemand> demanded_by(const TopN& top) const {
    if (top.keys.empty() || !top.keys[0].order.descending) return std::nullopt;
    const std::optional<size_t> call = call_of(top.keys[0].expr);
    const std::optional<uint64_t> rows = rows_to_fill(top.count, top.offset, top.total);
    if (!call || !rows) return std::nullopt;
    return CountDemand{.call = *call, .highest = *rows, .keeps_ties = top.keys.size() > 1};
  }

 private:
  [[nodiscard]] std::optional<size_t> call_of(const ExprPtr& expr) const {
    const auto found = is_column(expr) ? calls_.find(expr->column) : calls_.end();
    return found != calls_.end() ? std::optional(found->second) : std::nullopt;
  }

  std::unordered_map<ColumnId, size_t> calls_;
};

}  // namespace

Demand demand_on(const Stage& aggregate, const PhysicalPlan& plan) {
  const auto& node = aggregate.as<Aggregate>();
  if (node.keys.empty()) return {};
  Counts counts(node);
  const Stage* reader = &reader_of(aggregate, plan);
  for (; reader->node != nullptr && reader->node->as<Project>() != nullptr;
       reader = &reader_of(*reader, plan)) {
    counts.pass(reader->as<Project>());
  }
  if (reader->node == nullptr) return {};
  if (const auto* filter = reader->node->as<Filter>()) return {.count = counts.demanded_by(*filter)};
  if (const auto* top = reader->node->as<TopN>()) return {.count = counts.demanded_by(*top)};
  const auto* limit = reader->node->as<Limit>();
  if (limit == nullptr || !limit->count || !node.calls.empty()) return {};
  return {.any = rows_to_fill(*limit->count, limit->offset, limit->total)};
}

}  // namespace rabbet
