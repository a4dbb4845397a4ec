#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "exec/rows/row_layout.h"

namespace rabbet {

// Stores rows without the bytes that they all have in common. Most of a row usually is such bytes: the upper
// ones of keys, counts, sums and pointers. Packing and unpacking take one shuffle for each 16 bytes.
// Immutable, and shared by threads.
class RowPacking {
 public:
  static constexpr size_t kBlockBytes = 16;
  using Bytes = std::array<uint8_t, kBlockBytes>;

  // How one block of a row is stored.
  struct Block {
    Bytes common{};   // Zero where the rows vary.
    Bytes varying{};  // 0xFF there.
    Bytes pack_indices{};
    Bytes unpack_indices{};
    size_t packed_offset = 0;
  };

  // A packing that can store `rows`, of which there is at least one, and all that `earlier` can: `earlier`
  // itself if that will do. It may be null.
  static std::shared_ptr<const RowPacking> covering(const RowSpan& rows,
                                                    std::shared_ptr<const RowPacking> earlier);

  [[nodiscard]] size_t packed_bytes() const { return packed_bytes_; }

  // Both may write up to kBlockBytes past each row, so rows that are neighbours must be packed in ascending
  // order.
  void pack(const RowSpan& rows, std::byte* const* targets) const;
  void unpack(const std::byte* packed, const RowSpan& rows) const;
  // Unpacks only the word at `offset`, a multiple of 8, of each of `count` rows. `words` is padded.
  void unpack_words(const std::byte* packed, size_t count, size_t offset, uint64_t* words) const;

 private:
  std::vector<Block> blocks_;
  size_t packed_bytes_ = 0;
};

}  // namespace rabbet
