// Compares the keys of two rows. `same_bits` follows no pointer, so it takes two copies of a long string to
// differ.
#pragma once

#include <algorithm>

#include "exec/rows/row_layout.h"
#include "vector/prefetch.h"

namespace rabbet {

inline bool same_words(const std::byte* a, const std::byte* b, size_t words) {
  uint64_t difference = 0;
#pragma clang loop vectorize(disable)  // There are too few.
  for (size_t w = 0; w < words; ++w) difference |= load<uint64_t>(a + 8 * w) ^ load<uint64_t>(b + 8 * w);
  return difference == 0;
}

template <size_t kWords>
struct EqualWords {
  static constexpr bool kHasStrings = false;

  bool operator()(const std::byte* a, const std::byte* b) const { return same_bits(a, b); }
  static bool same_bits(const std::byte* a, const std::byte* b) { return same_words(a, b, kWords); }
};

struct EqualKeys {
  static constexpr bool kHasStrings = true;

  size_t words;
  size_t strings;

  bool operator()(const std::byte* a, const std::byte* b) const {
    for (size_t w = 0; w < words; ++w, a += 8, b += 8) {
      if (load<uint64_t>(a) != load<uint64_t>(b)) return false;
    }
    const auto* texts = reinterpret_cast<const StringView*>(a);
    return std::equal(texts, texts + strings, reinterpret_cast<const StringView*>(b));
  }

  [[nodiscard]] bool same_bits(const std::byte* a, const std::byte* b) const {
    return same_words(a, b, words + 2 * strings);
  }

  void prefetch_strings(const std::byte* row) const {
    for (const StringView& text : std::span(reinterpret_cast<const StringView*>(row + 8 * words), strings)) {
      prefetch_bytes(text);
    }
  }
};

template <typename Use>
void with_equality(const RowLayout& layout, Use use) {
  const size_t words = layout.fixed_words();
  if (layout.string_count() == 0 && words == 2) return use(EqualWords<2>());
  if (layout.string_count() == 0 && words == 3) return use(EqualWords<3>());
  use(EqualKeys{words, layout.string_count()});
}

}  // namespace rabbet
