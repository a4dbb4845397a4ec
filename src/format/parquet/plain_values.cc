#include "format/parquet/plain_values.h"

#include <simdutf.h>

#include <algorithm>
#include <cstring>

#include "format/parquet/conversion.h"
#include "format/parquet/kernels.h"
#include "vector/kernels.h"
#include "vector/reshape.h"

namespace rabbet::parquet {
namespace {

constexpr size_t kLengthBytes = sizeof(uint32_t);

void check_utf8(const char* text, size_t size) {
  if (!simdutf::validate_utf8(text, size)) fail_corrupt("it holds text that is not valid UTF-8");
}

[[noreturn]] void fail_short() { fail_corrupt("a page's values end early"); }

}  // namespace

PlainValues::PlainValues(const Leaf& leaf, Buffer page, size_t count, MemoryPool* pool, Extent extent)
    : leaf_(&leaf), page_(std::move(page)) {
  size_ = std::min(count, page_.size() / (leaf.value_bytes == 0 ? kLengthBytes : leaf.value_bytes));
  if (size_ < count && extent == Extent::kWhole) fail_short();
  if (leaf.value_bytes > 0) {
    for (size_t i = 0; leaf.type.is_text() && i < size_; ++i) {
      check_utf8(page_.as<char>() + i * leaf.value_bytes, leaf.value_bytes);
    }
    return;
  }
  starts_ = Buffer::of<uint32_t>(size_ + 1, pool);
  *starts_.as<uint32_t>() = 0;
  if (extent == Extent::kPrefix && !find_strings(size_)) size_ = found_;
}

// False if the page ends before string `end`.
bool PlainValues::find_strings(size_t end) {
  constexpr size_t kPrefetchBytes = 2048;
  auto* const starts = starts_.as<uint32_t>();
  char* const bytes = page_.as<char>();
  const size_t page_bytes = page_.size();
  size_t found = found_;
  for (size_t offset = starts[found]; found < end;) {
    // Each length is found through the one before, so a cache miss would stall them all.
    __builtin_prefetch(bytes + offset + kPrefetchBytes);
    __builtin_prefetch(bytes + offset + kPrefetchBytes + 64);
    __builtin_prefetch(bytes + offset + kPrefetchBytes + 128);
    const size_t next = offset + kLengthBytes + load<uint32_t>(bytes + offset);
    if (next > page_bytes) [[unlikely]] {
      break;
    }
    store<uint32_t>(bytes + offset, 0);
    starts[++found] = static_cast<uint32_t>(offset = next);
  }
  found_ = found;
  return found >= end;
}

void PlainValues::require_strings(size_t end) {
  if (!find_strings(end)) fail_short();
}

// With the lengths set to zero, the page is valid UTF-8 exactly if each string is, so it is checked in long
// pieces. They are short enough to be still in the cache.
void PlainValues::check_strings(size_t end) {
  constexpr size_t kStringsPerCheck = 256;
  if (!leaf_->type.is_text()) return require_strings(end);
  const auto* starts = starts_.as<uint32_t>();
  while (checked_ < end) {
    const size_t stop = std::min(end, checked_ + kStringsPerCheck);
    require_strings(stop);
    check_utf8(page_.as<char>() + starts[checked_], starts[stop] - starts[checked_]);
    checked_ = stop;
  }
}

template <typename PositionAt>
Vector PlainValues::take_strings(size_t count, MemoryPool* pool, const PositionAt& position_at) const {
  const bool is_string = leaf_->type.physical() == Physical::kString;
  Vector strings = Vector::allocate(is_string ? leaf_->type : TypeId::kBlob, count, pool);
  auto* out = strings.mutable_data<StringView>();
  const char* bytes = page_.as<char>();
  if (const auto* starts = starts_.as<uint32_t>()) {
    for (size_t i = 0; i < count; ++i) {
      const uint32_t* start = starts + position_at(i);
      out[i] = StringView::from_padded(bytes + start[0] + kLengthBytes, start[1] - start[0] - kLengthBytes);
    }
  } else {
    const uint32_t width = leaf_->value_bytes;
    for (size_t i = 0; i < count; ++i) {
      out[i] = StringView::from_padded(bytes + size_t{position_at(i)} * width, width);
    }
  }
  strings.set_heap(page_.keep_alive());
  return is_string ? strings : convert_decimals(*leaf_, strings, pool);
}

Vector PlainValues::take(size_t first, size_t count, MemoryPool* pool) {
  if (starts_) check_strings(first + count);
  if (holds_strings()) return take_strings(count, pool, [first](size_t i) { return first + i; });
  return convert_fixed(*leaf_, page_.as() + first * leaf_->value_bytes, count, pool);
}

Vector PlainValues::take(Rows positions) {
  if (starts_ && !positions.empty() && checked_ < size_) {
    constexpr size_t kSparseRatio = 16;
    const size_t end = size_t{highest_code(positions.data(), positions.size())} + 1;
    if (leaf_->type.is_text() && checked_ + positions.size() * kSparseRatio < end) {
      require_strings(end);
      for (const uint32_t position : positions) {
        const uint32_t* start = starts_.as<uint32_t>() + position;
        check_utf8(page_.as<char>() + start[0], start[1] - start[0]);
      }
    } else {
      check_strings(end);
    }
  }
  if (holds_strings()) {
    // A few strings are copied, so that they do not keep their page from being reused.
    constexpr size_t kMaxCopied = 64;
    Vector strings = take_strings(positions.size(), nullptr, [positions](size_t i) { return positions[i]; });
    return positions.size() <= std::min(kMaxCopied, size_ / kMaxCopied) ? detach(strings) : strings;
  }
  const size_t width = leaf_->value_bytes;
  const Buffer stored = Buffer::allocate(positions.size() * width);
  if (width == 1 || width == 4 || width == 8 || width == 16) {
    gather_values(page_.as(), size_, width, positions, stored.as());
  } else {
    for (size_t i = 0; i < positions.size(); ++i) {
      std::memcpy(stored.as() + i * width, page_.as() + positions[i] * width, width);
    }
  }
  return convert_fixed(*leaf_, stored.as(), positions.size(), nullptr);
}

}  // namespace rabbet::parquet
