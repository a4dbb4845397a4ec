#include "exec/join/range_index.h"

#include <algorithm>
#include <cmath>

#include "base/long_loops.h"
#include "expr/inspect.h"
#include "vector/reshape.h"
#include "vector/row_order.h"
#include "vector/sort_key.h"
#include "vector/sort_words.h"

namespace rabbet {
namespace {

bool fits_an_ordinal(const Type& type) {
  const Physical form = type.physical();
  return form == Physical::kInt32 || form == Physical::kInt64 || type.is_floating();
}

int64_t ordinal_of(double value) {
  if (std::isnan(value)) return INT64_MAX;
  const auto bits = std::bit_cast<int64_t>(value + 0.0);
  return bits < 0 ? bits ^ INT64_MAX : bits;
}

// The first position in [begin, end) at which `is_below` fails, without a branch on the data.
template <typename IsBelow>
uint32_t partition_point(const int64_t* sorted, uint32_t begin, uint32_t end, IsBelow is_below) {
  if (begin == end) return end;
  for (uint32_t size = end - begin; size > 1; size -= size / 2) {
    begin += is_below(sorted[begin + size / 2 - 1]) ? size / 2 : 0;
  }
  return begin + (is_below(sorted[begin]) ? 1 : 0);
}

}  // namespace

Ordinals::Ordinals(const Vector& right_values, bool reversed, MemoryPool& pool) : flip_(reversed ? -1 : 0) {
  if (fits_an_ordinal(right_values.type())) return;
  const Vector keys = encode_sort_keys(right_values);
  const SortOrder ascending;
  sorted_keys_ = detach(gather(keys, sort_rows({&keys, 1}, {&ascending, 1})), &pool);
}

Buffer Ordinals::of(const Vector& values, MemoryPool* pool) const {
  const size_t rows = values.size();
  Buffer ordinals = Buffer::of<int64_t>(rows, pool);
  constexpr size_t kStepsOfSearch = 32;
  InterruptPacer pacer;
  const Vector flat = sorted_keys_ ? encode_sort_keys(values) : flatten(values);
  dispatch_type(flat.physical(), [&]<typename T>() {
    const auto ordinal = [&](const T& value) -> int64_t {
      if constexpr (std::is_same_v<T, StringView>) {
        pacer.add_steps(kStepsOfSearch);
        // A value that the right side lacks falls between the even ordinals of its neighbours.
        const std::span known(sorted_keys_->data<StringView>(), sorted_keys_->size());
        const auto above = std::ranges::lower_bound(known, value);
        return (2 * (above - known.begin()) - (above == known.end() || *above != value ? 1 : 0)) ^ flip_;
      } else if constexpr (std::is_floating_point_v<T>) {
        return ordinal_of(value) ^ flip_;
      } else if constexpr (kIsInteger<T>) {
        return static_cast<int64_t>(value) ^ flip_;
      } else {
        RABBET_UNREACHABLE();
      }
    };
    for_each_step(
        rows, [&, in = flat.data<T>(), out = ordinals.as<int64_t>()](size_t i) { out[i] = ordinal(in[i]); });
  });
  return ordinals;
}

RangeIndex::RangeIndex(std::span<const Inequality> inequalities, std::span<const Vector> right_values,
                       MemoryPool& pool)
    : inequalities_(inequalities),
      pool_(pool),
      is_band_(inequalities.size() == 2 && same_expr(*inequalities[0].right, *inequalities[1].right) &&
               inequalities[0].wants_larger_right() != inequalities[1].wants_larger_right()) {
  for (size_t i = 0; i < (is_band_ ? 1 : inequalities.size()); ++i) {
    ordinals_.emplace_back(right_values[i], !inequalities[i].wants_larger_right(), pool);
    by_row_.push_back(ordinals_[i].of(right_values[i], &pool));
  }
}

Phases RangeIndex::build(std::span<const uint32_t> offsets, uint32_t* list, const ExecutionOptions& options) {
  sorted_ = Buffer::of<int64_t>(offsets.back(), &pool_);
  // A morsel takes the stretches that begin in it.
  co_yield Morsels::of(offsets.back(), options).each([&](size_t begin, size_t end) {
    for (auto offset = std::ranges::lower_bound(offsets, begin); *offset < end; ++offset) {
      if (offset[0] < offset[1]) sort_stretch(list, offset[0], offset[1]);
    }
  });
  if (by_row_.size() == 2) build_tree(list, offsets.back());
  by_row_.clear();
}

void RangeIndex::sort_stretch(uint32_t* list, uint32_t begin, uint32_t end) {
  constexpr uint64_t kSignBit = uint64_t{1} << 63;
  const auto* by_row = by_row_[0].as<int64_t>();
  const Buffer scratch = Buffer::of<hwy::uint128_t>(end - begin, &pool_);
  const std::span entries(scratch.as<hwy::uint128_t>(), end - begin);
  for_each_step(entries.size(), [&](size_t i) {
    entries[i] = {.lo = list[begin + i], .hi = static_cast<uint64_t>(by_row[list[begin + i]]) ^ kSignBit};
  });
  sort_words(entries);
  for_each_step(entries.size(), [&](size_t i) {
    list[begin + i] = entries[i].lo;
    sorted_.as<int64_t>()[begin + i] = static_cast<int64_t>(entries[i].hi ^ kSignBit);
  });
}

void RangeIndex::build_tree(const uint32_t* list, size_t size) {
  leaves_ = std::bit_ceil(size + 1);
  tree_ = Buffer::of<int64_t>(2 * leaves_, &pool_);
  auto* tree = tree_.as<int64_t>();
  for_each_step(size, [&](size_t p) { tree[leaves_ + p] = by_row_[1].as<int64_t>()[list[p]]; });
  for_each_step(leaves_ - size,
                [&](size_t i) { tree[leaves_ + size + i] = INT64_MAX; });  // Ends every search.
  for_each_step(leaves_ - 1, [&](size_t i) {
    const size_t node = leaves_ - 1 - i;
    tree[node] = std::max(tree[2 * node], tree[2 * node + 1]);
  });
}

uint32_t RangeIndex::next_at_least(uint32_t position, uint32_t end, int64_t floor) const {
  const auto* tree = tree_.as<int64_t>();
  size_t node = leaves_ + position;
  while (tree[node] < floor) {
    ++node;
    node >>= std::countr_zero(node);  // The largest subtree that starts here.
  }
  while (node < leaves_) node = 2 * node + (tree[2 * node] < floor ? 1 : 0);
  return std::min<size_t>(node - leaves_, end);
}

void RangeIndex::narrow(std::span<const Vector> left_values, Candidates& candidates) const {
  const auto* sorted = sorted_.as<int64_t>();
  for (size_t q = 0; q < inequalities_.size(); ++q) {
    const Buffer left_ordinals = ordinals_[is_band_ ? 0 : q].of(left_values[q]);
    const Buffer validity = validity_of(left_values[q]);
    const bool strict = inequalities_[q].is_strict();
    const bool skips = q == 1 && !is_band_;
    if (skips) {
      candidates.skipper = this;
      candidates.floors.resize(candidates.left.size());
    }
    for (size_t i = 0; i < candidates.left.size(); ++i) {
      const int64_t bound = left_ordinals.as<int64_t>()[i];
      uint32_t& begin = candidates.begin[i];
      uint32_t& end = candidates.end[i];
      const bool is_floor = q == 0 || skips;
      if ((validity && validity.as<uint8_t>()[i] == 0) ||
          (strict && bound == (is_floor ? INT64_MAX : INT64_MIN))) {
        begin = end;
      } else if (skips) {
        candidates.floors[i] = bound + (strict ? 1 : 0);
        begin = next_at_least(begin, end, candidates.floors[i]);
      } else if (is_floor) {
        begin = partition_point(sorted, begin, end,
                                [floor = bound + (strict ? 1 : 0)](int64_t v) { return v < floor; });
      } else {
        end = partition_point(sorted, begin, end,
                              [ceiling = bound - (strict ? 1 : 0)](int64_t v) { return v <= ceiling; });
      }
    }
  }
  candidates.restart(Buffer::zeroed(candidates.left[candidates.left.size() - 1] + 1).as<uint8_t>());
}

}  // namespace rabbet
