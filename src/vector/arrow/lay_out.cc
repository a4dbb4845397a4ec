// Vectors in Arrow's layouts.
#include <algorithm>
#include <limits>
#include <numeric>

#include "vector/arrow/export.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

// Eight bytes of 0 or 1 become one: the product gathers the low bit of each in its top byte.
Buffer pack_bits(const uint8_t* bytes, size_t count) {
  Buffer bits = Buffer::allocate(ceil_div(count, 8));
  for (size_t i = 0; i < bits.size(); ++i) {
    bits.as<uint8_t>()[i] = ((load<uint64_t>(bytes + 8 * i) & 0x0101010101010101) * 0x0102040810204080) >> 56;
  }
  return bits;
}

// Unsigned values have the same low bytes as the wider signed ones that hold them.
template <typename Stored>
Buffer integers_as(const Vector& flat) {
  if (value_bytes(flat.physical()) == sizeof(Stored)) return flat.data_buffer();
  Buffer stored = Buffer::of<Stored>(flat.size());
  dispatch_integer(flat.physical(),
                   [&]<typename T>() { std::copy_n(flat.data<T>(), flat.size(), stored.as<Stored>()); });
  return stored;
}

Buffer uuid_bytes(const Vector& flat) {
  const Vector full = to_full_width(flat);
  Buffer bytes = Buffer::of<Int128>(full.size());
  for (size_t row = 0; row < full.size(); ++row) {
    auto* uuid = bytes.as<uint8_t>() + row * sizeof(Int128);
    store(uuid, full.data<Int128>()[row] ^ kInt128Min);
    std::reverse(uuid, uuid + sizeof(Int128));
  }
  return bytes;
}

Buffer fixed_width_values(const Vector& flat) {
  switch (flat.type().id()) {
    case TypeId::kBoolean: return pack_bits(flat.data<uint8_t>(), flat.size());
    case TypeId::kTinyInt:
    case TypeId::kUTinyInt: return integers_as<int8_t>(flat);
    case TypeId::kSmallInt:
    case TypeId::kUSmallInt: return integers_as<int16_t>(flat);
    case TypeId::kInteger:
    case TypeId::kUInteger:
    case TypeId::kDate: return integers_as<int32_t>(flat);
    case TypeId::kHugeInt:
    case TypeId::kDecimal: return integers_as<Int128>(flat);
    case TypeId::kFloat:
    case TypeId::kDouble:
    case TypeId::kInterval: return flat.data_buffer();
    case TypeId::kUuid: return uuid_bytes(flat);
    default: return integers_as<int64_t>(flat);
  }
}

// Where each row starts, and then where the last ends. NULL rows are empty.
template <typename Length>
Buffer offsets_of(const Vector& flat, const Length& length) {
  Buffer offsets = Buffer::of<int32_t>(flat.size() + 1);
  const uint8_t* validity = flat.validity();
  uint64_t total = 0;
  auto* out = offsets.as<int32_t>();
  out[0] = 0;
  for (size_t row = 0, rows = flat.size(); row < rows; ++row) {
    if (validity == nullptr || validity[row] != 0) total += length(row);
    out[row + 1] = static_cast<int32_t>(total);
  }
  if (total > std::numeric_limits<int32_t>::max()) {
    throw Error(ErrorKind::kOutOfRange,
                "a batch of " + flat.type().name() + " is too large for Arrow's offsets")
        .hint("Lower the setting batch_rows.");
  }
  return offsets;
}

// Most strings are short, and a copy of fixed size needs no call. What it spills, the next string overwrites.
Buffer string_bytes(const Vector& flat, const int32_t* offsets) {
  constexpr size_t kBlockBytes = 32;
  const auto* strings = flat.data<StringView>();
  Buffer bytes = Buffer::allocate(offsets[flat.size()]);
  char* out = bytes.as<char>();
  for (size_t row = 0, rows = flat.size(); row < rows; ++row) {
    const StringView& text = strings[row];
    char* to = out + offsets[row];
    if (text.is_inline()) {
      std::memcpy(to, text.data(), StringView::kInlineBytes);
    } else if (text.size() <= kBlockBytes) {
      std::memcpy(to, text.data(), kBlockBytes);
    } else {
      std::memcpy(to, text.data(), offsets[row + 1] - offsets[row]);
    }
  }
  return bytes;
}

Vector elements_in_order(const Vector& flat, const int32_t* offsets) {
  const auto* lists = flat.data<ListEntry>();
  const Selection elements(offsets[flat.size()]);
  for (size_t row = 0; row < flat.size(); ++row) {
    std::iota(elements.begin() + offsets[row], elements.begin() + offsets[row + 1], lists[row].offset);
  }
  return gather(flat.child(), elements);
}

ArrowBuffers lay_out(const Vector& vector) {
  const auto rows = static_cast<int64_t>(vector.size());
  if (vector.type() == TypeId::kNull) return {.rows = rows, .nulls = rows};
  const Vector flat = flatten(vector);
  const uint8_t* validity = flat.validity();
  ArrowBuffers array{.rows = rows,
                     .nulls = validity != nullptr ? std::count(validity, validity + rows, 0) : 0,
                     .holds_intervals = flat.physical() == Physical::kInterval};
  std::vector<Buffer>& buffers = array.buffers;
  buffers.reserve(3);
  buffers.push_back(array.nulls > 0 ? pack_bits(validity, flat.size()) : Buffer());
  if (flat.physical() == Physical::kString) {
    buffers.push_back(
        offsets_of(flat, [strings = flat.data<StringView>()](size_t row) { return strings[row].size(); }));
    buffers.push_back(string_bytes(flat, buffers[1].as<int32_t>()));
  } else if (flat.physical() == Physical::kList) {
    buffers.push_back(
        offsets_of(flat, [lists = flat.data<ListEntry>()](size_t row) { return lists[row].length; }));
    array.children.push_back(lay_out(elements_in_order(flat, buffers[1].as<int32_t>())));
  } else if (flat.physical() == Physical::kStruct) {
    for (const Vector& field : flat.children()) array.children.push_back(lay_out(field));
  } else {
    buffers.push_back(fixed_width_values(flat));
    for (size_t row = 0; flat.type() == TypeId::kTime && row < flat.size(); ++row) {
      array.holds_end_of_day |= buffers[1].as<int64_t>()[row] == Interval::kMicrosPerDay &&
                                (validity == nullptr || validity[row] != 0);
    }
  }
  return array;
}

}  // namespace

ArrowBuffers ArrowBuffers::of(const Batch& batch) {
  ArrowBuffers array{.rows = static_cast<int64_t>(batch.rows), .buffers = {Buffer()}};
  array.children.reserve(batch.columns.size());
  for (const Vector& column : batch.columns) array.children.push_back(lay_out(column));
  return array;
}

size_t ArrowBuffers::bytes() const {
  size_t bytes = 0;
  for (const Buffer& buffer : buffers) bytes += buffer.size();
  for (const ArrowBuffers& child : children) bytes += child.bytes();
  return bytes;
}

}  // namespace rabbet
