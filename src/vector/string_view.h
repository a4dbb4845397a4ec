#pragma once

#include <compare>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/arena.h"
#include "base/bits.h"

namespace rabbet {

// A string in 16 bytes, laid out as [size, first 4 bytes, next 8 bytes or a pointer to all of them].
// Unused bytes are zero, so most comparisons end without following a pointer. A long string's bytes
// belong to someone else, and Buffer::kPadding bytes past them can be read.
//
// A short string's `data()` and `view()` point into this object: they die with it.
class StringView {
 public:
  static constexpr size_t kInlineBytes = 12;
  static constexpr size_t kPrefixBytes = 4;
  static constexpr size_t kMaxBytes = UINT32_MAX;

  StringView() = default;
  StringView(const char* data, size_t size) : size_(static_cast<uint32_t>(size)) {
    if (size > kInlineBytes) {
      std::memcpy(bytes_, data, kPrefixBytes);
      point_at(data);
    } else if (size > 0) {
      std::memcpy(bytes_, data, size);
    }
  }
  explicit StringView(std::string_view text) : StringView(text.data(), text.size()) {}

  // The same without a branch, where kInlineBytes bytes at `data` can be read whatever the size.
  static StringView from_padded(const char* data, uint32_t size) {
    static constexpr uint32_t kOnesThenZeros[] = {~0U, ~0U, ~0U, 0, 0, 0};
    const char* mask = reinterpret_cast<const char*>(kOnesThenZeros) + kInlineBytes -
                       (size < kInlineBytes ? size : kInlineBytes);
    const uint64_t prefix = load<uint32_t>(data) & load<uint32_t>(mask);
    const uint64_t tail = load<uint64_t>(data + kPrefixBytes) & load<uint64_t>(mask + kPrefixBytes);
    const uint64_t words[2] = {size | prefix << 32, __builtin_unpredictable(size > kInlineBytes) != 0
                                                        ? reinterpret_cast<uintptr_t>(data)
                                                        : tail};
    return std::bit_cast<StringView>(words);
  }

  // A view of a copy of `text`, in `arena` if it is long.
  static StringView copy(std::string_view text, Arena& arena) {
    if (text.size() <= kInlineBytes) return StringView(text);
    return {static_cast<char*>(std::memcpy(arena.allocate(text.size()), text.data(), text.size())),
            text.size()};
  }

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool is_inline() const { return size_ <= kInlineBytes; }
  [[nodiscard]] const char* data() const {
    return is_inline() ? bytes_ : load<const char*>(bytes_ + kPrefixBytes);
  }
  [[nodiscard]] std::string_view view() const { return {data(), size_}; }

  // The two halves: size and prefix, then the rest or the pointer.
  [[nodiscard]] uint64_t head() const { return load<uint64_t>(this); }
  [[nodiscard]] uint64_t tail() const { return load<uint64_t>(bytes_ + kPrefixBytes); }

  // Points a long string at another copy of its bytes.
  void point_at(const char* data) {
    store<uint64_t>(bytes_ + kPrefixBytes, reinterpret_cast<uintptr_t>(data));
  }
  // Copies a long string's bytes into `arena`.
  void move_to(Arena& arena) {
    if (!is_inline()) point_at(static_cast<char*>(std::memcpy(arena.allocate(size_), data(), size_)));
  }

  friend bool operator==(const StringView& a, const StringView& b) {
    if (a.head() != b.head()) return false;
    return a.tail() == b.tail() || (!a.is_inline() && std::memcmp(a.data(), b.data(), a.size_) == 0);
  }

  friend std::strong_ordering operator<=>(const StringView& a, const StringView& b) {
    const uint32_t a_prefix = __builtin_bswap32(load<uint32_t>(a.bytes_));
    const uint32_t b_prefix = __builtin_bswap32(load<uint32_t>(b.bytes_));
    return a_prefix != b_prefix ? a_prefix <=> b_prefix : a.view() <=> b.view();
  }

 private:
  alignas(8) uint32_t size_ = 0;
  char bytes_[kInlineBytes] = {};
};

static_assert(sizeof(StringView) == 16);

}  // namespace rabbet
