#include "vector/arrow/slice.h"

#include <algorithm>

#include "base/borrowed_buffer.h"
#include "base/calendar.h"
#include "base/half.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

Vector as_stored(const ArrowSlice& slice, const Type& type, Physical physical) {
  const size_t width = slice.format.width;
  return Vector::flat(type, physical, slice.rows,
                      slice.share(slice.slot(0), slice.rows * width, slice.rows_after() * width, width));
}

template <typename T, typename Read>
Vector each_row(const ArrowSlice& slice, const Type& type, const Read& read) {
  Vector result = Vector::allocate(type, kPhysicalOf<T>, slice.rows);
  T* out = result.mutable_data<T>();
  const char* at = slice.slot(0);
  const uint8_t* valid = slice.validity.as<uint8_t>();
  for (size_t row = 0, rows = slice.rows, width = slice.format.width; row < rows; ++row, at += width) {
    out[row] = valid == nullptr || valid[row] != 0 ? read(at) : T{};
  }
  return result;
}

template <typename Stored>
Vector converted_integers(const ArrowSlice& slice, const Type& type) {
  const Range range = type.range();
  const Int128 factor = slice.format.factor;
  const int64_t divisor = slice.format.divisor;
  const Range allowed = {range.min / factor, range.max / factor};
  const bool has_high_half = slice.format.width > sizeof(Int128);
  bool fits = true;
  Vector result = dispatch_integer(type.physical(), [&]<typename T>() {
    return each_row<T>(slice, type, [&](const char* at) {
      Int128 value = load<Stored>(at);  // NOLINT(bugprone-signed-char-misuse)
      if constexpr (std::is_same_v<Stored, int64_t>) {
        if (divisor != 1) value = floor_div(static_cast<int64_t>(value), divisor);
      } else if constexpr (std::is_same_v<Stored, Int128>) {
        fits &= !has_high_half || load<Int128>(at + sizeof(Int128)) == value >> 127;
      }
      fits &= allowed.contains({value, value});
      return static_cast<T>(static_cast<UInt128>(value) * static_cast<UInt128>(factor));
    });
  });
  if (!fits) slice.refuse("a value that is out of range");
  result.measure_range();
  return result;
}

Vector integers(const ArrowSlice& slice, const Type& type) {
  const ArrowFormat& format = slice.format;
  // An unsigned integer in the upper half of its range reads as a negative one, and so is converted after
  // all.
  for (const Physical width : {Physical::kInt32, Physical::kInt64, Physical::kInt128}) {
    if (format.width != value_bytes(width) || format.factor != 1 || format.divisor != 1) continue;
    Vector stored = as_stored(slice, type, width);
    stored.measure_range();
    if (!type.range().contains(stored.range())) break;
    return width > type.physical() ? to_width(stored, narrowest_width(stored.range())) : stored;
  }
  const bool is_unsigned = type.is_unsigned();
  switch (format.width) {
    case 1: return (is_unsigned ? converted_integers<uint8_t> : converted_integers<int8_t>)(slice, type);
    case 2: return (is_unsigned ? converted_integers<uint16_t> : converted_integers<int16_t>)(slice, type);
    case 4: return (is_unsigned ? converted_integers<uint32_t> : converted_integers<int32_t>)(slice, type);
    case 8: return (is_unsigned ? converted_integers<uint64_t> : converted_integers<int64_t>)(slice, type);
    default: return converted_integers<Int128>(slice, type);
  }
}

Vector durations(const ArrowSlice& slice) {
  const Vector micros = integers(slice, TypeId::kBigInt);
  Vector result = Vector::allocate(TypeId::kInterval, slice.rows);
  std::transform(micros.data<int64_t>(), micros.data<int64_t>() + slice.rows, result.mutable_data<Interval>(),
                 [](int64_t length) { return Interval{.micros = length}; });
  return result;
}

Interval interval_at(const char* at, size_t width) {
  if (width == sizeof(int32_t)) return {.months = load<int32_t>(at)};
  if (width == sizeof(int64_t)) {
    return {.days = load<int32_t>(at),
            .micros = int64_t{load<int32_t>(at + sizeof(int32_t))} * kMicrosPerMilli};
  }
  auto interval = load<Interval>(at);
  interval.micros /= kNanosPerMicro;
  return interval;
}

Int128 uuid_at(const char* at) {
  char bytes[sizeof(Int128)];
  std::reverse_copy(at, at + sizeof(bytes), bytes);
  return load<Int128>(bytes) ^ kInt128Min;
}

}  // namespace

// The product puts the byte in each of eight, the mask leaves each its own bit, and the sum carries that up.
Buffer ArrowSlice::unpack_bits(size_t index) const {
  const size_t skipped = first % 8;
  const auto* packed = reinterpret_cast<const uint8_t*>(buffer(index)) + first / 8;
  const Buffer bytes = Buffer::allocate(round_up(skipped + rows, 8));
  for (size_t i = 0; i < bytes.size() / 8; ++i) {
    const uint64_t spread = (packed[i] * uint64_t{0x0101010101010101}) & 0x8040201008040201;
    store(bytes.as() + 8 * i, ((spread + 0x7F7F7F7F7F7F7F7F) >> 7) & uint64_t{0x0101010101010101});
  }
  return bytes.slice(skipped, rows);
}

Buffer ArrowSlice::share(const char* data, size_t bytes, size_t bytes_after, size_t alignment) const {
  if (bytes_after >= Buffer::kPadding && reinterpret_cast<uintptr_t>(data) % alignment == 0) {
    return borrow_buffer(owner, data, bytes);
  }
  Buffer copy = Buffer::allocate(bytes);
  std::copy_n(data, bytes, copy.as<char>());
  return copy;
}

void ArrowSlice::refuse(const std::string& what) const {
  throw Error(ErrorKind::kInvalidInput, "an Arrow array of " + format.type.name() + " holds " + what);
}

Vector import_fixed_width(const ArrowSlice& slice) {
  using enum ArrowFormat::Layout;
  const Type& type = slice.format.type;
  const size_t width = slice.format.width;
  switch (slice.format.layout) {
    case kBits: return Vector::flat(type, Physical::kBool, slice.rows, slice.unpack_bits(1));
    case kIntegers: return type == TypeId::kInterval ? durations(slice) : integers(slice, type);
    case kReals:
      if (width != sizeof(uint16_t)) return as_stored(slice, type, type.physical());
      return each_row<float>(slice, type, [](const char* at) { return widen_half(load<uint16_t>(at)); });
    case kUuids: return each_row<Int128>(slice, type, uuid_at);
    case kIntervals:
      return each_row<Interval>(slice, type, [=](const char* at) { return interval_at(at, width); });
    default: RABBET_UNREACHABLE();
  }
}

}  // namespace rabbet
