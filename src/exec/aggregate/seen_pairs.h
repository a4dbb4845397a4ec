// Remembers which values each group has had, with a bit for each pair, while groups and values are few.
//
// Both are numbered, and the numbers are a row and a column of a matrix. Its tiles are made as they are
// needed, but no faster than the rows that pass can pay for. Where a number or a tile is lacking, it cannot
// tell.
#pragma once

#include <atomic>
#include <mutex>

#include "exec/aggregate/numbering.h"

namespace rabbet {

// Safe to use from any thread.
class SeenPairs {
 public:
  // Ascending rows. The others had been seen.
  struct Verdict {
    Selection first;  // No row before, of any task, was told so of the same pair.
    Selection unknown;
  };

  // It numbers up to `limit` groups and as many values, and holds about `max_bytes` at most. The pool
  // outlives it.
  SeenPairs(std::vector<Type> key_types, std::vector<Type> value_types, size_t limit, size_t max_bytes,
            MemoryPool& pool);

  [[nodiscard]] Numbering& groups() { return groups_; }
  [[nodiscard]] Numbering& values() { return values_; }

  // Takes each row's two numbers.
  Verdict mark(Rows groups, Rows values);
  // It takes no more memory.
  void close();

 private:
  uint64_t* make_tile(size_t index);

  uint32_t limit_;
  size_t tiles_across_;
  Numbering groups_;
  Numbering values_;
  Buffer tiles_;  // A pointer to each, or null.

  std::atomic<size_t> rows_ = 0;
  std::atomic<size_t> tile_count_ = 0;
  size_t max_tiles_;
  std::mutex mutex_;
  Arena arena_;
};

}  // namespace rabbet
