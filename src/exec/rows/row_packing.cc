#include "exec/rows/row_packing.h"

#include <algorithm>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exec/rows/row_packing.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rabbet::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::FixedTag<uint8_t, RowPacking::kBlockBytes> kBlock;

auto load_block(const void* bytes) { return hn::LoadU(kBlock, static_cast<const uint8_t*>(bytes)); }
void store_block(hn::Vec<decltype(kBlock)> block, void* bytes) {
  hn::StoreU(block, kBlock, static_cast<uint8_t*>(bytes));
}

// The bits in which any row's block at `offset` differs from `reference`.
void find_differences(RowSpan rows, size_t offset, const uint8_t* reference, uint8_t* differences) {
  const auto expected = load_block(reference);
  auto seen = hn::Zero(kBlock);
  for (size_t i = 0; i < rows.count; ++i) {
    seen = hn::Or(seen, hn::Xor(load_block(rows.row(i) + offset), expected));
  }
  store_block(seen, differences);
}

// Calls `use` with the blocks; a short row's go by value, so that the loop over them unrolls and they stay in
// registers.
template <typename Use>
void with_blocks(std::span<const RowPacking::Block> blocks, Use use) {
  switch (blocks.size()) {
    case 1: return use(std::array{blocks[0]});
    case 2: return use(std::array{blocks[0], blocks[1]});
    case 3: return use(std::array{blocks[0], blocks[1], blocks[2]});
    case 4: return use(std::array{blocks[0], blocks[1], blocks[2], blocks[3]});
    default: return use(blocks);
  }
}

void pack_rows(std::span<const RowPacking::Block> all_blocks, RowSpan rows, std::byte* const* targets) {
  with_blocks(all_blocks, [=](const auto blocks) {
    for (size_t i = 0; i < rows.count; ++i) {
      const std::byte* row = rows.row(i);
      std::byte* target = targets[i];
      for (const RowPacking::Block& block : blocks) {
        store_block(hn::TableLookupBytes(load_block(row), load_block(block.pack_indices.data())),
                    target + block.packed_offset);
        row += RowPacking::kBlockBytes;
      }
    }
  });
}

void unpack_rows(std::span<const RowPacking::Block> all_blocks, const std::byte* packed, size_t packed_bytes,
                 RowSpan rows) {
  with_blocks(all_blocks, [=](const auto blocks) {
    for (size_t i = 0; i < rows.count; ++i) {
      const std::byte* source = packed + i * packed_bytes;
      std::byte* row = rows.row(i);
      for (const RowPacking::Block& block : blocks) {
        const auto varying = hn::TableLookupBytesOr0(load_block(source + block.packed_offset),
                                                     load_block(block.unpack_indices.data()));
        store_block(hn::Or(varying, load_block(block.common.data())), row);
        row += RowPacking::kBlockBytes;
      }
    }
  });
}

}  // namespace rabbet::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rabbet {
namespace {

HWY_EXPORT(find_differences);
HWY_EXPORT(pack_rows);
HWY_EXPORT(unpack_rows);

// Returns how many bytes of the block are stored.
size_t arrange(RowPacking::Block& block) {
  constexpr uint8_t kGivesZero = 0x80;
  uint8_t stored = 0;
  for (uint8_t i = 0; i < RowPacking::kBlockBytes; ++i) {
    block.unpack_indices[i] = block.varying[i] != 0 ? stored : kGivesZero;
    if (block.varying[i] == 0) continue;
    block.common[i] = 0;
    block.pack_indices[stored++] = i;
  }
  return stored;
}

}  // namespace

std::shared_ptr<const RowPacking> RowPacking::covering(const RowSpan& rows,
                                                       std::shared_ptr<const RowPacking> earlier) {
  RowPacking packing = earlier ? *earlier : RowPacking();
  packing.blocks_.resize(ceil_div(rows.stride, kBlockBytes));
  packing.blocks_[0].varying[0] = 0xFF;  // No row packs into nothing.
  packing.packed_bytes_ = 0;
  for (size_t offset = 0; offset < rows.stride; offset += kBlockBytes) {
    Block& block = packing.blocks_[offset / kBlockBytes];
    const size_t size = std::min(kBlockBytes, rows.stride - offset);
    if (!earlier) std::memcpy(block.common.data(), rows.first + offset, size);
    Bytes differences;
    HWY_DYNAMIC_DISPATCH(find_differences)(rows, offset, block.common.data(), differences.data());
    for (size_t i = 0; i < size; ++i) block.varying[i] |= differences[i] != 0 ? 0xFF : 0;
    block.packed_offset = packing.packed_bytes_;
    packing.packed_bytes_ += arrange(block);
  }
  if (earlier && earlier->packed_bytes_ == packing.packed_bytes_) return earlier;
  return std::make_shared<const RowPacking>(std::move(packing));
}

void RowPacking::pack(const RowSpan& rows, std::byte* const* targets) const {
  HWY_DYNAMIC_DISPATCH(pack_rows)(blocks_, rows, targets);
}

void RowPacking::unpack(const std::byte* packed, const RowSpan& rows) const {
  HWY_DYNAMIC_DISPATCH(unpack_rows)(blocks_, packed, packed_bytes_, rows);
}

void RowPacking::unpack_words(const std::byte* packed, size_t count, size_t offset, uint64_t* words) const {
  Block block = blocks_[offset / kBlockBytes];
  const auto skipped = static_cast<ptrdiff_t>(offset % kBlockBytes);
  std::shift_left(block.unpack_indices.begin(), block.unpack_indices.end(), skipped);
  std::shift_left(block.common.begin(), block.common.end(), skipped);
  const RowSpan rows{reinterpret_cast<std::byte*>(words), sizeof(uint64_t), count};
  HWY_DYNAMIC_DISPATCH(unpack_rows)({&block, 1}, packed, packed_bytes_, rows);
}

}  // namespace rabbet
#endif
