#include "exec/window/block_survey.h"

#include <algorithm>

#include "vector/reshape.h"

namespace rabbet {
namespace {

using Need = Reach::Need;

bool sees_all_rows(const Reach& reach) { return !reach.filter_column && reach.required_columns.empty(); }

bool needs_values(const Reach& reach) {
  const bool counts_rows = reach.need == Need::kFirstRows || reach.need == Need::kLastRows;
  return reach.need == Need::kPeerGroups || reach.need == Need::kState ||
         (counts_rows && !sees_all_rows(reach)) || reach.start.kind == Reach::Edge::Kind::kKeys ||
         reach.end.kind == Reach::Edge::Kind::kKeys;
}

// `batch` with the rows that the function sees selected.
Batch seen_by(const Reach& reach, Batch batch) {
  const auto keep = [&](const Buffer& mask) {
    if (mask) batch.select(Selection::where(mask.as<uint8_t>(), batch.selected_rows()));
  };
  for (const size_t column : reach.required_columns) keep(validity_of(batch.selected(column)));
  if (reach.filter_column) {
    keep(validity_of(batch.selected(*reach.filter_column)));
    keep(flatten(batch.selected(*reach.filter_column)).data_buffer());
  }
  return batch;
}

// No key is empty, so an empty bound is one that has not been set.
void widen(KeySpan& span, const Vector& column, SortOrder order) {
  const Vector keys = encode_sort_keys({&column, 1}, {&order, 1});
  const auto [least, greatest] = std::ranges::minmax_element(std::span(keys.data<StringView>(), keys.size()));
  if (span.least.empty() || least->view() < span.least) span.least = least->view();
  if (greatest->view() > span.greatest) span.greatest = greatest->view();
}

void add_to_state(const Reach& reach, const Batch& seen, const StateArray& state, Arena& arena) {
  const size_t rows = seen.selected_rows();
  if (rows == 0) return;
  std::vector<Vector> arguments;
  arguments.reserve(reach.argument_columns.size());
  for (const size_t column : reach.argument_columns) arguments.push_back(seen.selected(column));
  const Buffer ids = Buffer::zeroed(rows * sizeof(uint32_t));
  reach.call->aggregate->update(state.states(), {ids.as<uint32_t>(), rows, 1}, arguments, arena);
}

uint64_t count_peer_groups(std::span<const Batch> keys, std::span<const SortOrder> orders) {
  const Batch all = concatenate(keys);
  std::vector<Break> breaks(all.rows);
  sort_rows(all.columns, orders, breaks.data());
  return 1 + std::count_if(breaks.begin() + 1, breaks.end(), [](Break at) { return at != Break::kNone; });
}

}  // namespace

BlockSurvey survey_block(const SpilledRows& block, const StoredKeys& order_keys,
                         std::span<const Reach> reaches, MemoryPool& pool) {
  BlockSurvey survey{.peer_groups = 1};
  for (const Reach& reach : reaches) {
    BlockSurvey::Findings& findings = survey.findings.emplace_back();
    if (!needs_values(reach)) findings.seen_rows = rows_in(block);
    if (reach.need == Need::kState) findings.state = StateArray(*reach.call->aggregate, 1, &pool);
  }
  if (std::ranges::none_of(reaches, needs_values)) return survey;

  const bool counts_groups = !order_keys.positions.empty() &&
                             std::ranges::find(reaches, Need::kPeerGroups, &Reach::need) != reaches.end();
  std::vector<Batch> keys;
  Arena arena(&pool);
  for (const SpilledBatch& spilled : block) {
    const Batch batch = spilled.load(pool);
    if (counts_groups) keys.push_back(batch.pick(order_keys.positions));
    for (size_t i = 0; i < reaches.size(); ++i) {
      const Reach& reach = reaches[i];
      if (!needs_values(reach)) continue;
      BlockSurvey::Findings& findings = survey.findings[i];
      const Batch seen = seen_by(reach, batch);
      findings.seen_rows += seen.selected_rows();
      if (reach.need == Need::kState) add_to_state(reach, seen, findings.state, arena);
      for (size_t side = 0; side < 2; ++side) {
        const Reach::Edge& edge = side == 0 ? reach.start : reach.end;
        if (edge.kind != Reach::Edge::Kind::kKeys) continue;
        widen(findings.keys[side], batch.columns[edge.key_column], order_keys.orders.front());
        widen(findings.targets[side], batch.columns[edge.target_column], order_keys.orders.front());
      }
    }
  }
  if (counts_groups) survey.peer_groups = count_peer_groups(keys, order_keys.orders);
  survey.state_heap = arena.keep_alive();
  return survey;
}

}  // namespace rabbet
