#include "function/nested/search.h"

#include <algorithm>
#include <bit>

#include "base/long_loops.h"
#include "vector/hash.h"
#include "vector/sort_key.h"

namespace rabbet {
namespace {

// Scanning beats hashing when either list is this short.
constexpr uint32_t kMaxScanLength = 16;

std::vector<uint64_t> hashes_of(const Vector& values) {
  std::vector<uint64_t> hashes(values.size());
  hash_rows(values, hashes.data());
  return hashes;
}

template <typename T>
class Finder {
 public:
  Finder(const Vector& hay, const Vector& needles)
      : hay_(hay), needles_(needles), hay_values_(hay.data<T>()), needle_values_(needles.data<T>()) {}

  [[nodiscard]] uint32_t scan(ListEntry haystack, uint32_t needle) const {
    if (!has_nulls_) {
      const T wanted = needle_values_[needle];
      for (uint32_t i = haystack.offset; i < haystack.offset + haystack.length; ++i) {
        if (sql_equal(hay_values_[i], wanted)) return i;
      }
      return kNoElement;
    }
    for (uint32_t i = haystack.offset; i < haystack.offset + haystack.length; ++i) {
      if (equal(hay_, hay_values_, i, needles_, needle_values_, needle)) return i;
    }
    return kNoElement;
  }

  // Keeps the table of the latest haystack, which is the same for every row if it is a constant.
  uint32_t look_up(ListEntry haystack, uint32_t needle) {
    if (haystack.offset != hashed_.offset || haystack.length != hashed_.length) build_table(haystack);
    return slot_for(needles_, needle_values_, needle, needle_hashes_[needle]);
  }

 private:
  static bool equal(const Vector& a, const T* a_values, uint32_t i, const Vector& b, const T* b_values,
                    uint32_t j) {
    const bool a_null = a.validity() != nullptr && a.validity()[i] == 0;
    const bool b_null = b.validity() != nullptr && b.validity()[j] == 0;
    return a_null || b_null ? a_null == b_null : sql_equal(a_values[i], b_values[j]);
  }

  uint32_t& slot_for(const Vector& vector, const T* values, uint32_t index, uint64_t hash) {
    for (;; ++hash) {
      uint32_t& slot = table_[hash & (table_.size() - 1)];
      if (slot == kNoElement || equal(hay_, hay_values_, slot, vector, values, index)) return slot;
    }
  }

  void build_table(ListEntry haystack) {
    if (table_.empty()) {
      hay_hashes_ = hashes_of(hay_);
      needle_hashes_ = hashes_of(needles_);
    }
    hashed_ = haystack;
    table_.assign(std::bit_ceil(size_t{2} * haystack.length), kNoElement);
    for_each_step(haystack.length, [&](uint32_t step) {
      const uint32_t i = haystack.offset + step;
      uint32_t& slot = slot_for(hay_, hay_values_, i, hay_hashes_[i]);
      slot = std::min(slot, i);
    });
  }

  const Vector& hay_;
  const Vector& needles_;
  const T* hay_values_;
  const T* needle_values_;
  bool has_nulls_ = hay_.may_have_nulls() || needles_.may_have_nulls();
  std::vector<uint64_t> hay_hashes_;
  std::vector<uint64_t> needle_hashes_;
  std::vector<uint32_t> table_;
  ListEntry hashed_;
};

// 1 or 0.
template <typename T>
uint32_t is_match(const T& value, const T& wanted) {
  if constexpr (std::is_same_v<T, StringView>) {
    if (wanted.is_inline())
      return ((value.head() ^ wanted.head()) | (value.tail() ^ wanted.tail())) == 0 ? 1 : 0;
  }
  return sql_equal(value, wanted) ? 1 : 0;
}

// Where the lengths of lists vary, one pass over all their elements beats a loop for each. `sought` is one
// value that is not NULL.
Vector contains_constant(const Lists& lists, const Vector& sought) {
  const Physical width = std::max(lists.elements().physical(), sought.physical());
  const Vector hay = to_width(lists.elements(), width);
  const Selection matches_before(hay.size() + 1);
  dispatch_type(width, [&]<typename T>() {
    const Vector needle = to_width(sought, width);
    const T wanted = *needle.data<T>();
    const T* values = hay.data<T>();
    const uint8_t* validity = hay.validity();
    uint32_t* out = matches_before.data();
    uint32_t matches = *out++ = 0;
    for (size_t i = 0, size = hay.size(); i < size; ++i) {
      out[i] = matches += is_match(values[i], wanted) & (validity != nullptr ? validity[i] : 1);
    }
  });
  Vector result = Vector::allocate(TypeId::kBoolean, lists.size());
  auto* out = result.mutable_data<uint8_t>();
  for (size_t row = 0; row < lists.size(); ++row) {
    const auto [offset, length] = lists[row];
    out[row] = matches_before[offset + length] != matches_before[offset] ? 1 : 0;
  }
  return with_validity(result, lists.validity());
}

}  // namespace

Vector comparable_form(const Vector& values) {
  if (!values.type().is_nested()) return flatten(values);
  return with_validity(encode_sort_keys(values), validity_of(values));
}

Selection find_elements(const Lists& haystacks, const Lists& needles) {
  Vector hay = comparable_form(haystacks.elements());
  Vector sought = comparable_form(needles.elements());
  const Physical width = std::max(hay.physical(), sought.physical());
  hay = to_width(hay, width);
  sought = to_width(sought, width);

  Selection found(sought.size());
  dispatch_type(width, [&]<typename T>() {
    Finder<T> finder(hay, sought);
    InterruptPacer pacer;
    for (size_t row = 0; row < needles.size(); ++row) {
      const ListEntry haystack = haystacks[row];
      const ListEntry wanted = needles[row];
      const bool repeats = row > 0 && haystacks[row - 1].offset == haystack.offset;
      const bool hash = haystack.length > kMaxScanLength && (wanted.length > kMaxScanLength || repeats);
      for (uint32_t i = wanted.offset; i < wanted.offset + wanted.length; ++i) {
        pacer.add_steps(hash ? 1 : haystack.length);
        found[i] = hash ? finder.look_up(haystack, i) : finder.scan(haystack, i);
      }
    }
  });
  return found;
}

Vector contains_values(const Lists& lists, const Vector& values) {
  if (values.is_constant() && !values.may_have_nulls() && !values.type().is_nested())
    return contains_constant(lists, values.base());
  const Selection found = find_elements(lists, Lists::singletons(values));
  Vector result = Vector::allocate(TypeId::kBoolean, found.size());
  std::ranges::transform(found, result.mutable_data<uint8_t>(),
                         [](uint32_t element) { return element != kNoElement; });
  for (size_t row = 0; values.may_have_nulls() && row < lists.size(); ++row) {
    if (values.is_null(row) && lists[row].length > 0) result.mutable_validity()[row] = 0;
  }
  return with_validity(result, lists.validity());
}

Vector drop_invalid_maps(const Vector& maps) {
  const Lists entries = Lists::packed(maps);
  const Lists keys = entries.with_elements(field_of(entries.elements(), 0));
  const Selection first = find_elements(keys, keys);
  const Buffer validity = Buffer::allocate(keys.size());
  bool all_valid = true;
  for (size_t row = 0; row < keys.size(); ++row) {
    bool valid = true;
    for (uint32_t i = keys[row].offset; i < keys[row].offset + keys[row].length; ++i) {
      valid = valid && first[i] == i && !keys.elements().is_null(i);
    }
    validity.as<uint8_t>()[row] = static_cast<uint8_t>(valid);
    all_valid = all_valid && valid;
  }
  return all_valid ? maps : with_validity(maps, validity);
}

}  // namespace rabbet
