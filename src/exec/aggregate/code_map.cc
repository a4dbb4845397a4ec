#include "exec/aggregate/code_map.h"

#include <algorithm>
#include <cstring>

#include "base/memory_pool.h"
#include "vector/kernels.h"

namespace rabbet {
namespace {

constexpr size_t kMaxCodes = size_t{1} << 22;
constexpr int kHashedBits = 16;
constexpr size_t kHashedCodes = size_t{1} << kHashedBits;
constexpr size_t kCreditPerRow = 16;  // Clearing this many codes costs less than hashing one row.
constexpr size_t kCheckRows = size_t{1} << 19;

// Ids have their top bit clear, so both of these are negative as signed numbers.
constexpr uint32_t kUnknown = UINT32_MAX;
constexpr uint32_t kPending = uint32_t{1} << 31;

size_t first_with_same_codes(std::span<const Vector> keys, size_t key) {
  size_t twin = 0;
  while (!keys[twin].is_coded() || keys[twin].codes() != keys[key].codes()) ++twin;
  return twin;
}

// A range outlives a dictionary, so it is preferred unless it is much the larger.
bool goes_by_range(const Vector& key) {
  constexpr size_t kSmallRange = 256;
  if (!Digit::suits(key.physical())) return false;
  return !key.is_coded() || Digit::range_of(key).span() < std::max(kSmallRange, 2 * key.dictionary()->size());
}

// Leaves room beyond a range that has had to grow, since it is likely to again.
Range widened(const Range& old_range, const Range& seen) {
  Range range = old_range.united(seen);
  if (range.span() > kMaxCodes || narrowest_width(range) == Physical::kInt128) return seen;
  const auto slack = static_cast<Int128>(range.span() / 16);
  if (seen.min < old_range.min) range.min -= slack;
  if (seen.max > old_range.max) range.max += slack;
  return range;
}

}  // namespace

bool CodeMap::assign(std::span<const Vector> keys, size_t rows, uint32_t* ids, const Lookup& lookup) {
  credit_ = std::min(credit_ + rows * kCreditPerRow, 2 * kMaxCodes);
  resting_rows_ -= std::min(resting_rows_, rows);
  if (resting_rows_ > 0 || (!fits(keys) && !start_afresh(keys))) return false;

  const Selection codes(rows);
  compute_codes(keys, rows, codes.data());
  recent_misses_ += is_hashed_ ? assign_by_hash(codes, ids, lookup) : assign_by_position(codes, ids, lookup);

  recent_rows_ += rows;
  if (recent_rows_ >= (is_hashed_ ? 2 * kHashedCodes : std::max(kCheckRows, code_count_))) {
    if (recent_misses_ > recent_rows_ / 4 * (is_hashed_ ? 2 : 3)) resting_rows_ = 8 * recent_rows_;
    recent_rows_ = recent_misses_ = 0;
  }
  return true;
}

bool CodeMap::fits(std::span<const Vector> keys) const {
  if (parts_.empty()) return false;
  for (size_t k = 0; k < keys.size(); ++k) {
    const Part& part = parts_[k];
    const Vector& key = keys[k];
    if (part.dictionary) {
      if (key.dictionary() != part.dictionary || key.codes() != keys[part.twin].codes()) return false;
    } else if (!part.digit.range.contains(Digit::range_of(key)) ||
               (key.may_have_nulls() && !part.digit.null_is_apart)) {
      return false;
    }
  }
  return true;
}

bool CodeMap::start_afresh(std::span<const Vector> keys) {
  std::vector<Part> parts(keys.size());
  UInt128 code_count = 1;
  for (size_t k = 0; k < keys.size(); ++k) {
    const Vector& key = keys[k];
    Part& part = parts[k];
    const bool shares_codes = key.is_coded() && std::ranges::count_if(keys, [&](const Vector& other) {
                                                  return other.is_coded() && other.codes() == key.codes();
                                                }) > 1;
    if (!shares_codes && goes_by_range(key)) {
      const bool had_range = !parts_.empty() && !parts_[k].dictionary;
      part.digit.range =
          had_range ? widened(parts_[k].digit.range, Digit::range_of(key)) : Digit::range_of(key);
      part.digit.null_is_apart = key.may_have_nulls() || (had_range && parts_[k].digit.null_is_apart);
      if (part.digit.range.span() > kMaxCodes) return false;
      code_count *= part.digit.radix();
    } else if (key.is_coded()) {
      part.dictionary = key.dictionary();
      part.twin = first_with_same_codes(keys, k);
      if (part.twin == k) code_count *= part.dictionary->size();
    } else {
      return false;
    }
    if (code_count >= kUnknown) return false;
  }

  // Hashing the code saves little where the keys are integers.
  const bool is_hashed = code_count > kMaxCodes;
  const auto is_text = [](const Vector& key) { return key.physical() == Physical::kString; };
  const size_t bytes =
      is_hashed ? kHashedCodes * sizeof(HashedCode) : static_cast<size_t>(code_count) * sizeof(uint32_t);
  if (bytes / sizeof(uint32_t) > credit_ || (is_hashed && std::ranges::none_of(keys, is_text))) return false;
  if (groups_.size() < bytes) {
    if (bytes > pool_.free_bytes() / 16 / groupings_) return false;
    groups_ = Buffer::allocate(bytes, &pool_);
  }
  std::memset(groups_.as(), 0xFF, bytes);
  parts_ = std::move(parts);
  code_count_ = static_cast<size_t>(code_count);
  is_hashed_ = is_hashed;
  credit_ -= bytes / sizeof(uint32_t);
  return true;
}

void CodeMap::compute_codes(std::span<const Vector> keys, size_t rows, uint32_t* codes) const {
  for (size_t k = 0; k < keys.size(); ++k) {
    const Part& part = parts_[k];
    if (!part.dictionary) {
      append_digits(keys[k], part.digit, k == 0, codes);
    } else if (part.twin == k) {
      append_digits(keys[k].codes(), rows, part.dictionary->size(), k == 0, codes);
    }
  }
}

size_t CodeMap::assign_by_position(const Selection& codes, uint32_t* ids, const Lookup& lookup) {
  const size_t rows = codes.size();
  auto* groups = groups_.as<uint32_t>();
  gather_values(groups, code_count_, sizeof(uint32_t), codes, ids);
  if (find_range(reinterpret_cast<const int32_t*>(ids), rows).min >= 0) return 0;

  Selection missed(rows);
  size_t missed_count = 0;
  for (size_t row = 0; row < rows; ++row) {
    missed[missed_count] = row;
    missed_count += ids[row] == kUnknown;
  }
  missed.truncate(missed_count);

  Selection firsts(missed_count);
  size_t first_count = 0;
  for (const uint32_t row : missed) {
    uint32_t& group = groups[codes[row]];
    const bool is_first = group == kUnknown;
    firsts[first_count] = row;
    group = is_first ? kPending : group;
    first_count += is_first;
  }
  firsts.truncate(first_count);

  const Selection found(first_count);
  lookup(firsts, found.data());
  for (size_t i = 0; i < first_count; ++i) groups[codes[firsts[i]]] = found[i];
  for (const uint32_t row : missed) ids[row] = groups[codes[row]];
  return first_count;
}

size_t CodeMap::assign_by_hash(const Selection& codes, uint32_t* ids, const Lookup& lookup) {
  const auto entry_of = [entries = groups_.as<HashedCode>()](uint32_t code) -> HashedCode& {
    return entries[code * 0x9E3779B1U >> (32 - kHashedBits)];
  };
  Selection missed(codes.size());
  size_t missed_count = 0;
  for (uint32_t row = 0; const uint32_t code : codes) {
    const HashedCode entry = entry_of(code);
    ids[row] = entry.id;
    missed[missed_count] = row++;
    missed_count += entry.code != code;
  }
  if (missed_count == 0) return 0;
  missed.truncate(missed_count);

  const Selection found(missed_count);
  lookup(missed, found.data());
  for (size_t i = 0; i < missed_count; ++i) {
    const uint32_t code = codes[missed[i]];
    entry_of(code) = {code, ids[missed[i]] = found[i]};
  }
  return missed_count;
}

}  // namespace rabbet
