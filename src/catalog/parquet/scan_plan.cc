#include "catalog/parquet/scan_plan.h"

#include <algorithm>
#include <unordered_set>

#include "catalog/parquet/pruning.h"
#include "expr/inspect.h"

namespace rabbet {
namespace {

// With this many morsels for each task, the tasks end at about the same time.
constexpr size_t kMorselsPerTask = 8;
// Each range of a row group decodes the dictionaries again, so it should be long beside them.
constexpr size_t kMinSplitRows = size_t{256} << 10;

std::vector<ConjunctGroup> group_conjuncts(const ParquetScanPlan& plan) {
  std::vector<ConjunctGroup> groups;
  for (const ExprPtr& conjunct : plan.request.filters) {
    std::vector<size_t> slots;
    for (const ColumnId column : columns_of(*conjunct)) slots.push_back(plan.slot_of(column));
    const bool goes_last = is_fallible(*conjunct) || is_volatile(*conjunct);
    auto group = std::ranges::find_if(groups, [&](const ConjunctGroup& other) {
      return other.goes_last == goes_last && (goes_last || other.slots == slots);
    });
    if (group == groups.end()) group = groups.insert(group, {.goes_last = goes_last});
    group->conjuncts.push_back(conjunct);
    for (const size_t slot : slots) {
      if (std::ranges::find(group->slots, slot) == group->slots.end()) group->slots.push_back(slot);
    }
  }
  for (ConjunctGroup& group : groups) {
    for (const ExprPtr& conjunct : group.conjuncts) {
      if (group.slots.size() == 1 && group.keys.empty()) group.keys = sought_keys(*conjunct);
    }
  }
  return groups;
}

// Nothing if statistics rule the row group out.
std::optional<Morsel> judge_group(const ParquetScanPlan& plan, const ParquetFileSet::Group& group) {
  Morsel morsel = {&group, 0, group.rows};
  const BoundsOfColumn bounds_of = [&](ColumnId column) { return plan.bounds(group, column); };
  for (const ConjunctGroup& conjuncts : plan.conjunct_groups) {
    bool settled = true;
    for (const ExprPtr& conjunct : conjuncts.conjuncts) {
      const Outcomes outcomes = judge(*conjunct, bounds_of);
      if (!outcomes.can_be_true) return std::nullopt;
      settled &= outcomes.always_true();
    }
    morsel.settled.push_back(settled);
  }
  for (const ScanRequest::KeyFilterUse& use : plan.request.key_filters) {
    if (!may_pass(use, bounds_of(use.column))) return std::nullopt;
  }
  return morsel;
}

// The row groups with the best keys give a tight threshold soonest.
void put_likeliest_first(const ParquetScanPlan& plan, std::vector<Morsel>& morsels) {
  const bool descending = plan.request.threshold->threshold->order().descending;
  std::vector<std::pair<std::optional<Value>, Morsel>> keyed;
  for (Morsel& morsel : morsels) {
    const parquet::Bounds bounds = plan.bounds(*morsel.group, plan.request.threshold->column);
    keyed.emplace_back(descending ? bounds.max : bounds.min, std::move(morsel));
  }
  std::ranges::stable_sort(keyed, [&](const auto& a, const auto& b) {
    if (!a.first || !b.first) return !a.first && b.first;
    return descending ? compare(*a.first, *b.first) > 0 : compare(*a.first, *b.first) < 0;
  });
  for (size_t i = 0; i < keyed.size(); ++i) morsels[i] = std::move(keyed[i].second);
}

std::vector<Morsel> split_large(const ParquetScanPlan& plan, std::vector<Morsel> morsels) {
  // A nested column can reach a row only by decoding those before it.
  const auto is_nested = [](const ScanColumn& column) { return column.column.type.is_nested(); };
  if (plan.request.tasks <= 1 || std::ranges::any_of(plan.request.columns, is_nested)) return morsels;
  uint64_t rows = 0;
  for (const Morsel& morsel : morsels) rows += morsel.end_row;
  const uint64_t target_rows =
      std::max<uint64_t>(kMinSplitRows, rows / (plan.request.tasks * kMorselsPerTask));
  std::vector<Morsel> ranges;
  for (const Morsel& morsel : morsels) {
    const uint64_t pieces = std::max<uint64_t>(1, morsel.end_row / target_rows);
    for (uint64_t i = 0; i < pieces; ++i) {
      ranges.push_back({morsel.group, static_cast<uint32_t>(morsel.end_row * i / pieces),
                        static_cast<uint32_t>(morsel.end_row * (i + 1) / pieces), morsel.settled});
    }
  }
  return ranges;
}

std::vector<Morsel> morsels_of_rows(const ParquetFileSet& files, std::span<const int64_t> ids) {
  std::vector<Morsel> morsels;
  while (!ids.empty()) {
    RABBET_CHECK(static_cast<uint64_t>(ids.front()) < files.row_count());
    const ParquetFileSet::Group& group = std::ranges::upper_bound(
        files.groups(), static_cast<uint64_t>(ids.front()), {}, &ParquetFileSet::Group::first_row)[-1];
    const auto first_id = static_cast<int64_t>(group.first_row);
    const auto own = ids.first(std::ranges::lower_bound(ids, first_id + group.rows) - ids.begin());
    morsels.push_back({.group = &group,
                       .first_row = static_cast<uint32_t>(own.front() - first_id),
                       .end_row = static_cast<uint32_t>(own.back() - first_id + 1),
                       .row_ids = own});
    ids = ids.subspan(own.size());
  }
  return morsels;
}

}  // namespace

ParquetScanPlan::ParquetScanPlan(const ParquetFileSet& file_set, ScanRequest scan_request)
    : files(file_set), request(std::move(scan_request)) {
  for (size_t slot = 0; slot < request.columns.size(); ++slot)
    slots_.emplace(request.columns[slot].column.id, slot);
  conjunct_groups = group_conjuncts(*this);
  const std::unordered_set<ColumnId> carried(request.carried.begin(), request.carried.end());
  for (const Column& column : request.output) {
    const size_t slot = output_slots.emplace_back(slot_of(column.id));
    if (!request.deferral || request.columns[slot].index != ScanColumn::kRowId) eager_slots.push_back(slot);
    if (!carried.contains(column.id)) uncarried_slots.push_back(slot);
  }
  if (!request.row_ids.empty()) {
    morsels = morsels_of_rows(files, request.row_ids);
    return;
  }
  const std::vector<size_t> wanted_files = files.files().files_for(request);
  for (const ParquetFileSet::Group& group : files.groups()) {
    if (!std::ranges::binary_search(wanted_files, group.file)) continue;
    if (std::optional<Morsel> morsel = judge_group(*this, group)) morsels.push_back(*std::move(morsel));
  }
  if (request.threshold && !request.ordered) put_likeliest_first(*this, morsels);
  morsels = split_large(*this, std::move(morsels));
}

double Morsel::share_read() const {
  constexpr size_t kUsualPageRows = 20'000;
  if (row_ids.empty()) return 1;
  return std::min(1.0, static_cast<double>(row_ids.size() * kUsualPageRows) / static_cast<double>(rows()));
}

bool ParquetScanPlan::starts_small(size_t morsel) const {
  return (request.ordered || request.threshold) && request.row_ids.empty() && morsel < request.tasks;
}

size_t ParquetScanPlan::slot_of(ColumnId column) const {
  const auto found = slots_.find(column);
  RABBET_CHECK(found != slots_.end());
  return found->second;
}

parquet::Bounds ParquetScanPlan::bounds(const ParquetFileSet::Group& group, ColumnId column) const {
  const size_t index = request.columns[slot_of(column)].index;
  return index == ScanColumn::kRowId ? parquet::Bounds{.rows = group.rows} : files.bounds(group, index);
}

}  // namespace rabbet
