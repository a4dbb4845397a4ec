#include "expr/key_filter.h"

#include <algorithm>
#include <cstring>

#include "base/long_loops.h"
#include "base/memory_pool.h"
#include "vector/hash.h"
#include "vector/kernels.h"
#include "vector/reshape.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "expr/key_filter.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rabbet::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Bit `last + 1` is clear, and stands for every value outside the bitmap.
void test_bitmap32(const uint32_t* values, size_t size, uint32_t first, uint32_t last, const uint32_t* bits,
                   uint8_t* mask) {
  const hn::ScalableTag<uint32_t> d;
  const hn::RebindToSigned<decltype(d)> indices;
  const hn::Rebind<uint8_t, decltype(d)> bytes;
  for (size_t i = 0; i < size; i += hn::Lanes(d)) {
    const auto bit = hn::Min(hn::Sub(hn::LoadU(d, values + i), hn::Set(d, first)), hn::Set(d, last + 1));
    const auto word = hn::GatherIndex(d, bits, hn::BitCast(indices, hn::ShiftRight<5>(bit)));
    const auto found = hn::And(hn::Shr(word, hn::And(bit, hn::Set(d, 31))), hn::Set(d, 1));
    hn::StoreU(hn::TruncateTo(bytes, found), bytes, mask + i);
  }
}

void test_bloom(const uint64_t* HWY_RESTRICT hashes, size_t size, int shift,
                const uint64_t* HWY_RESTRICT blocks, uint8_t* HWY_RESTRICT mask) {
  for (size_t i = 0; i < size; ++i) {
    const uint64_t pattern = KeyFilter::bloom_pattern(hashes[i]);
    mask[i] = (blocks[hashes[i] >> shift] & pattern) == pattern;
  }
}

}  // namespace rabbet::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rabbet {
namespace {

HWY_EXPORT(test_bitmap32);
HWY_EXPORT(test_bloom);

constexpr size_t kChunkRows = 4096;

// A bitmap is used while it fits a cache or is not much larger than the keys.
bool suits_bitmap(const Range& range, size_t keys) {
  constexpr size_t kCachedBits = size_t{1} << 26;
  constexpr size_t kMaxBits = size_t{1} << 31;
  constexpr size_t kBitsPerKey = 256;
  return range.span() < std::clamp(keys * kBitsPerKey, kCachedBits, kMaxBits);
}

}  // namespace

KeyFilter::KeyFilter(const Vector& keys, MemoryPool& pool) {
  const Buffer validity = validity_of(keys);
  Vector values = validity ? gather(keys, Selection::where(validity.as<uint8_t>(), keys.size())) : keys;
  key_count_ = values.size();
  exact_ = key_count_ == 0;
  if (key_count_ == 0) return;
  if (is_integer(values.physical())) {
    values = flatten(values);
    values.measure_range();
    range_ = values.range();
    exact_ = suits_bitmap(*range_, key_count_);
  }
  exact_ ? fill_bitmap(values, pool) : fill_bloom(values, pool);
}

void KeyFilter::fill_bitmap(const Vector& keys, MemoryPool& pool) {
  bits_ = Buffer::zeroed((static_cast<size_t>(range_->span() + 1) / 32 + 1) * sizeof(uint32_t), &pool);
  dispatch_integer(keys.physical(), [&]<typename T>() {
    auto* words = bits_.as<uint32_t>();
    const auto first = static_cast<uint32_t>(range_->min);
    for_each_step(keys.size(), [=, values = keys.data<T>()](size_t i) {
      const uint32_t bit = static_cast<uint32_t>(values[i]) - first;
      words[bit / 32] |= 1U << (bit % 32);
    });
  });
}

void KeyFilter::fill_bloom(const Vector& keys, MemoryPool& pool) {
  constexpr size_t kKeysPerBlock = 6;  // At most: then about 2% of other values pass.
  const size_t blocks = std::bit_ceil(std::max<size_t>(keys.size() / kKeysPerBlock, 64));
  bloom_shift_ = 64 - std::countr_zero(blocks);
  bits_ = Buffer::zeroed(blocks * sizeof(uint64_t), &pool);
  const Buffer hashes = Buffer::of<uint64_t>(kChunkRows);
  for (size_t start = 0; start < keys.size(); start += kChunkRows) {
    check_interrupt();
    const size_t rows = std::min(kChunkRows, keys.size() - start);
    hash_rows(keys.slice(start, rows), hashes.as<uint64_t>());
    for (const uint64_t hash : std::span(hashes.as<uint64_t>(), rows)) {
      bits_.as<uint64_t>()[hash >> bloom_shift_] |= bloom_pattern(hash);
    }
  }
}

bool KeyFilter::may_overlap(const Value& min, const Value& max) const {
  if (is_empty()) return false;
  if (!range_) return true;
  const Int128 low = std::max(min.as_integer(), range_->min);
  const Int128 high = std::min(max.as_integer(), range_->max);
  if (low > high || !exact_) return low <= high;
  const auto first = static_cast<size_t>(low - range_->min);
  const auto last = static_cast<size_t>(high - range_->min);
  for (size_t word = first / 32; word <= last / 32; ++word) {
    uint32_t bits = bits_.as<uint32_t>()[word];
    if (word == first / 32) bits &= ~0U << (first % 32);
    if (word == last / 32) bits &= ~0U >> (31 - last % 32);
    if (bits != 0) return true;
  }
  return false;
}

void KeyFilter::test(const Vector& values, uint8_t* mask) const {
  const size_t rows = values.size();
  if (is_empty()) {
    std::memset(mask, 0, rows);
    return;
  }
  const Vector flat = flatten(values);
  if (!exact_) {
    const Buffer hashes = Buffer::of<uint64_t>(rows);
    hash_rows(flat, hashes.as<uint64_t>());
    HWY_DYNAMIC_DISPATCH(test_bloom)(hashes.as<uint64_t>(), rows, bloom_shift_, bits_.as<uint64_t>(), mask);
  } else if (flat.physical() == Physical::kInt32 && narrowest_width(*range_) == Physical::kInt32) {
    HWY_DYNAMIC_DISPATCH(test_bitmap32)
    (flat.data_buffer().as<uint32_t>(), rows, static_cast<uint32_t>(range_->min),
     static_cast<uint32_t>(range_->span()), bits_.as<uint32_t>(), mask);
  } else {
    dispatch_integer(flat.physical(), [&]<typename T>() {
      const T* keys = flat.data<T>();
      const UInt128 outside = range_->span() + 1;
      for (size_t i = 0; i < rows; ++i) {
        const auto bit = static_cast<size_t>(std::min(Range{range_->min, keys[i]}.span(), outside));
        mask[i] = (bits_.as<uint32_t>()[bit / 32] >> (bit % 32)) & 1;
      }
    });
  }
  if (flat.may_have_nulls()) and_masks(mask, flat.validity(), rows, mask);
}

}  // namespace rabbet
#endif
