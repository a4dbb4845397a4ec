// Numbers for keys, from zero, on which all tasks agree. A number once given stays.
#pragma once

#include <shared_mutex>
#include <span>
#include <vector>

#include "exec/aggregate/code_map.h"
#include "exec/rows/key_table.h"

namespace rabbet {

// Safe to use from any thread.
class Numbering {
 public:
  // It takes new keys until it has `limit` of them or holds about `max_bytes`. The pool outlives it.
  Numbering(std::vector<Type> types, uint32_t limit, size_t max_bytes, MemoryPool& pool)
      : layout_(std::move(types)),
        limit_(limit),
        max_bytes_(max_bytes),
        table_(layout_, pool),
        strings_(&pool) {}

  [[nodiscard]] const RowLayout& layout() const { return layout_; }

  // Writes the number of each key, or `limit` for one that has none.
  void look_up(const RowSpan& keys, uint32_t* numbers);
  // It takes no more keys.
  void close();

 private:
  void add(const RowSpan& keys, uint32_t* numbers);

  RowLayout layout_;
  uint32_t limit_;
  size_t max_bytes_;
  std::shared_mutex mutex_;
  KeyTable table_;
  Arena strings_;
  bool is_closed_ = false;
};

// One task's way to a numbering, which it asks only once for each combination of dictionary codes.
class Numberer {
 public:
  // The references outlive it. `groupings` is as in CodeMap.
  Numberer(Numbering& numbering, MemoryPool& pool, size_t groupings)
      : numbering_(numbering), encoder_(numbering.layout()), code_map_(pool, groupings) {}

  // Without keys, every row has the number zero.
  Selection number(std::span<const Vector> keys, size_t rows);

 private:
  Numbering& numbering_;
  KeyEncoder encoder_;
  CodeMap code_map_;
};

}  // namespace rabbet
