#include "vector/hash.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/hash.h"
#include "base/long_loops.h"
#include "vector/kernels.h"
#include "vector/prefetch.h"
#include "vector/reshape.h"
#include "vector/sort_key.h"

namespace rabbet {
namespace {

constexpr uint64_t kNullHash = 0x6A09E667F3BCC908ULL;

uint64_t hash_value(uint8_t value) { return hash_word(value); }

// A value that also fits 64 bits hashes as it would there.
uint64_t hash_value(Int128 value) {
  const auto low = static_cast<int64_t>(value);
  const uint64_t excess = static_cast<uint64_t>(value >> 64) - static_cast<uint64_t>(low >> 63);
  return hash_word(static_cast<uint64_t>(low) + hash_word(excess));
}

uint64_t hash_value(double value) {
  return hash_word(
      std::bit_cast<uint64_t>(std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value + 0.0));
}

uint64_t hash_value(const Interval& value) { return hash_value(value.length_micros()); }

// hashes[i] takes `hash_of(i)`.
template <typename HashOf>
void put_hashes(size_t rows, uint64_t* hashes, bool combine, HashOf hash_of) {
  if (combine) {
    for (size_t i = 0; i < rows; ++i) hashes[i] = combine_hashes(hashes[i], hash_of(i));
  } else {
    for (size_t i = 0; i < rows; ++i) hashes[i] = hash_of(i);
  }
}

// Whether a string is long is a coin toss, so all are hashed as short ones first.
void hash_strings(std::span<const StringView> texts, uint64_t* hashes, bool combine) {
  constexpr size_t kStretchRows = 128;
  std::array<uint64_t, kStretchRows> own;
  std::array<uint8_t, kStretchRows> long_rows;
  InterruptPacer pacer;
  for (size_t begin = 0; begin < texts.size(); begin += kStretchRows) {
    const auto stretch = texts.subspan(begin, std::min(kStretchRows, texts.size() - begin));
    size_t long_count = 0;
    for (size_t i = 0; i < stretch.size(); ++i) {
      own[i] = hash_word(stretch[i].head() + hash_word(stretch[i].tail()));
      long_rows[long_count] = i;
      long_count += stretch[i].is_inline() ? 0 : 1;
    }
    for (const size_t i : std::span(long_rows).first(long_count)) prefetch_bytes(stretch[i]);
    for (const size_t i : std::span(long_rows).first(long_count)) {
      own[i] = hash_bytes(stretch[i].data(), stretch[i].size());
    }
    put_hashes(stretch.size(), hashes + begin, combine, [&](size_t i) { return own[i]; });
    pacer.add_steps(kStretchRows);
  }
}

// Takes no notice of NULLs.
void hash_slots(const Vector& flat, uint64_t* hashes, bool combine) {
  dispatch_type(flat.physical(), [&]<typename T>() {
    const T* values = flat.data<T>();
    if constexpr (std::is_same_v<T, int32_t> || std::is_same_v<T, int64_t>) {
      hash_integers(values, flat.size(), hashes, combine);
    } else if constexpr (std::is_same_v<T, StringView>) {
      hash_strings({values, flat.size()}, hashes, combine);
    } else {
      for_each_step(flat.size(), [&](size_t i) {
        const uint64_t hash = hash_value(values[i]);
        hashes[i] = combine ? combine_hashes(hashes[i], hash) : hash;
      });
    }
  });
}

// It branches only for strings that are alike in size and prefix, in rows that are still equal.
void keep_equal_strings(const StringView* a, const StringView* b, size_t rows, uint8_t* equal) {
  for (size_t i = 0; i < rows; ++i) {
    const int same_head = equal[i] & int{a[i].head() == b[i].head()};
    const int same_tail = int{a[i].tail() == b[i].tail()};
    equal[i] = same_head & same_tail;
    if ((same_head & ~same_tail) != 0) equal[i] = a[i] == b[i];
  }
}

// A flat vector that is not nested, and whose rows are equal where those of `vector` are.
Vector comparable(const Vector& vector) {
  return vector.type().is_nested() ? with_validity(encode_sort_keys(vector), validity_of(vector))
                                   : flatten(vector);
}

}  // namespace

void hash_rows(const Vector& vector, uint64_t* hashes, bool combine) {
  const size_t rows = vector.size();
  if (vector.is_constant()) {
    uint64_t hash = 0;
    hash_rows(vector.base(), &hash);
    return put_hashes(rows, hashes, combine, [=](size_t) { return hash; });
  }
  const Vector flat = comparable(vector);
  if (!flat.may_have_nulls()) return hash_slots(flat, hashes, combine);
  const Buffer slots = Buffer::of<uint64_t>(rows);
  hash_slots(flat, slots.as<uint64_t>(), false);
  put_hashes(rows, hashes, combine, [slot = slots.as<uint64_t>(), valid = flat.validity()](size_t i) {
    const uint64_t keep = -static_cast<uint64_t>(valid[i]);
    return (slot[i] & keep) | (kNullHash & ~keep);
  });
}

void ColumnHasher::hash(const Vector& vector, uint64_t* hashes, bool combine) {
  // An integer is hashed faster than its hash is looked up.
  if (!vector.is_coded() || is_integer(vector.physical())) return hash_rows(vector, hashes, combine);
  if (vector.dictionary() != dictionary_) {
    dictionary_ = vector.dictionary();
    rows_seen_ = 0;
    entry_hashes_ = {};
  }
  rows_seen_ += vector.size();
  if (!entry_hashes_) {
    // By now the rows have cost a good part of what all the entries will.
    if (rows_seen_ * 2 < dictionary_->size()) return hash_rows(vector, hashes, combine);
    entry_hashes_ = Buffer::of<uint64_t>(dictionary_->size());
    hash_rows(*dictionary_, entry_hashes_.as<uint64_t>());
  }
  put_hashes(vector.size(), hashes, combine,
             [entries = entry_hashes_.as<uint64_t>(), codes = vector.codes()](size_t i) {
               return entries[codes[i]];
             });
}

void keep_equal_rows(const Vector& a, const Vector& b, uint8_t* equal) {
  Vector left = comparable(a);
  Vector right = comparable(b);
  const Physical width = std::max(left.physical(), right.physical());
  left = to_width(left, width);
  right = to_width(right, width);
  const size_t rows = left.size();
  dispatch_type(width, [&]<typename T>() {
    const T* x = left.data<T>();
    const T* y = right.data<T>();
    if (!left.may_have_nulls() && !right.may_have_nulls()) {
      if constexpr (std::is_same_v<T, StringView>) {
        keep_equal_strings(x, y, rows, equal);
      } else {
        for (size_t i = 0; i < rows; ++i) equal[i] &= sql_equal(x[i], y[i]);
      }
      return;
    }
    const uint8_t* x_valid = left.mutable_validity();
    const uint8_t* y_valid = right.mutable_validity();
    for (size_t i = 0; i < rows; ++i) {
      equal[i] &= x_valid[i] == y_valid[i] && (x_valid[i] == 0 || sql_equal(x[i], y[i]));
    }
  });
}

}  // namespace rabbet
