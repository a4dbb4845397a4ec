#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "exec/rows/radix_code.h"
#include "vector/selection.h"

namespace rabbet {

// Remembers the group of each combination of dictionary codes and small integers, in an array, so that only
// the first row with a combination is hashed. Use from one thread at a time.
//
// The array is a cache. It starts afresh when a dictionary changes or a range widens, but no more often than
// the rows that pass through can pay for, and it rests for a while when most rows miss. Where there are too
// many combinations for an array, they are hashed into a small one, and the latest of those that meet stays.
class CodeMap {
 public:
  // Writes the group ids of some rows of the batch.
  using Lookup = std::function<void(Rows rows, uint32_t* ids)>;

  // Its stage has so many `groupings`, each with maps of its own.
  CodeMap(MemoryPool& pool, size_t groupings) : pool_(pool), groupings_(groupings) {}

  // Writes each row's group id, asking `lookup` for those that it does not know. Returns false, having done
  // nothing, if the keys do not suit it.
  bool assign(std::span<const Vector> keys, size_t rows, uint32_t* ids, const Lookup& lookup);

  // The group ids have changed.
  void forget() { parts_.clear(); }

 private:
  // How one key contributes to the code.
  struct Part {
    DictionaryPtr dictionary;  // If set, the digit is the dictionary code.
    size_t twin = 0;           // The first key with the very same codes. A key other than that adds no digit.
    Digit digit;
  };

  struct HashedCode {
    uint32_t code;
    uint32_t id;
  };

  [[nodiscard]] bool fits(std::span<const Vector> keys) const;
  bool start_afresh(std::span<const Vector> keys);
  void compute_codes(std::span<const Vector> keys, size_t rows, uint32_t* codes) const;
  // Both return how many rows they looked up.
  size_t assign_by_position(const Selection& codes, uint32_t* ids, const Lookup& lookup);
  size_t assign_by_hash(const Selection& codes, uint32_t* ids, const Lookup& lookup);

  MemoryPool& pool_;
  size_t groupings_;
  std::vector<Part> parts_;
  size_t code_count_ = 0;
  bool is_hashed_ = false;
  Buffer groups_;  // A uint32_t for each code, or HashedCodes.

  size_t credit_ = 0;  // The codes that may still be cleared.
  size_t recent_rows_ = 0;
  size_t recent_misses_ = 0;
  size_t resting_rows_ = 0;
};

}  // namespace rabbet
