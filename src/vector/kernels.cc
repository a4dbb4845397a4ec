#include "vector/kernels.h"

#include <algorithm>
#include <cstring>

#include "base/bits.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "vector/physical.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vector/kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rabbet::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

size_t find_positions(const uint8_t* mask, size_t size, bool wanted, uint32_t* positions) {
  const hn::ScalableTag<uint32_t> d;
  const hn::Rebind<uint8_t, decltype(d)> bytes;
  const size_t lanes = hn::Lanes(d);
  const auto sought = hn::Set(d, wanted ? 1 : 0);
  auto rows = hn::Iota(d, 0);
  size_t count = 0;
  size_t i = 0;
  for (; i + lanes <= size; i += lanes) {
    const auto found = hn::Eq(hn::PromoteTo(d, hn::LoadU(bytes, mask + i)), sought);
    hn::StoreU(hn::Compress(rows, found), d, positions + count);
    count += hn::CountTrue(d, found);
    rows = hn::Add(rows, hn::Set(d, lanes));
  }
  for (; i < size; ++i) {
    positions[count] = i;
    count += mask[i] == static_cast<uint8_t>(wanted);
  }
  return count;
}

void fill_sequence(uint32_t* out, size_t size, uint32_t first) {
  for (size_t i = 0; i < size; ++i) out[i] = first + static_cast<uint32_t>(i);
}

// Scalar loads: hardware gathers are no faster on most processors, and much slower on some.
template <typename T>
void gather_from_memory(const T* HWY_RESTRICT table, Rows rows, T* HWY_RESTRICT out) {
#pragma clang loop vectorize(disable) unroll_count(8)
  for (size_t i = 0; i < rows.size(); ++i) {
    out[i] = load<T>(reinterpret_cast<const std::byte*>(table) + sizeof(T) * rows[i]);
  }
}

// For a table of at most two vectors.
template <typename T>
void gather_from_registers(const T* table, Rows rows, T* out) {
  const hn::ScalableTag<T> d;
  const hn::Rebind<uint32_t, decltype(d)> codes;
  const size_t lanes = hn::Lanes(d);
  const auto low = hn::LoadU(d, table);
  const auto high = hn::LoadU(d, table + lanes);
  size_t i = 0;
  for (; i + lanes <= rows.size(); i += lanes) {
    const auto loaded = hn::LoadU(codes, rows.data() + i);
    hn::Vec<decltype(d)> indices;
    if constexpr (sizeof(T) == sizeof(uint32_t)) {
      indices = loaded;
    } else {
      indices = hn::PromoteTo(d, loaded);
    }
    hn::StoreU(hn::TwoTablesLookupLanes(d, low, high, hn::IndicesFromVec(d, indices)), d, out + i);
  }
  gather_from_memory(table, rows.subspan(i), out + i);
}

template <typename T>
void gather_as(const void* table, size_t table_size, Rows rows, void* out) {
  if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
    if (table_size <= 2 * hn::Lanes(hn::ScalableTag<T>())) {
      return gather_from_registers(static_cast<const T*>(table), rows, static_cast<T*>(out));
    }
  }
  gather_from_memory(static_cast<const T*>(table), rows, static_cast<T*>(out));
}

void gather_values(const void* table, size_t table_size, size_t value_bytes, Rows rows, void* out) {
  struct Pair {
    uint64_t words[2];
  };
  switch (value_bytes) {
    case 1: return gather_as<uint8_t>(table, table_size, rows, out);
    case 4: return gather_as<uint32_t>(table, table_size, rows, out);
    case 8: return gather_as<uint64_t>(table, table_size, rows, out);
    default: return gather_as<Pair>(table, table_size, rows, out);
  }
}

template <typename T>
Range find_range(const T* values, size_t size) {
  T low = values[0];
  T high = values[0];
  for (size_t i = 0; i < size; ++i) {
    low = values[i] < low ? values[i] : low;
    high = values[i] > high ? values[i] : high;
  }
  return {low, high};
}

template <typename From, typename To>
void convert(const From* HWY_RESTRICT in, size_t size, To* HWY_RESTRICT out) {
  for (size_t i = 0; i < size; ++i) out[i] = static_cast<To>(in[i]);
}

void convert_width(const void* in, Physical from, size_t size, void* out, Physical to) {
  dispatch_integer(from, [&]<typename From>() {
    dispatch_integer(
        to, [&]<typename To>() { convert(static_cast<const From*>(in), size, static_cast<To*>(out)); });
  });
}

template <typename T>
void hash_integers(const T* HWY_RESTRICT values, size_t size, uint64_t* HWY_RESTRICT hashes, bool combine) {
  if (combine) {
    for (size_t i = 0; i < size; ++i) hashes[i] = combine_hashes(hashes[i], hash_word(values[i]));
  } else {
    for (size_t i = 0; i < size; ++i) hashes[i] = hash_word(values[i]);
  }
}

void and_masks(const uint8_t* a, const uint8_t* b, size_t size, uint8_t* out) {
  const hn::ScalableTag<uint8_t> d;
  const size_t lanes = hn::Lanes(d);
  size_t i = 0;
  for (; i + lanes <= size; i += lanes) {
    hn::StoreU(hn::And(hn::LoadU(d, a + i), hn::LoadU(d, b + i)), d, out + i);
  }
  for (; i < size; ++i) out[i] = a[i] & b[i];
}

}  // namespace rabbet::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rabbet {

size_t find_positions(const uint8_t* mask, size_t size, bool wanted, uint32_t* positions) {
  HWY_EXPORT_T(Table, find_positions);
  return HWY_DYNAMIC_DISPATCH_T(Table)(mask, size, wanted, positions);
}

void fill_sequence(uint32_t* out, size_t size, uint32_t first) {
  in_stretches(size, [&](size_t begin, size_t end) {
    HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(fill_sequence)(out + begin, end - begin, first + begin);
  });
}

void gather_values(const void* table, size_t table_size, size_t value_bytes, Rows rows, void* out) {
  in_stretches(rows.size(), [&](size_t begin, size_t end) {
    HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(gather_values)
    (table, table_size, value_bytes, rows.subspan(begin, end - begin),
     static_cast<std::byte*>(out) + begin * value_bytes);
  });
}

Range find_range(const int32_t* values, size_t size) {
  HWY_EXPORT_T(Table, find_range<int32_t>);
  return HWY_DYNAMIC_DISPATCH_T(Table)(values, size);
}

Range find_range(const int64_t* values, size_t size) {
  HWY_EXPORT_T(Table, find_range<int64_t>);
  return HWY_DYNAMIC_DISPATCH_T(Table)(values, size);
}

Range find_range(const Int128* values, size_t size) { return HWY_STATIC_DISPATCH(find_range)(values, size); }

void convert_width(const void* in, Physical from, size_t size, void* out, Physical to) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(convert_width)(in, from, size, out, to);
}

void hash_integers(const int32_t* values, size_t size, uint64_t* hashes, bool combine) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(hash_integers<int32_t>)(values, size, hashes, combine);
}

void hash_integers(const int64_t* values, size_t size, uint64_t* hashes, bool combine) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(hash_integers<int64_t>)(values, size, hashes, combine);
}

void and_masks(const uint8_t* a, const uint8_t* b, size_t size, uint8_t* out) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(and_masks)(a, b, size, out);
}

}  // namespace rabbet
#endif
