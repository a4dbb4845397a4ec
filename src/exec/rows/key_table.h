// A hash table that grows as keys come, over rows in the format of row_layout.h.
//
// A bucket is one cache line: a byte of the hash and the id of up to twelve rows, of which eight are taken on
// average at most. Whether a key is there, and where, is a coin toss. So a search takes many keys through one
// step at a time, in loops without branches, whose cache misses overlap.
#pragma once

#include <cstdint>

#include "exec/rows/row_id.h"
#include "exec/rows/row_layout.h"

namespace rabbet {

class HashMeter;
struct StepMeter;

// Use from one thread at a time, or from many that only `find`.
class KeyTable {
 public:
  // Both outlive the table.
  KeyTable(const RowLayout& layout, MemoryPool& pool) : layout_(layout), pool_(pool) {}

  // Writes the id of each of `rows`. A new key gets the next id and a copy of its row: the states too if
  // `rows` has them, and zeroed ones if not. Its strings still point where they did.
  void find_or_add(const RowSpan& rows, uint32_t* ids);
  // Writes the id of each of `keys`, or kNoRow.
  void find(const RowSpan& keys, uint32_t* ids) const;
  // Adds `count` zeroed rows. No search may follow until the table is cleared.
  RowSpan append(size_t count);

  // From now on it reports its size and growth to `meter`.
  void measure(StepMeter& meter);

  // Keeps the memory.
  void clear();
  // Frees the memory of the buckets. No search may follow until the table is cleared.
  void drop_buckets();

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] RowSpan rows() const { return {rows_.as(), layout_.row_bytes(), size_}; }
  [[nodiscard]] const Buffer& row_buffer() const { return rows_; }

 private:
  void reserve_rows(size_t rows);
  void reserve_buckets(size_t rows);
  void report() const;

  const RowLayout& layout_;
  MemoryPool& pool_;
  Buffer rows_;
  Buffer buckets_;
  size_t size_ = 0;
  size_t bucket_count_ = 0;  // Those in use: a power of two, or none before the first search.
  size_t former_size_ = 0;   // When it was last cleared.
  HashMeter* meter_ = nullptr;
};

}  // namespace rabbet
