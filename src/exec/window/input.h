// A window's rows once they are sorted. A position counts in sorted order, across all partitions; a row is
// one of the store's.
#pragma once

#include <functional>
#include <optional>

#include "exec/sort/row_store.h"
#include "exec/window/slice.h"

namespace rabbet {

// The positions of one batch of output.
struct Places {
  size_t begin = 0;
  size_t size = 0;
  Selection partitions;   // The number of each position's partition,
  Selection peer_groups;  // and of its group of rows that tie.
};

class WindowInput {
 public:
  // The references must outlive the input. Asks `store` for the keys.
  WindowInput(const OperatorContext& context, RowStore& store, std::optional<Slice> slice);

  // Once the store is assembled.
  Phases sort();

  [[nodiscard]] const OperatorContext& context() const { return context_; }
  [[nodiscard]] RowStore& store() const { return store_; }
  // Null unless the rows are some of one partition.
  [[nodiscard]] const Slice* slice() const { return slice_ ? &*slice_ : nullptr; }
  // The partitioning keys, then the ordering ones.
  [[nodiscard]] const StoredKeys& keys() const { return keys_; }

  [[nodiscard]] size_t size() const { return sorted_.rows.size(); }
  [[nodiscard]] const Selection& rows() const { return sorted_.rows; }
  [[nodiscard]] Rows rows_at(size_t begin, size_t end) const {
    return Rows(sorted_.rows).subspan(begin, end - begin);
  }
  // The first position of each, and then `size()`.
  [[nodiscard]] const Selection& partition_starts() const { return partition_starts_; }
  [[nodiscard]] const Selection& peer_starts() const { return peer_starts_; }
  [[nodiscard]] size_t largest_partition() const { return largest_partition_; }

  [[nodiscard]] Places places(size_t begin, size_t end) const;
  // A stored column at the places.
  [[nodiscard]] Vector column_at(size_t column, const Places& places) const;
  // A column's values at `rows`, which are those of some ascending positions.
  Phases arrange(Vector column, Selection rows, Vector& result) const;

 private:
  const OperatorContext& context_;
  RowStore& store_;
  std::optional<Slice> slice_;
  StoredKeys keys_;
  SortResult sorted_;
  Selection partition_starts_;
  Selection peer_starts_;
  size_t largest_partition_ = 0;
};

// The positions that a function sees, such as those that pass its FILTER, numbered anew as indexes.
class Subset {
 public:
  // Those whose row is true in `filter` and has a value in each of `required`.
  Phases select(const WindowInput& input, std::optional<Vector> filter, std::vector<Vector> required);
  // Keeps the indexes at which `mask` holds 1.
  Phases narrow(const WindowInput& input, const uint8_t* mask);

  [[nodiscard]] size_t size() const { return rows_.size(); }
  [[nodiscard]] const Selection& rows() const { return rows_; }
  // How many indexes lie before a position, which may be the end.
  [[nodiscard]] uint32_t before(size_t position) const {
    return before_.empty() ? position : before_[position];
  }

 private:
  Phases keep_positions(const WindowInput& input, Marker mark);

  Selection rows_;
  Selection before_;  // Empty if all are seen.
};

// The number of the run that each position from `begin` to `end` lies in, where runs start at `starts`.
void number_runs(const Selection& starts, size_t begin, size_t end, uint32_t* numbers);

// The positions whose break is at least `least`, and then `count`.
Phases find_breaks(const OperatorContext& context, const Break* breaks, size_t count, Break least,
                   Selection& starts);

// Uninitialised, and charged to the operator.
inline Selection allocate_rows(const OperatorContext& context, size_t count) {
  return {Buffer::of<uint32_t>(count, context.pool.get()), count};
}

}  // namespace rabbet
