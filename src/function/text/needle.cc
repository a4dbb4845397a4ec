#include "function/text/needle.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/buffer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "function/text/needle.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rabbet::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kPrefetchBytes = 1024;

// Null if `needle`, which is not empty, is nowhere between `begin` and `end`.
HWY_INLINE const char* search(std::string_view needle, const size_t* probes, const char* begin,
                              const char* end) {
  const hn::CappedTag<uint8_t, 64> d;
  const auto matches = [&](const char* at, size_t probe) HWY_ATTR {
    return hn::Eq(hn::LoadU(d, reinterpret_cast<const uint8_t*>(at + probe)),
                  hn::Set(d, static_cast<uint8_t>(needle[probe])));
  };
  const auto size = static_cast<ptrdiff_t>(needle.size());
  const size_t first = probes[0];
  const size_t second = probes[1];
  const size_t third = probes[2];
  for (const char* at = begin; end - at >= size; at += hn::Lanes(d)) {
    // A load across two cache lines is very slow unless both are near.
    __builtin_prefetch(at + kPrefetchBytes);
    const auto candidates = hn::And(hn::And(matches(at, first), matches(at, second)), matches(at, third));
    for (uint64_t bits = hn::BitsFromMask(d, candidates); bits != 0; bits &= bits - 1) {
      const char* candidate = at + std::countr_zero(bits);
      if (end - candidate < size) return nullptr;
      if (size <= 3 || std::memcmp(candidate, needle.data(), size) == 0) return candidate;
    }
  }
  return nullptr;
}

const char* search_once(std::string_view needle, const size_t* probes, const char* begin, const char* end) {
  return search(needle, probes, begin, end);
}

// The padding that follows a string makes a gap of up to that size safe to read.
HWY_INLINE bool follows_closely(const StringView& previous, const StringView& next) {
  return next.tail() - (previous.tail() + previous.size()) <= Buffer::kPadding;
}

// Searches `rows`, which are long strings in ascending order and close together, as one text.
HWY_INLINE void search_stretch(std::string_view needle, const size_t* probes, const StringView* strings,
                               std::span<const uint32_t> rows, uint8_t* mask) {
  const auto begin_of = [&](size_t i) { return reinterpret_cast<const char*>(strings[rows[i]].tail()); };
  const auto end_of = [&](size_t i) { return begin_of(i) + strings[rows[i]].size(); };
  const char* const end = end_of(rows.size() - 1);
  size_t i = 0;
  for (const char* hit = begin_of(0); (hit = search(needle, probes, hit, end)) != nullptr;) {
    while (end_of(i) < hit + needle.size()) ++i;
    const bool is_inside = begin_of(i) <= hit;
    mask[rows[i]] = is_inside ? 1 : 0;
    hit = is_inside ? end_of(i) : begin_of(i);
  }
}

void search_all(std::string_view needle, const size_t* probes, std::span<const StringView> strings,
                uint8_t* mask) {
  const Buffer scratch = Buffer::of<uint32_t>(2 * strings.size() + 1);
  auto* const long_rows = scratch.as<uint32_t>();
  auto* const short_rows = long_rows + strings.size();
  size_t long_count = 0;
  size_t short_count = 0;
  for (uint32_t row = 0; row < strings.size(); ++row) {
    const size_t size = strings[row].size();
    long_rows[long_count] = row;
    short_rows[short_count] = row;
    long_count += size > StringView::kInlineBytes ? 1 : 0;
    short_count += size <= StringView::kInlineBytes && size >= needle.size() ? 1 : 0;
  }

  std::memset(mask, 0, strings.size());
  for (const uint32_t row : std::span(short_rows, short_count)) {
    const std::string_view text = strings[row].view();
    mask[row] = search(needle, probes, text.data(), text.data() + text.size()) != nullptr ? 1 : 0;
  }
  for (size_t first = 0, last = 0; first < long_count; first = ++last) {
    while (last + 1 < long_count && follows_closely(strings[long_rows[last]], strings[long_rows[last + 1]])) {
      ++last;
    }
    search_stretch(needle, probes, strings.data(), {long_rows + first, last + 1 - first}, mask);
  }
}

}  // namespace
}  // namespace rabbet::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rabbet {

HWY_EXPORT(search_once);
HWY_EXPORT(search_all);

namespace {

// Roughly the negated logarithm of a byte's share of prose and identifiers.
int rarity_of(char byte) {
  constexpr std::string_view kByFrequency = " etaoinsr/.lcdhupm0-1,g2f=_&%ywb3456789vk:";
  if (const size_t rank = kByFrequency.find(byte); rank != std::string_view::npos) {
    return 20 + static_cast<int>(rank);
  }
  // The text of one script uses few leading bytes, and many following ones.
  const auto value = static_cast<uint8_t>(byte);
  return value >= 0xC0 ? 10 : value >= 0x80 ? 40 : 70;
}

}  // namespace

Needle::Needle(std::string_view text) : Needle(quick(text)) {
  if (text.size() <= probes_.size()) return;
  for (size_t chosen = 0; chosen < probes_.size(); ++chosen) {
    int best = -1;
    for (size_t position = 0; position < text.size(); ++position) {
      int score = 2 * rarity_of(text[position]);
      // Neighbours tend to occur together, so they say less.
      for (const size_t other : std::span(probes_).first(chosen)) {
        const size_t distance = std::max(other, position) - std::min(other, position);
        score = distance == 0 ? -1 : distance == 1 ? score / 2 : score;
        if (score < 0) break;
      }
      if (score > best) {
        best = score;
        probes_[chosen] = position;
      }
    }
  }
}

int Needle::rarity() const {
  int total = 0;
  for (const char byte : text_.substr(0, 64)) total += rarity_of(byte);
  return total;
}

size_t Needle::find_in(std::string_view haystack, size_t from) const {
  if (from > haystack.size()) return std::string_view::npos;
  if (text_.empty()) return from;
  const char* begin = haystack.data();
  const char* hit =
      HWY_DYNAMIC_DISPATCH(search_once)(text_, probes_.data(), begin + from, begin + haystack.size());
  return hit != nullptr ? hit - begin : std::string_view::npos;
}

void Needle::mark_holders(std::span<const StringView> strings, uint8_t* mask) const {
  if (text_.empty()) {
    std::memset(mask, 1, strings.size());
  } else {
    HWY_DYNAMIC_DISPATCH(search_all)(text_, probes_.data(), strings, mask);
  }
}

}  // namespace rabbet
#endif
