#include "exec/window/frames.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "expr/build.h"
#include "expr/inspect.h"
#include "function/aggregate/cells.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

using Kind = FrameBound::Kind;

[[noreturn]] void throw_bad_offset(const char* fault) {
  throw Error(ErrorKind::kInvalidInput, std::string("the offset of a window frame cannot be ") + fault);
}

// The first position from `low` to `high` that `precedes` is false for. It is likely at or just after `hint`.
template <typename Precedes>
size_t search_near(size_t low, size_t high, size_t hint, const Precedes& precedes) {
  hint = std::clamp(hint, low, high);
  if (hint > low && !precedes(hint - 1)) {
    high = hint - 1;
  } else {
    low = hint;
    size_t step = 1;
    for (; low + step <= high && precedes(low + step - 1); step *= 2) low += step;
    high = std::min(high, low + step - 1);
  }
  while (low < high) {
    const size_t middle = (low + high) / 2;
    precedes(middle) ? low = middle + 1 : high = middle;
  }
  return low;
}

template <size_t kParts>
void drop_repeats(Frames& frames, uint32_t* numbers) {
  using Edges = std::array<uint64_t, kParts>;
  Stretch* stretches = frames.stretches.data();
  auto previous = load<Edges>(stretches);
  size_t last = 0;
  for (size_t i = 0, count = frames.size(); i < count; ++i) {
    const auto edges = load<Edges>(stretches + i * kParts);
    numbers[i] = last += size_t{edges != std::exchange(previous, edges)};
    store(stretches + last * kParts, edges);
  }
  frames.stretches.resize((last + 1) * kParts);
}

}  // namespace

std::optional<int64_t> fixed_count(const ExprPtr& expr) {
  if (!columns_of(*expr).empty() || is_volatile(*expr)) return std::nullopt;
  const Value count = evaluate_constant(expr);
  if (count.is_null()) return 0;
  return static_cast<int64_t>(std::clamp<Int128>(count.as_integer(), -Int128{UINT32_MAX}, UINT32_MAX));
}

FrameFinder::FrameFinder(const WindowInput& input, const Frame& frame) : input_(input), frame_(frame) {
  for (const bool is_end : {false, true}) {
    const FrameBound& given = is_end ? frame.end : frame.start;
    Bound& bound = bounds_[is_end ? 1 : 0] = {given.kind, is_end};
    if (!given.offset) continue;
    bound.offset_column = input.store().keep(given.offset);
    if (frame.unit != Frame::Unit::kRange) continue;
    const SortKey& key = input.context().stage.as<Window>().order_by.front();
    bound.key_column = input.store().keep(make_cast(key.expr, given.offset->type));
  }
}

Phases FrameFinder::prepare() {
  for (Bound& bound : bounds_) {
    if (!bound.key_column) continue;
    if (bound.is_end && bound.key_column == bounds_[0].key_column) {
      bound.keys = bounds_[0].keys;
      continue;
    }
    const Vector cells = to_cells(input_.store().column(*bound.key_column), Fidelity::kEquality);
    co_yield input_.arrange(cells, input_.rows(), bound.keys);
    bound.keys = to_width(bound.keys, cells.physical());
  }
}

std::optional<Reach::Edge> FrameFinder::edge_of(const Bound& bound) const {
  using Edge = Reach::Edge;
  const bool counts_rows = frame_.unit == Frame::Unit::kRows;
  if (!bound.offset_column) {
    if (bound.kind != Kind::kCurrentRow) return Edge{Edge::Kind::kPartition};
    return Edge{counts_rows ? Edge::Kind::kRows : Edge::Kind::kPeers};
  }
  if (bound.key_column) return Edge{Edge::Kind::kKeys, 0, *bound.key_column, *bound.offset_column};
  const std::optional<int64_t> distance = fixed_count((bound.is_end ? frame_.end : frame_.start).offset);
  if (!counts_rows || !distance) return std::nullopt;
  return Edge{Edge::Kind::kRows, bound.kind == Kind::kPreceding ? -*distance : *distance};
}

std::optional<Reach> FrameFinder::reach(Reach::Need need, uint64_t count) const {
  const std::optional<Reach::Edge> start = edge_of(bounds_[0]);
  const std::optional<Reach::Edge> end = edge_of(bounds_[1]);
  if (!start || !end) return std::nullopt;
  const bool excludes_peers =
      frame_.exclude == Frame::Exclude::kGroup || frame_.exclude == Frame::Exclude::kTies;
  return Reach{need, *start, *end, excludes_peers, count};
}

bool FrameFinder::is_prefix() const {
  return frame_.start.kind == Kind::kUnboundedPreceding && frame_.exclude == Frame::Exclude::kNoOthers;
}

bool FrameFinder::is_whole_partition() const {
  const bool all_tie = input_.peer_starts().size() == input_.partition_starts().size();
  return is_prefix() &&
         (frame_.end.kind == Kind::kUnboundedFollowing ||
          (frame_.end.kind == Kind::kCurrentRow && frame_.unit != Frame::Unit::kRows && all_tie));
}

void FrameFinder::locate(const Bound& bound, const Places& places, uint32_t* out) const {
  const auto look_up = [&](const uint32_t* starts, const Selection& numbers) {
    std::ranges::transform(numbers, out, [=](uint32_t number) { return starts[number]; });
  };
  if (bound.key_column) {
    dispatch_cell(bound.keys.physical(), [&]<typename Cell>() { locate_by_key<Cell>(bound, places, out); });
  } else if (bound.offset_column) {
    locate_by_count(bound, places, out);
  } else if (bound.kind != Kind::kCurrentRow) {
    look_up(input_.partition_starts().data() + (bound.kind == Kind::kUnboundedFollowing ? 1 : 0),
            places.partitions);
  } else if (frame_.unit == Frame::Unit::kRows) {
    std::iota(out, out + places.size, places.begin + (bound.is_end ? 1 : 0));
  } else {
    look_up(input_.peer_starts().data() + (bound.is_end ? 1 : 0), places.peer_groups);
  }
}

void FrameFinder::locate_by_count(const Bound& bound, const Places& places, uint32_t* out) const {
  const Vector column = to_full_width(input_.column_at(bound.offset_column.value_or(0), places));
  const auto* offsets = column.data<int64_t>();
  const Selection& partition_starts = input_.partition_starts();
  const Selection& peer_starts = input_.peer_starts();
  const uint8_t* validity = column.validity();
  const bool by_groups = frame_.unit == Frame::Unit::kGroups;
  for (size_t i = 0; i < places.size; ++i) {
    if (validity != nullptr && validity[i] == 0) throw_bad_offset("NULL");
    if (offsets[i] < 0) throw_bad_offset("negative");
    const int64_t distance = std::min<int64_t>(offsets[i], UINT32_MAX);
    int64_t position = static_cast<int64_t>(by_groups ? places.peer_groups[i] : places.begin + i) +
                       (bound.is_end ? 1 : 0) + (bound.kind == Kind::kPreceding ? -distance : distance);
    if (by_groups) position = peer_starts[std::clamp<int64_t>(position, 0, std::ssize(peer_starts) - 1)];
    const uint32_t partition = places.partitions[i];
    out[i] = std::clamp<int64_t>(position, partition_starts[partition], partition_starts[partition + 1]);
  }
}

// The bound of a row whose key is NULL is that of its peers.
template <typename Cell>
void FrameFinder::locate_by_key(const Bound& bound, const Places& places, uint32_t* out) const {
  const Vector column =
      to_cells(input_.column_at(bound.offset_column.value_or(0), places), Fidelity::kEquality);
  const Cell* targets = cells_of<Cell>(column);
  const Cell* keys = cells_of<Cell>(bound.keys);
  const uint8_t* has_target = column.validity();
  const uint8_t* has_key = bound.keys.validity();
  const SortOrder order = input_.keys().orders.back();
  const auto before = [&](const Cell& a, const Cell& b) { return order.descending ? a > b : a < b; };
  size_t found = 0;
  for (size_t i = 0; i < places.size; ++i) {
    const size_t position = places.begin + i;
    if (has_key != nullptr && has_key[position] == 0) {
      out[i] = input_.peer_starts()[places.peer_groups[i] + (bound.is_end ? 1 : 0)];
      continue;
    }
    const Cell& target = targets[i];
    if (has_target != nullptr && has_target[i] == 0) throw_bad_offset("NULL");
    if (bound.kind == Kind::kPreceding ? before(keys[position], target) : before(target, keys[position])) {
      throw_bad_offset("negative");
    }
    const uint32_t* partition = &input_.partition_starts()[places.partitions[i]];
    out[i] = found = search_near(partition[0], partition[1], found, [&](size_t at) {
      if (has_key != nullptr && has_key[at] == 0) return order.nulls_first;
      return bound.is_end ? !before(target, keys[at]) : before(keys[at], target);
    });
  }
}

Frames FrameFinder::find(const Places& places, const Subset& subset) const {
  const Selection begins(places.size);
  const Selection ends(places.size);
  locate(bounds_[0], places, begins.data());
  locate(bounds_[1], places, ends.data());

  using enum Frame::Exclude;
  const Frame::Exclude exclude = frame_.exclude;
  Frames frames{exclude == kNoOthers ? 1U : exclude == kTies ? 3U : 2U};
  frames.stretches.resize(frames.parts * places.size);
  Stretch* out = frames.stretches.data();
  for (size_t i = 0; i < places.size; ++i) {
    const uint32_t begin = begins[i];
    const uint32_t end = std::max(begin, ends[i]);
    if (exclude == kNoOthers) {
      *out++ = {subset.before(begin), subset.before(end)};
      continue;
    }
    const auto index_of = [&](uint32_t position) { return subset.before(std::clamp(position, begin, end)); };
    const auto row = static_cast<uint32_t>(places.begin + i);
    const uint32_t* peers = &input_.peer_starts()[places.peer_groups[i]];
    const Stretch gap = exclude == kCurrentRow ? Stretch{row, row + 1} : Stretch{peers[0], peers[1]};
    *out++ = {index_of(begin), index_of(gap.begin)};
    if (exclude == kTies) *out++ = {index_of(row), index_of(row + 1)};
    *out++ = {index_of(gap.end), index_of(end)};
  }
  return frames;
}

Frames FrameFinder::find_distinct(const Places& places, const Subset& subset, uint32_t* numbers) const {
  if (!is_whole_partition()) {
    Frames frames = find(places, subset);
    (frames.parts == 1   ? drop_repeats<1>
     : frames.parts == 2 ? drop_repeats<2>
                         : drop_repeats<3>)(frames, numbers);
    return frames;
  }
  const uint32_t first = places.partitions[0];
  std::ranges::transform(places.partitions, numbers, [=](uint32_t partition) { return partition - first; });
  Frames frames;
  frames.stretches.resize(numbers[places.size - 1] + 1);
  const uint32_t* starts = &input_.partition_starts()[first];
  for (size_t i = 0; i < frames.size(); ++i) {
    frames.stretches[i] = {subset.before(starts[i]), subset.before(starts[i + 1])};
  }
  return frames;
}

}  // namespace rabbet
