// Arrow's strings as views of the producer's own bytes.
#include <simdutf.h>

#include "vector/arrow/slice.h"

namespace rabbet {
namespace {

void check_text(const ArrowSlice& slice, std::string_view text) {
  if (!simdutf::validate_utf8(text.data(), text.size())) slice.refuse("text that is not UTF-8");
}

// Text is checked whole. Its strings are then UTF-8 too, unless one starts or ends within a character.
bool is_all_text(std::string_view bytes, std::span<const StringView> strings) {
  if (simdutf::validate_ascii(bytes.data(), bytes.size())) return true;
  size_t covered = 0;
  bool starts_within = false;
  for (const StringView& text : strings) {
    covered += text.size();
    starts_within |= ((text.head() >> 32) & 0xC0) == 0x80;
  }
  return covered == bytes.size() && !starts_within && simdutf::validate_utf8(bytes.data(), bytes.size());
}

// `offset` gives where a row starts in buffer `index`.
template <typename Offset>
Vector end_to_end(const ArrowSlice& slice, size_t index, Offset offset) {
  const size_t rows = slice.rows;
  const uint64_t begin = offset(0);
  const uint64_t end = offset(rows);
  const uint64_t array_end = offset(rows + slice.rows_after());
  if (begin > end || end > array_end) slice.refuse("offsets that do not ascend");
  const Buffer bytes = slice.share(slice.buffer(index) + begin, end - begin, array_end - end, 1);

  Vector result = Vector::allocate(slice.format.type, rows);
  const std::span strings(result.mutable_data<StringView>(), rows);
  const char* base = bytes.as<char>();
  const uint8_t* valid = slice.validity.as<uint8_t>();
  uint64_t start = begin;
  for (size_t row = 0; row < rows; ++row) {
    const uint64_t next = offset(row + 1);
    if (next - start > StringView::kMaxBytes || next > end) [[unlikely]] {
      slice.refuse("offsets that do not ascend, or a value of more than 4 GiB");
    }
    strings[row] = StringView::from_padded(base + (start - begin),
                                           valid == nullptr || valid[row] != 0 ? next - start : 0);
    start = next;
  }
  if (slice.format.type.is_text() && !is_all_text({base, bytes.size()}, strings)) {
    for (const StringView& text : strings) check_text(slice, text.view());
  }
  result.set_heap(bytes.keep_alive());
  return result;
}

template <typename Offset>
Vector between_offsets(const ArrowSlice& slice) {
  return end_to_end(slice, 2, [offsets = slice.slot(0)](size_t row) -> uint64_t {
    return load<Offset>(offsets + row * sizeof(Offset));
  });
}

// A view has a size, and then the bytes if they are few, or else a prefix, the number of a buffer and an
// offset. The array's last buffer has the sizes of those that hold bytes.
Vector views(const ArrowSlice& slice) {
  constexpr uint64_t kHighBits = 0x8080808080808080;
  const auto buffers = static_cast<size_t>(slice.array.n_buffers - 3);
  const char* sizes = slice.buffer(slice.array.n_buffers - 1);
  const bool is_text = slice.format.type.is_text();
  Vector result = Vector::allocate(slice.format.type, slice.rows);
  auto* strings = result.mutable_data<StringView>();
  Arena copies;
  const char* view = slice.slot(0);
  for (size_t row = 0; row < slice.rows; ++row, view += sizeof(StringView)) {
    const uint32_t size = slice.is_valid(row) ? load<uint32_t>(view) : 0;
    StringView& text = strings[row];
    if (size <= StringView::kInlineBytes) {
      text = StringView::from_padded(view + sizeof(size), size);
      if (((text.head() | text.tail()) & kHighBits) == 0) continue;
    } else {
      const size_t buffer = load<uint32_t>(view + 8);
      const size_t offset = load<uint32_t>(view + 12);
      const size_t room = buffer < buffers ? load<uint64_t>(sizes + buffer * sizeof(uint64_t)) : 0;
      if (offset + size > room) slice.refuse("a view that leaves its buffer");
      text = StringView(slice.buffer(2 + buffer) + offset, size);
      if (offset + size + Buffer::kPadding > room) text.move_to(copies);
    }
    if (is_text) check_text(slice, text.view());
  }
  result.set_heap(keep_both(slice.owner, copies.keep_alive()));
  return result;
}

}  // namespace

Vector import_strings(const ArrowSlice& slice) {
  const size_t width = slice.format.width;
  if (slice.format.layout == ArrowFormat::Layout::kStringViews) return views(slice);
  if (slice.format.layout == ArrowFormat::Layout::kFixedStrings) {
    return end_to_end(slice, 1, [&](size_t row) -> uint64_t { return (slice.first + row) * width; });
  }
  return width == sizeof(int32_t) ? between_offsets<uint32_t>(slice) : between_offsets<uint64_t>(slice);
}

}  // namespace rabbet
