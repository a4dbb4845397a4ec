// The functions that depend only on a row's place: row_number, rank, dense_rank, percent_rank, cume_dist,
// ntile.
#include <algorithm>

#include "exec/window/frame_order.h"
#include "exec/window/function.h"
#include "expr/window_order.h"
#include "function/aggregate/states.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

// The first `rows % tiles` tiles have one row more than the others.
template <typename Count>
int64_t tile_of(Count row, Count rows, int64_t wanted_tiles) {
  if (wanted_tiles < 1) {
    throw Error(ErrorKind::kInvalidInput, "the argument of ntile must be greater than zero");
  }
  const auto tiles = static_cast<Count>(std::min<uint64_t>(wanted_tiles, rows));
  const Count small = rows / tiles;
  const Count large_tiles = rows % tiles;
  const Count in_large_tiles = large_tiles * (small + 1);
  return 1 + (row < in_large_tiles ? row / (small + 1) : large_tiles + (row - in_large_tiles) / small);
}

// Where each of a batch's places stands in its partition.
class Standings {
 public:
  Standings(const WindowInput& input, const Places& places)
      : begin_(places.begin),
        partition_starts_(input.partition_starts().data()),
        peer_starts_(input.peer_starts().data()),
        partitions_(places.partitions.data()),
        peer_groups_(places.peer_groups.data()),
        first_group_(std::ranges::lower_bound(input.peer_starts(), first(0)) - peer_starts_) {}

  [[nodiscard]] uint32_t size(size_t i) const { return partition_starts_[partitions_[i] + 1] - first(i); }
  [[nodiscard]] uint32_t row(size_t i) const { return static_cast<uint32_t>(begin_ + i) - first(i); }
  [[nodiscard]] uint32_t rows_before_peers(size_t i) const {
    return peer_starts_[peer_groups_[i]] - first(i);
  }
  [[nodiscard]] uint32_t rows_through_peers(size_t i) const {
    return peer_starts_[peer_groups_[i] + 1] - first(i);
  }
  // Must be asked of each place in turn.
  uint32_t earlier_groups(size_t i) {
    if (row(i) == 0) first_group_ = peer_groups_[i];
    return peer_groups_[i] - first_group_;
  }

 private:
  [[nodiscard]] uint32_t first(size_t i) const { return partition_starts_[partitions_[i]]; }

  size_t begin_;
  const uint32_t* partition_starts_;
  const uint32_t* peer_starts_;
  const uint32_t* partitions_;
  const uint32_t* peer_groups_;
  uint32_t first_group_;
};

// The same in a slice, which adds the rows that are not loaded.
class SliceStandings {
 public:
  SliceStandings(const WindowInput& input, const Places& places, const Slice& slice)
      : loaded_(input, places),
        slice_(slice),
        missing_rows_(slice.rows.begin - slice.first_position),
        missing_groups_(slice.earlier_peer_groups -
                        input.places(slice.first_position, slice.first_position + 1).peer_groups[0]) {}

  [[nodiscard]] uint64_t size(size_t /*i*/) const { return slice_.partition_rows; }
  [[nodiscard]] uint64_t row(size_t i) const { return missing_rows_ + loaded_.row(i); }
  [[nodiscard]] uint64_t rows_before_peers(size_t i) const {
    return slice_.peers ? slice_.peers->begin : missing_rows_ + loaded_.rows_before_peers(i);
  }
  [[nodiscard]] uint64_t rows_through_peers(size_t i) const {
    return slice_.peers ? slice_.peers->end : missing_rows_ + loaded_.rows_through_peers(i);
  }
  uint64_t earlier_groups(size_t i) { return missing_groups_ + loaded_.earlier_groups(i); }

 private:
  Standings loaded_;
  const Slice& slice_;
  uint64_t missing_rows_;
  uint64_t missing_groups_;
};

class Ranking final : public WindowFunction {
 public:
  Ranking(const WindowInput& input, const WindowCall& call) : input_(input), call_(call) {
    if (call.kind == WindowKind::kNtile) tiles_column_ = input.store().keep(call.arguments[0]);
  }

  [[nodiscard]] std::optional<Reach> reach() const override {
    return Reach{call_.kind == WindowKind::kDenseRank ? Reach::Need::kPeerGroups : Reach::Need::kNothing};
  }

  [[nodiscard]] Reader open() const override {
    return [this](const Places& places) {
      const Slice* slice = input_.slice();
      return slice != nullptr ? compute(places, SliceStandings(input_, places, *slice))
                              : compute(places, Standings(input_, places));
    };
  }

 private:
  [[nodiscard]] Vector compute(const Places& places, auto at) const {
    const auto each = [&](const auto& value_of) {
      return build_results(call_.output.type, places.size,
                           [&](size_t i) { return std::optional(value_of(i)); });
    };
    const auto from_one = [](uint64_t count) { return static_cast<int64_t>(count) + 1; };
    const auto share = [](uint64_t part, uint64_t whole) {
      return static_cast<double>(part) / static_cast<double>(std::max<uint64_t>(whole, 1));
    };
    switch (call_.kind) {
      case WindowKind::kRowNumber: return each([&](size_t i) { return from_one(at.row(i)); });
      case WindowKind::kRank: return each([&](size_t i) { return from_one(at.rows_before_peers(i)); });
      case WindowKind::kDenseRank: return each([&](size_t i) { return from_one(at.earlier_groups(i)); });
      case WindowKind::kPercentRank:
        return each([&](size_t i) { return share(at.rows_before_peers(i), at.size(i) - 1); });
      case WindowKind::kCumeDist:
        return each([&](size_t i) { return share(at.rows_through_peers(i), at.size(i)); });
      case WindowKind::kNtile: {
        const Vector tiles = to_full_width(input_.column_at(tiles_column_, places));
        return build_results(call_.output.type, places.size, [&, validity = tiles.validity()](size_t i) {
          const bool is_null = validity != nullptr && validity[i] == 0;
          return is_null ? std::nullopt
                         : std::optional(tile_of(at.row(i), at.size(i), tiles.data<int64_t>()[i]));
        });
      }
      default: RABBET_UNREACHABLE();
    }
  }

  const WindowInput& input_;
  const WindowCall& call_;
  size_t tiles_column_ = 0;
};

// With an order of its own, a call ranks the row among those of its frame.
class FrameRanking final : public WindowFunction {
 public:
  FrameRanking(const WindowInput& input, const WindowCall& call, const ExprPtr& key)
      : input_(input), call_(call), finder_(input, call.frame), order_(input, key) {
    if (call.kind == WindowKind::kNtile) tiles_column_ = input.store().keep(call.arguments[0]);
  }

  [[nodiscard]] std::optional<Reach> reach() const override { return finder_.reach(Reach::Need::kAllRows); }

  Phases prepare() override {
    co_yield all_.select(input_, std::nullopt, {});
    co_yield finder_.prepare();
    co_yield order_.prepare(all_);
  }

  [[nodiscard]] Reader open() const override {
    return [this](const Places& places) { return compute(places); };
  }

 private:
  [[nodiscard]] Vector compute(const Places& places) const {
    using enum WindowKind;
    const WindowKind kind = call_.kind;
    const Frames frames = finder_.find(places, all_);
    const Selection counts = order_.count(kind == kRowNumber || kind == kNtile ? FrameOrder::Count::kBeforeRow
                                          : kind == kCumeDist ? FrameOrder::Count::kThroughPeers
                                                              : FrameOrder::Count::kBeforePeers,
                                          places, frames);
    if (kind == kRowNumber || kind == kRank) {
      return build_results(call_.output.type, places.size,
                           [&](size_t i) { return std::optional(int64_t{counts[i]} + 1); });
    }
    if (kind != kNtile) {
      return build_results(call_.output.type, places.size, [&](size_t i) {
        const double others = frames.rows_in(i) - (kind == kPercentRank ? 1.0 : 0.0);
        return std::optional(others > 0 ? counts[i] / others : 0.0);
      });
    }
    const Vector tiles = to_full_width(input_.column_at(tiles_column_, places));
    return build_results(call_.output.type, places.size, [&](size_t i) -> std::optional<int64_t> {
      const uint32_t size = frames.rows_in(i);
      if (size == 0 || tiles.is_null(i)) return std::nullopt;
      return tile_of(std::min(counts[i], size - 1), size, tiles.data<int64_t>()[i]);
    });
  }

  const WindowInput& input_;
  const WindowCall& call_;
  FrameFinder finder_;
  FrameOrder order_;
  Subset all_;
  size_t tiles_column_ = 0;
};

}  // namespace

WindowFunctionPtr make_ranking(const WindowInput& input, const WindowCall& call) {
  if (const ExprPtr key = argument_order_of(call)) return std::make_unique<FrameRanking>(input, call, key);
  return std::make_unique<Ranking>(input, call);
}

}  // namespace rabbet
