// The one row format, for hash tables, exchanges and spill files. Rows have a fixed size, a multiple of 8:
//
//   | hash (32 bits), a NULL bit for each key, fixed-width keys | string keys | intervals as given | states |
//   |<------------------ equal when the bits are ------------->|<-- views -->|
//
// Keys are stored at their type's full width and in a canonical form: zero where NULL, one zero and one NaN,
// an interval as its length, a list or struct as the string that is its sort key. Long strings lie outside
// the row.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/bits.h"
#include "function/aggregate_function.h"
#include "vector/hash.h"
#include "vector/vector.h"

namespace rabbet {

// Rows that lie one after another. It owns nothing.
struct RowSpan {
  std::byte* first = nullptr;
  size_t stride = 0;
  size_t count = 0;

  [[nodiscard]] std::byte* row(size_t index) const { return first + index * stride; }
  [[nodiscard]] RowSpan part(size_t offset, size_t size) const { return {row(offset), stride, size}; }
  [[nodiscard]] std::span<std::byte> bytes() const { return {first, stride * count}; }
};

inline uint32_t row_hash(const std::byte* row) { return load<uint32_t>(row); }

// Copies a multiple of 8 bytes from and to padded memory, and may write a little past the end.
inline void copy_row(std::byte* to, const std::byte* from, size_t bytes) {
  constexpr size_t kStep = 32;
  size_t done = 0;
  do {
    std::memcpy(to + done, from + done, kStep);
    done += kStep;
  } while (done < bytes);
}

// Immutable, and shared by threads.
class RowLayout {
 public:
  explicit RowLayout(std::vector<Type> key_types, std::vector<AggregateFunctionPtr> aggregates = {});

  [[nodiscard]] size_t key_count() const { return keys_.size(); }
  [[nodiscard]] size_t row_bytes() const { return row_bytes_; }
  [[nodiscard]] size_t key_bytes() const { return key_bytes_; }  // All before the states.
  [[nodiscard]] size_t fixed_words() const { return fixed_words_; }
  [[nodiscard]] size_t string_count() const { return string_count_; }
  [[nodiscard]] std::span<StringView> strings(std::byte* row) const {
    return {reinterpret_cast<StringView*>(row + fixed_words_ * sizeof(uint64_t)), string_count_};
  }

  [[nodiscard]] std::span<const AggregateFunctionPtr> aggregates() const { return aggregates_; }
  [[nodiscard]] size_t state_offset(size_t aggregate) const { return state_offsets_[aggregate]; }
  [[nodiscard]] States states(const RowSpan& rows, size_t aggregate) const {
    return {rows.first + state_offsets_[aggregate], rows.stride};
  }

  // Writes one key into rows whose key bytes started as zero. The rows may point into the vector that it
  // returns.
  Vector write_key(size_t key, const Vector& values, const RowSpan& rows) const;
  // `heap` keeps the rows' long strings alive.
  [[nodiscard]] Vector read_key(size_t key, const RowSpan& rows, const KeepAlive& heap) const;

  // Copies the rows' long strings into `arena`.
  void move_strings(const RowSpan& rows, Arena& arena) const;

  [[nodiscard]] bool has_growing_states() const;
  [[nodiscard]] bool points_outside() const { return string_count_ > 0 || has_growing_states(); }
  // Appends all that the rows point at. `restore` makes a copy of the rows whole again from that: their
  // strings then point into `saved`, and their states into `arena`.
  void save(const RowSpan& rows, std::string& out) const;
  void restore(const RowSpan& rows, std::string_view saved, Arena& arena) const;

 private:
  struct Key {
    Type type;
    size_t offset = 0;
    size_t original_offset = 0;  // Of an interval as given.
  };

  std::vector<Key> keys_;
  std::vector<AggregateFunctionPtr> aggregates_;
  std::vector<size_t> state_offsets_;
  size_t fixed_words_ = 0;
  size_t string_count_ = 0;
  size_t key_bytes_ = 0;
  size_t row_bytes_ = 0;
};

// Turns key columns into rows, batch after batch. Use from one thread at a time.
class KeyEncoder {
 public:
  explicit KeyEncoder(const RowLayout& layout) : layout_(layout), hashers_(layout.key_count()) {}

  // Rows of `key_bytes()` that are good until the next call.
  RowSpan encode(std::span<const Vector> keys, size_t rows);
  // Into zeroed rows of any stride. They point into `keys`, and into the encoder until its next call.
  void encode_into(std::span<const Vector> keys, const RowSpan& rows);

  // What the latest rows point into.
  [[nodiscard]] const std::vector<Vector>& sources() const { return sources_; }

 private:
  const RowLayout& layout_;
  std::vector<ColumnHasher> hashers_;
  Buffer rows_;
  std::vector<Vector> sources_;
};

}  // namespace rabbet
