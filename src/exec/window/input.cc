#include "exec/window/input.h"

#include <algorithm>
#include <numeric>

#include "vector/reshape.h"

namespace rabbet {

void number_runs(const Selection& starts, size_t begin, size_t end, uint32_t* numbers) {
  const uint32_t* next = std::ranges::upper_bound(starts, begin);
  const auto first = static_cast<uint32_t>(next - starts.begin() - 1);
  const uint32_t* last = std::lower_bound(next, static_cast<const uint32_t*>(starts.end()), end);
  if (next == last) {
    std::fill_n(numbers, end - begin, first);
    return;
  }
  std::fill_n(numbers, end - begin, 0);
  for (; next != last; ++next) ++numbers[*next - begin];
  numbers[0] = first;
  std::partial_sum(numbers, numbers + (end - begin), numbers);
}

Phases find_breaks(const OperatorContext& context, const Break* breaks, size_t count, Break least,
                   Selection& starts) {
  co_yield select_in_parallel(
      context, count + 1,
      [=](size_t begin, size_t end, uint8_t* mask) {
        std::transform(breaks + begin, breaks + std::min(end, count), mask,
                       [=](Break at) { return at >= least; });
        if (end > count) mask[count - begin] = 1;
      },
      starts);
}

WindowInput::WindowInput(const OperatorContext& context, RowStore& store, std::optional<Slice> slice)
    : context_(context), store_(store), slice_(std::move(slice)) {
  const auto& window = context.stage.as<Window>();
  for (const ExprPtr& key : window.partition_by) keys_.add(store, key, {});
  for (const SortKey& key : window.order_by) keys_.add(store, key.expr, key.order);
}

Phases WindowInput::sort() {
  SortRequest request{keys_.of(store_), keys_.orders, context_.stage.as<Window>().partition_by.size(), true};
  if (request.keys.empty()) {
    request = {{Vector::nulls(TypeId::kBoolean, store_.rows())}, {SortOrder()}, 0, true};
  }
  co_yield sort_in_parallel(context_, std::move(request), sorted_);
  const Buffer breaks = std::move(sorted_.breaks);
  co_yield find_breaks(context_, breaks.as<Break>(), size(), Break::kLeading, partition_starts_);
  peer_starts_ = partition_starts_;
  if (!context_.stage.as<Window>().order_by.empty()) {
    co_yield find_breaks(context_, breaks.as<Break>(), size(), Break::kKey, peer_starts_);
  }
  for (size_t i = 1; i < partition_starts_.size(); ++i) {
    largest_partition_ =
        std::max<size_t>(largest_partition_, partition_starts_[i] - partition_starts_[i - 1]);
  }
}

Places WindowInput::places(size_t begin, size_t end) const {
  Places places{begin, end - begin, Selection(end - begin)};
  number_runs(partition_starts_, begin, end, places.partitions.data());
  if (peer_starts_.size() == partition_starts_.size()) {
    places.peer_groups = places.partitions;
  } else if (peer_starts_.size() > size()) {
    places.peer_groups = Selection::sequence(places.size, begin);
  } else {
    places.peer_groups = Selection(places.size);
    number_runs(peer_starts_, begin, end, places.peer_groups.data());
  }
  return places;
}

Vector WindowInput::column_at(size_t column, const Places& places) const {
  if (sorted_.was_in_order) return store_.column(column).slice(places.begin, places.size);
  return gather(store_.column(column), rows_at(places.begin, places.begin + places.size));
}

Phases WindowInput::arrange(Vector column, Selection rows, Vector& result) const {
  if (sorted_.was_in_order && rows.size() == size()) {
    result = std::move(column);
  } else {
    co_yield gather_in_parallel(context_, std::move(column), std::move(rows), result);
  }
}

Phases Subset::select(const WindowInput& input, std::optional<Vector> filter, std::vector<Vector> required) {
  rows_ = input.rows();
  if (filter) required.push_back(*filter);
  std::vector<Buffer> masks;
  for (const Vector& column : required) {
    if (Buffer validity = validity_of(column)) masks.push_back(std::move(validity));
  }
  if (filter) masks.push_back(flatten(*filter).data_buffer());
  if (masks.empty()) co_return;
  co_yield keep_positions(input, [&](size_t begin, size_t end, uint8_t* mask) {
    std::fill_n(mask, end - begin, 1);
    const Rows rows = input.rows_at(begin, end);
    for (const Buffer& buffer : masks) {
      const auto* passes = buffer.as<uint8_t>();
      for (size_t i = 0; i < rows.size(); ++i) mask[i] &= passes[rows[i]];
    }
  });
}

Phases Subset::narrow(const WindowInput& input, const uint8_t* mask) {
  co_yield keep_positions(input, [&](size_t begin, size_t end, uint8_t* out) {
    for (size_t position = begin; position < end; ++position) {
      const uint32_t index = before(position);
      *out++ = before(position + 1) > index ? mask[index] : 0;
    }
  });
}

Phases Subset::keep_positions(const WindowInput& input, Marker mark) {
  const OperatorContext& context = input.context();
  Selection positions;
  co_yield select_in_parallel(context, input.size(), std::move(mark), positions);
  rows_ = allocate_rows(context, positions.size());
  before_ = allocate_rows(context, input.size() + 1);
  before_[0] = 0;
  co_yield Morsels::of(input.size(), context.options).each([&](size_t begin, size_t end) {
    // A position has as many before it as lie at or before the one to its left.
    uint32_t* counts = before_.data() + 1;
    std::fill(counts + begin, counts + end, 0);
    const size_t first = std::ranges::lower_bound(positions, begin) - positions.begin();
    for (size_t index = first; index < positions.size() && positions[index] < end; ++index) {
      rows_[index] = input.rows()[positions[index]];
      counts[positions[index]] = 1;
    }
    counts[begin] += first;
    std::partial_sum(counts + begin, counts + end, counts + begin);
  });
}

}  // namespace rabbet
