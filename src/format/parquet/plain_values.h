#pragma once

#include "format/parquet/schema.h"
#include "vector/selection.h"
#include "vector/vector.h"

namespace rabbet::parquet {

// The values of a plain page or a dictionary, by position. Only those that are taken are converted. Strings
// are found and checked only as far as they are taken too, so that a batch of them is still in the cache when
// it is used.
class PlainValues {
 public:
  enum class Extent : uint8_t { kWhole, kPrefix };

  PlainValues() = default;
  // `page` should hold `count` values; with kPrefix, those that it holds will do. Overwrites the lengths of
  // strings in `page`. The leaf must outlive this.
  PlainValues(const Leaf& leaf, Buffer page, size_t count, MemoryPool* pool, Extent extent = Extent::kWhole);

  [[nodiscard]] size_t size() const { return size_; }

  // Flat vectors without NULLs. Strings point into the page. Positions are below size(), in any order.
  // Throws if the page ends early, or text is not UTF-8.
  [[nodiscard]] Vector take(size_t first, size_t count, MemoryPool* pool = nullptr);
  [[nodiscard]] Vector take(Rows positions);

 private:
  bool find_strings(size_t end);
  void require_strings(size_t end);
  void check_strings(size_t end);
  template <typename PositionAt>
  Vector take_strings(size_t count, MemoryPool* pool, const PositionAt& position_at) const;
  [[nodiscard]] bool holds_strings() const { return starts_ || leaf_->type.physical() == Physical::kString; }

  const Leaf* leaf_ = nullptr;
  Buffer page_;
  size_t size_ = 0;
  Buffer starts_;  // Where values differ in length: the offset of each one's length, and of the end.
  // So many of those have been found, and so many are known to be text.
  size_t found_ = 0;
  size_t checked_ = 0;
};

}  // namespace rabbet::parquet
