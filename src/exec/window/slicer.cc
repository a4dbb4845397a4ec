// The partition is divided into blocks, each of which becomes a slice. An edge of its frames either moves
// from row to row, and then every block that it passes through is loaded; or it is fixed between two blocks,
// as the start of the partition is. Of the blocks that lie wholly within all its frames, a function takes
// only what it needs: their combined states, or the few that hold the first or last rows.
#include "exec/window/slicer.h"

#include <algorithm>
#include <set>

#include "exec/sort/in_parts.h"
#include "exec/window/block_survey.h"

namespace rabbet {
namespace {

using Need = Reach::Need;
using Edge = Reach::Edge;

// Half-open.
struct Blocks {
  size_t begin = 0;
  size_t end = 0;
};

struct Block {
  SpilledRows rows;
  Slice::Span places;
  std::optional<Blocks> peers;  // If it is a part of one group of peers, all the parts.
  BlockSurvey survey;
  uint64_t earlier_peer_groups = 0;
};

// Immutable once surveyed, and shared by its slices.
struct Partition {
  std::vector<Reach> reaches;
  std::vector<Block> blocks;

  // The blocks that one function's frames cover for the rows of one block.
  struct Cover {
    Blocks moving;  // The block itself, and those that edges pass through.
    Blocks all;
  };

  [[nodiscard]] Cover cover(size_t function, size_t block) const {
    const Reach& reach = reaches[function];
    const Blocks peers = blocks[block].peers.value_or(Blocks{block, block + 1});
    Blocks moving = reach.excludes_peers ? peers : Blocks{block, block + 1};
    for (size_t side = 0; side < 2; ++side) {
      const Edge& edge = side == 0 ? reach.start : reach.end;
      if (edge.kind == Edge::Kind::kRows) extend_by_rows(moving, block, edge.distance);
      if (edge.kind == Edge::Kind::kKeys) extend_by_keys(moving, block, function, side);
    }
    Blocks all = moving;
    if (reach.start.kind == Edge::Kind::kPartition) all.begin = 0;
    if (reach.start.kind == Edge::Kind::kPeers) all.begin = std::min(all.begin, peers.begin);
    if (reach.end.kind == Edge::Kind::kPartition) all.end = blocks.size();
    if (reach.end.kind == Edge::Kind::kPeers) all.end = std::max(all.end, peers.end);
    return {moving, all};
  }

  void extend_by_rows(Blocks& span, size_t block, int64_t distance) const {
    const Slice::Span own = blocks[block].places;
    const uint64_t behind = std::max<int64_t>(-distance, 0);
    const uint64_t ahead = std::max<int64_t>(distance, 0);
    while (span.begin > 0 && own.begin - blocks[span.begin].places.begin < behind) --span.begin;
    while (span.end < blocks.size() && blocks[span.end].places.begin - own.end < ahead) ++span.end;
  }

  void extend_by_keys(Blocks& span, size_t block, size_t function, size_t side) const {
    const auto keys_of = [&](size_t each) -> const KeySpan& {
      return blocks[each].survey.findings[function].keys[side];
    };
    const KeySpan& targets = blocks[block].survey.findings[function].targets[side];
    const std::string& least = std::min(targets.least, keys_of(block).least);
    const std::string& greatest = std::max(targets.greatest, keys_of(block).greatest);
    while (span.begin > 0 && keys_of(span.begin - 1).greatest >= least) --span.begin;
    while (span.end < blocks.size() && keys_of(span.end).least <= greatest) ++span.end;
  }

  // Adds the blocks that hold the first or last rows that the function needs, of those in `span`.
  void add_end_rows(size_t function, Blocks span, std::set<size_t>& loaded) const {
    const Reach& reach = reaches[function];
    for (uint64_t rows = 0; rows < reach.count && span.begin < span.end;) {
      const size_t block = reach.need == Need::kFirstRows ? span.begin++ : --span.end;
      const uint64_t seen = blocks[block].survey.findings[function].seen_rows;
      if (seen > 0) loaded.insert(block);
      rows += seen;
    }
  }

  [[nodiscard]] std::set<size_t> blocks_to_load(size_t block) const {
    std::set<size_t> loaded = {block};
    for (size_t function = 0; function < reaches.size(); ++function) {
      const Need need = reaches[function].need;
      const auto [moving, all] = cover(function, block);
      const Blocks whole = need == Need::kAllRows ? all : moving;
      for (size_t each = whole.begin; each < whole.end; ++each) loaded.insert(each);
      if (need != Need::kFirstRows && need != Need::kLastRows) continue;
      add_end_rows(function, {all.begin, moving.begin}, loaded);
      add_end_rows(function, {moving.end, all.end}, loaded);
    }
    return loaded;
  }

  [[nodiscard]] StateArray outside_state(size_t function, size_t block, const std::set<size_t>& loaded,
                                         Arena& arena) const {
    const AggregateFunction& aggregate = *reaches[function].call->aggregate;
    StateArray state(aggregate, 1);
    const uint32_t id = 0;
    const Blocks all = cover(function, block).all;
    for (size_t each = all.begin; each < all.end; ++each) {
      if (loaded.contains(each)) continue;
      aggregate.combine(state.states(), {&id, 1, 1}, blocks[each].survey.findings[function].state.states(),
                        arena);
    }
    return state;
  }

  [[nodiscard]] Slice describe(size_t block, const std::set<size_t>& loaded, MemoryPool& pool) const {
    const Block& own = blocks[block];
    Slice slice{.rows = own.places,
                .partition_rows = blocks.back().places.end,
                .earlier_peer_groups = own.earlier_peer_groups};
    if (own.peers)
      slice.peers = {blocks[own.peers->begin].places.begin, blocks[own.peers->end - 1].places.end};
    for (const size_t each : loaded) {
      if (each < block) slice.first_position += blocks[each].places.end - blocks[each].places.begin;
    }
    Arena arena(&pool);
    for (size_t function = 0; function < reaches.size(); ++function) {
      if (reaches[function].need != Need::kState) continue;
      slice.outside.emplace(reaches[function].call, outside_state(function, block, loaded, arena));
    }
    slice.outside_heap = arena.keep_alive();
    return slice;
  }
};

std::vector<Block> blocks_of(std::vector<KeyRange> ranges, size_t max_weight) {
  std::vector<Block> blocks;
  uint64_t rows = 0;
  for (KeyRange& range : ranges) {
    std::vector<SpilledRows> cut = cut_by_weight(std::move(range.rows), max_weight);
    const Blocks peers{blocks.size(), blocks.size() + cut.size()};
    for (SpilledRows& part : cut) {
      const uint64_t begin = std::exchange(rows, rows + rows_in(part));
      blocks.push_back(
          {std::move(part), {begin, rows}, range.is_heavy ? std::optional(peers) : std::nullopt});
    }
  }
  return blocks;
}

}  // namespace

bool is_worth_slicing(const Reach& reach) {
  return reach.need != Need::kAllRows ||
         (reach.start.kind != Edge::Kind::kPartition && reach.end.kind != Edge::Kind::kPartition);
}

Phases slice_partition(SpilledRows partition, StoredKeys order_keys, std::vector<Reach> reaches,
                       size_t max_weight, Spiller& spiller, std::vector<SlicePlan>& plans) {
  const size_t block_weight = max_weight / 2 + 1;  // A block is often loaded with a neighbour.
  std::vector<KeyRange> ranges;
  co_yield divide_into_ranges(std::move(partition), normalised_keys(order_keys), block_weight, spiller,
                              ranges);
  const auto whole =
      std::make_shared<Partition>(std::move(reaches), blocks_of(std::move(ranges), block_weight));
  std::vector<Block>& blocks = whole->blocks;
  co_yield Work{blocks.size(), [&](size_t block) {
                  blocks[block].survey =
                      survey_block(blocks[block].rows, order_keys, whole->reaches, spiller.pool());
                }};

  uint64_t peer_groups = 0;
  for (size_t block = 0; block < blocks.size(); ++block) {
    blocks[block].earlier_peer_groups = peer_groups;
    const std::optional<Blocks>& peers = blocks[block].peers;
    if (!peers || peers->end == block + 1) peer_groups += blocks[block].survey.peer_groups;

    std::set<size_t> loaded = whole->blocks_to_load(block);
    SlicePlan& plan = plans.emplace_back();
    for (const size_t each : loaded) std::ranges::copy(blocks[each].rows, std::back_inserter(plan.rows));
    plan.describe = [whole, block, loaded = std::move(loaded), &pool = spiller.pool()] {
      return whole->describe(block, loaded, pool);
    };
  }
}

}  // namespace rabbet
