// A hash table over a number of rows that is known from the start, in the format of row_layout.h.
//
// A slot is 64 bits: the row's hash, then its id plus one. So a probe touches a row only when the whole hash
// agrees, and one atomic operation links a row. Probing is linear, at most half the slots are taken, and both
// the slot and the row are prefetched some keys ahead once the table outgrows the cache.
#pragma once

#include <cstdint>

#include "exec/rows/row_id.h"
#include "exec/rows/row_layout.h"

namespace rabbet {

// Threads fill it side by side, and then search it side by side.
class FixedKeyTable {
 public:
  FixedKeyTable(const RowLayout& layout, size_t rows, MemoryPool& pool);

  // Zeroed. A thread writes its rows, and then links them.
  [[nodiscard]] RowSpan rows() const { return rows_span_; }
  // Makes `count` rows from `first` searchable, and writes for each the id of the first row linked with its
  // key.
  void link(size_t first, size_t count, uint32_t* ids);
  // Writes the same for each of `keys`, or kNoRow.
  void find(const RowSpan& keys, uint32_t* ids) const;

  [[nodiscard]] size_t slot_count() const { return slots_.size() / sizeof(uint64_t); }
  [[nodiscard]] size_t bytes() const { return slots_.size() + rows_.size(); }

 private:
  const RowLayout& layout_;
  Buffer rows_;
  RowSpan rows_span_;
  Buffer slots_;
};

}  // namespace rabbet
