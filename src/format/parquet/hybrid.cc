#include "format/parquet/hybrid.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "format/parquet/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "format/parquet/hybrid.cc"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rabbet::parquet::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<uint32_t, 16>;
using Bytes = hn::Repartition<uint8_t, Words>;
constexpr size_t kLanes = hn::MaxLanes(Words());

HWY_INLINE uint32_t extract(const HybridRun& run, uint64_t position) {
  const uint64_t bit = (position - run.begin) * run.width;
  return static_cast<uint32_t>(load<uint64_t>(run.packed + bit / 8) >> (bit % 8)) & run.mask();
}

// Moves the four bytes around each of a vector's worth of packed values into its lane, and shifts them into
// place.
class Unpacker {
 public:
  static constexpr uint32_t kMaxWidth = 25;  // With up to 7 bits before it, a value then lies in four bytes.

  HWY_INLINE Unpacker(uint32_t first_bit, uint32_t width) : first_byte_(first_bit / 8) {
    const Words d;
    const auto bit = hn::MulAdd(hn::Iota(d, 0), hn::Set(d, width), hn::Set(d, first_bit % 8));
    bytes_ = hn::MulAdd(hn::ShiftRight<3>(bit), hn::Set(d, 0x01010101), hn::Set(d, 0x03020100));
    shifts_ = hn::And(bit, hn::Set(d, 7));
  }

  HWY_INLINE hn::Vec<Words> operator()(const uint8_t* packed) const {
    const auto indices = hn::IndicesFromVec(Bytes(), hn::BitCast(Bytes(), bytes_));
    return hn::Shr(
        hn::BitCast(Words(), hn::TableLookupLanes(hn::LoadU(Bytes(), packed + first_byte_), indices)),
        shifts_);
  }

 private:
  hn::Vec<Words> bytes_;
  hn::Vec<Words> shifts_;
  size_t first_byte_;
};

// Two vectors at a time: on every target that is a whole number of bytes, so the pattern repeats.
HWY_INLINE void unpack(const HybridRun& run, uint64_t first, size_t count, uint32_t* out) {
  const Words d;
  if (kLanes < 4 || run.width > Unpacker::kMaxWidth) {
    for (size_t i = 0; i < count; ++i) out[i] = extract(run, first + i);
    return;
  }
  const uint64_t bit = (first - run.begin) * run.width;
  const Unpacker low(bit % 8, run.width);
  const Unpacker high(bit % 8 + kLanes * run.width, run.width);
  const auto mask = hn::Set(d, run.mask());
  const uint8_t* packed = run.packed + bit / 8;
  for (size_t i = 0; i < count; i += 2 * kLanes, packed += 2 * kLanes * run.width / 8) {
    hn::StoreU(hn::And(low(packed), mask), d, out + i);
    hn::StoreU(hn::And(high(packed), mask), d, out + i + kLanes);
  }
}

HWY_INLINE uint32_t rank(const uint64_t* bits, const uint32_t* ranks, uint32_t row) {
  return ranks[row / 64] + std::popcount(bits[row / 64] & ((uint64_t{1} << (row % 64)) - 1));
}

}  // namespace

void read_range(HybridRun& state, uint64_t first, size_t count, uint32_t* HWY_RESTRICT out) {
  const Words d;
  HybridRun run = state;
  for (const uint64_t end = first + count; first < end;) {
    while (run.end <= first) run.advance();
    const size_t taken = std::min(run.end, end) - first;
    if (run.packed != nullptr) {
      unpack(run, first, taken, out);
    } else {
      for (size_t i = 0; i < taken; i += 2 * kLanes) {
        hn::StoreU(hn::Set(d, run.value), d, out + i);
        hn::StoreU(hn::Set(d, run.value), d, out + i + kLanes);
      }
    }
    out += taken;
    first += taken;
  }
  state = run;
}

void read_sparse(HybridRun& state, RowSet positions, uint32_t base, uint32_t* HWY_RESTRICT out) {
  HybridRun run = state;
  for (size_t i = 0; i < positions.size(); ++i) {
    const uint32_t position = positions.data()[i] - base;
    while (run.end <= position) run.advance();
    out[i] = run.packed != nullptr ? extract(run, position) : run.value;
  }
  state = run;
}

void narrow_to_bytes(const uint32_t* words, size_t count, uint8_t* out) {
  const Words d;
  const hn::Rebind<uint8_t, Words> bytes;
  for (size_t i = 0; i < count; i += kLanes)
    hn::StoreU(hn::TruncateTo(bytes, hn::LoadU(d, words + i)), bytes, out + i);
}

// Fills `bits`, which starts as all ones, and `ranks`.
void read_validity(HybridRun run, uint32_t rows, uint64_t* words, uint32_t* ranks) {
  constexpr uint32_t kMaxBits = 56;
  constexpr ptrdiff_t kMaxPairBytes = 4 + kMaxBits / 8;
  auto* bits = reinterpret_cast<uint8_t*>(words);
  const auto write = [bits](uint64_t row, uint64_t word) {
    const uint64_t earlier = bits[row / 8] & ((1U << (row % 8)) - 1);
    store(bits + row / 8, earlier | word << (row % 8));
  };
  while (run.end < rows) {
    // With scattered NULLs, a run of ones and a few packed bytes take turns. Such a pair is one step.
    while (run.limit - run.next >= kMaxPairBytes) {
      const auto head = load<uint32_t>(run.next);
      const uint32_t is_long = head >> 7 & 1;
      const uint32_t ones = ((head & 127) | (head >> 1 & 0x7F80 & -is_long)) >> 1;
      const uint32_t rest = __builtin_unpredictable(is_long) != 0 ? head >> 16 : head >> 8;
      const uint32_t bytes = rest >> 9 & 127;
      const uint64_t row = run.end + ones;
      // In turn: a repeated run, of ones, then a packed one, of at most 7 bytes.
      const bool is_pair = ((head & 1) | ((rest & 0xF1FF) ^ 0x0101)) == 0;
      if (!is_pair || ones - 8 >= (1 << 13) - 8 || row >= rows) break;
      const uint8_t* packed = run.next + 3 + is_long;
      const uint64_t nulls = ~load<uint64_t>(packed) & ((uint64_t{1} << 8 * bytes) - 1);
      store(bits + row / 8, ~(nulls << (row % 8)));
      run.end = row + 8 * bytes;
      run.next = packed + bytes;
    }
    if (run.end >= rows) break;
    run.advance();
    if (run.packed == nullptr && run.value == 1) continue;
    const uint64_t end = std::min<uint64_t>(run.end, rows);
    for (uint64_t row = run.begin; row < end; row += kMaxBits) {
      const uint64_t word = run.packed != nullptr ? load<uint64_t>(run.packed + (row - run.begin) / 8) : 0;
      write(row, word | ~uint64_t{0} << std::min<uint64_t>(end - row, kMaxBits));
    }
  }
  ranks[0] = 0;
  for (size_t i = 0; i < rows / 64; ++i) ranks[i + 1] = ranks[i] + std::popcount(words[i]);
}

void locate_values(const uint64_t* bits, const uint32_t* ranks, uint32_t last_value, RowSet rows,
                   uint32_t base, uint32_t* HWY_RESTRICT positions, uint8_t* HWY_RESTRICT validity) {
#pragma clang loop vectorize(disable)
  for (size_t i = 0; i < rows.size(); ++i) {
    const uint32_t row = rows[i] - base;
    positions[i] = std::min(rank(bits, ranks, row), last_value);
    validity[i] = (bits[row / 64] >> (row % 64)) & 1;
  }
}

void spread_codes(const uint8_t* bits, const uint32_t* codes, uint32_t first, size_t count,
                  uint32_t null_code, uint32_t* out) {
  const Words d;
  for (size_t i = 0; i < count; i += kLanes) {
    const uint64_t word = load<uint64_t>(bits + (first + i) / 8) >> ((first + i) % 8);
    const auto valid = hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&word));
    hn::StoreU(hn::IfThenElse(valid, hn::Expand(hn::LoadU(d, codes), valid), hn::Set(d, null_code)), d,
               out + i);
    codes += hn::CountTrue(d, valid);
  }
}

}  // namespace rabbet::parquet::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rabbet::parquet {
namespace {

HWY_EXPORT(read_range);
HWY_EXPORT(read_sparse);
HWY_EXPORT(narrow_to_bytes);

HWY_EXPORT(read_validity);
HWY_EXPORT(locate_values);
HWY_EXPORT(spread_codes);

// With fewer than one value in this many wanted, picking each beats unpacking all.
constexpr size_t kSparseRatio = 16;

HybridRun before_first_run(const Buffer& runs, uint32_t width) {
  // Values of no bits are all zero, whatever the runs say.
  return {.next = runs.as<uint8_t>(),
          .limit = runs.as<uint8_t>() + runs.size(),
          .width = width,
          .end = width == 0 ? UINT64_MAX : 0};
}

// The levels of a struct's field, as one packed run of those that it would have as a column.
Buffer to_one_bit_levels(const Buffer& runs, uint8_t max_level, uint32_t rows, MemoryPool* pool) {
  constexpr size_t kHeaderBytes = 5;
  const size_t groups = ceil_div(rows, 8);
  const Buffer levels = HybridDecoder(runs, std::bit_width(max_level)).read_bytes(rows, pool);
  auto* is_value = levels.as<uint8_t>();
  std::transform(is_value, is_value + rows, is_value, [=](uint8_t level) { return level == max_level; });
  std::fill(is_value + rows, is_value + 8 * groups, 0);

  Buffer run = Buffer::allocate(kHeaderBytes + groups, pool);
  auto* out = run.as<uint8_t>();
  for (size_t i = 0; i < kHeaderBytes; ++i) {
    out[i] = ((groups << 1 | 1) >> (7 * i) & 127) | (i + 1 < kHeaderBytes ? 128 : 0);
  }
  constexpr uint64_t kGatherLowBits = 0x0102040810204080;
  for (size_t i = 0; i < groups; ++i)
    out[kHeaderBytes + i] = load<uint64_t>(is_value + 8 * i) * kGatherLowBits >> 56;
  return run;
}

}  // namespace

void HybridRun::fail_short() { fail_corrupt("a page's codes or levels end early"); }

HybridDecoder::HybridDecoder(Buffer runs, uint32_t width)
    : runs_(std::move(runs)), run_(before_first_run(runs_, width)) {
  if (width > 32) fail_corrupt("a page's codes are wider than 32 bits");
}

HybridDecoder HybridDecoder::of_codes(const Buffer& page) {
  if (page.size() == 0) HybridRun::fail_short();
  return {page.slice(1, page.size() - 1), *page.as<uint8_t>()};
}

void HybridDecoder::read(RowSet positions, uint32_t base, uint32_t* out) {
  if (positions.empty()) return;
  if (positions.front() - base < run_.begin) run_ = before_first_run(runs_, run_.width);
  if (positions.is_range()) {
    HWY_DYNAMIC_DISPATCH(read_range)(run_, positions.front() - base, positions.size(), out);
  } else if (!positions.is_denser_than(kSparseRatio)) {
    HWY_DYNAMIC_DISPATCH(read_sparse)(run_, positions, base, out);
  } else {
    read_and_compact(positions, out, [&](RowSet range, uint32_t* all) { read(range, base, all); });
  }
}

Buffer HybridDecoder::read_bytes(size_t count, MemoryPool* pool) {
  constexpr size_t kStretch = 4096;
  Buffer bytes = Buffer::allocate(count, pool);
  const Buffer words = Buffer::of<uint32_t>(std::min(count, kStretch));
  for (uint32_t first = 0; first < count; first += kStretch) {
    const RowSet stretch = RowSet::range(first, std::min(count - first, kStretch));
    read(stretch, 0, words.as<uint32_t>());
    HWY_DYNAMIC_DISPATCH(narrow_to_bytes)(words.as<uint32_t>(), stretch.size(), bytes.as<uint8_t>() + first);
  }
  return bytes;
}

PageValidity::PageValidity(const Buffer& stored_levels, uint8_t max_level, uint32_t rows, MemoryPool* pool)
    : value_count_(rows) {
  HybridRun first = before_first_run(stored_levels, std::bit_width(max_level));
  first.advance();
  if (first.packed == nullptr && first.value == max_level && first.end >= rows) return;
  const Buffer levels =
      max_level == 1 ? stored_levels : to_one_bit_levels(stored_levels, max_level, rows, pool);

  const size_t words = rows / 64 + 2;
  bits_ = Buffer::of<uint64_t>(words, pool);
  ranks_ = Buffer::of<uint32_t>(words, pool);
  std::memset(bits_.as(), 0xFF, bits_.size());
  HWY_DYNAMIC_DISPATCH(read_validity)(before_first_run(levels, 1), rows, bits_.as<uint64_t>(),
                                      ranks_.as<uint32_t>());
  value_count_ = values_before(rows);
  if (value_count_ == rows) bits_ = {};
}

uint32_t PageValidity::values_before(uint32_t row) const {
  return HWY_STATIC_DISPATCH(rank)(bits_.as<uint64_t>(), ranks_.as<uint32_t>(), row);
}

void PageValidity::locate(RowSet rows, uint32_t base, uint32_t* positions, uint8_t* validity) const {
  HWY_DYNAMIC_DISPATCH(locate_values)(bits_.as<uint64_t>(), ranks_.as<uint32_t>(), value_count_ - 1, rows,
                                      base, positions, validity);
}

void PageValidity::spread(const uint32_t* codes, uint32_t first, size_t count, uint32_t null_code,
                          uint32_t* out) const {
  HWY_DYNAMIC_DISPATCH(spread_codes)(bits_.as<uint8_t>(), codes, first, count, null_code, out);
}

}  // namespace rabbet::parquet
#endif
