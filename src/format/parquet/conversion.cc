#include "format/parquet/conversion.h"

#include <cmath>
#include <cstring>

#include "base/half.h"
#include "format/parquet/kernels.h"
#include "vector/kernels.h"
#include "vector/reshape.h"

namespace rabbet::parquet {
namespace {

using Kind = Annotation::Kind;
using Unit = Annotation::Unit;

constexpr int64_t kMicrosPerMilli = 1000;
constexpr int64_t kNanosPerMicro = 1000;
constexpr int64_t kJulianDayOfEpoch = 2'440'588;

[[noreturn]] void fail_range(const Leaf& leaf) {
  fail_corrupt("a value is outside its type, " + leaf.type.name());
}

// Two's complement, highest byte first.
std::optional<Int128> big_endian(std::string_view bytes) {
  Int128 value = !bytes.empty() && static_cast<int8_t>(bytes.front()) < 0 ? -1 : 0;
  for (const char byte : bytes) {
    if (value < kInt128Min / 256 || value > kInt128Max / 256) return std::nullopt;
    value = value * 256 + static_cast<uint8_t>(byte);
  }
  return value;
}

Int128 in_engine_units(const Annotation& annotation, int64_t value) {
  const bool is_infinite = annotation.kind == Kind::kTimestamp && (value == INT64_MAX || value == -INT64_MAX);
  if (annotation.unit == Unit::kMillis && !is_infinite) return Int128{value} * kMicrosPerMilli;
  return annotation.unit == Unit::kNanos && annotation.kind == Kind::kTime ? value / kNanosPerMicro : value;
}

std::optional<Int128> unchecked_integer(const Leaf& leaf, std::string_view stored) {
  const Annotation& annotation = leaf.annotation;
  switch (leaf.storage) {
    case Storage::kBoolean: return stored.front() & 1;
    case Storage::kInt32:
      return annotation.is_signed ? in_engine_units(annotation, load<int32_t>(stored.data()))
                                  : load<uint32_t>(stored.data());
    case Storage::kInt64:
      return annotation.is_signed ? in_engine_units(annotation, load<int64_t>(stored.data()))
                                  : load<uint64_t>(stored.data());
    case Storage::kInt96:  // Nanoseconds of the day, then the Julian day.
      return Int128{load<int32_t>(stored.data() + 8) - kJulianDayOfEpoch} * Interval::kMicrosPerDay +
             load<int64_t>(stored.data()) / kNanosPerMicro;
    default: return annotation.kind == Kind::kUuid ? *big_endian(stored) ^ kInt128Min : big_endian(stored);
  }
}

Vector copy_of(const Leaf& leaf, Physical physical, const std::byte* stored, size_t count, MemoryPool* pool) {
  Vector values = Vector::allocate(leaf.type, physical, count, pool);
  std::memcpy(values.data_buffer().as(), stored, count * value_bytes(physical));
  return values;
}

Vector from_int64(const Leaf& leaf, const std::byte* stored, size_t count, MemoryPool* pool) {
  if (const auto first = load<int64_t>(stored); first == static_cast<int32_t>(first)) {
    Vector narrow = Vector::allocate(leaf.type, Physical::kInt32, count, pool);
    narrow.set_range(narrow_int64(stored, count, narrow.mutable_data<int32_t>()));
    if (narrowest_width(narrow.range()) == Physical::kInt32) return narrow;
  }
  Vector values = Vector::allocate(leaf.type, Physical::kInt64, count, pool);
  values.set_range(copy_int64(stored, count, values.mutable_data<int64_t>()));
  return values;
}

// Rewrites each value as a 64-bit integer first.
template <typename ToInt64>
Vector through_int64(const Leaf& leaf, size_t count, MemoryPool* pool, const ToInt64& to_int64) {
  const Buffer wide = Buffer::of<int64_t>(count, pool);
  for (size_t i = 0; i < count; ++i) wide.as<int64_t>()[i] = to_int64(i);
  return from_int64(leaf, wide.as(), count, pool);
}

// The forms that most files use, a whole array at a time. Nothing for the others.
std::optional<Vector> usual_integers(const Leaf& leaf, const std::byte* stored, size_t count,
                                     MemoryPool* pool) {
  const Annotation& annotation = leaf.annotation;
  const size_t width = leaf.value_bytes;
  if (leaf.storage == Storage::kFixedBytes && width <= sizeof(int64_t)) {
    return through_int64(leaf, count, pool, [=](size_t i) {
      return static_cast<int64_t>(__builtin_bswap64(load<uint64_t>(stored + i * width))) >> (64 - 8 * width);
    });
  }
  if ((leaf.storage != Storage::kInt32 && leaf.storage != Storage::kInt64) ||
      annotation.kind == Kind::kTime) {
    return std::nullopt;
  }
  Vector values = leaf.storage == Storage::kInt64 ? from_int64(leaf, stored, count, pool)
                                                  : copy_of(leaf, Physical::kInt32, stored, count, pool);
  if (leaf.storage == Storage::kInt32) values.measure_range();
  if (!annotation.is_signed && values.range().min < 0) return std::nullopt;
  if (annotation.unit != Unit::kMillis) return values;
  if (!Range{INT64_MIN / kMicrosPerMilli, INT64_MAX / kMicrosPerMilli}.contains(values.range())) {
    return std::nullopt;
  }
  return through_int64(leaf, count, pool,
                       [=](size_t i) { return load<int64_t>(stored + i * width) * kMicrosPerMilli; });
}

// Any form, a value at a time.
template <typename BytesAt>
Vector convert_each(const Leaf& leaf, size_t count, MemoryPool* pool, const BytesAt& bytes_at) {
  const Physical physical = leaf.type.physical();
  Vector values =
      Vector::allocate(leaf.type, is_integer(physical) ? Physical::kInt128 : physical, count, pool);
  for (size_t i = 0; i < count; ++i) {
    const std::string_view stored = bytes_at(i);
    if (physical == Physical::kFloat) {
      values.mutable_data<float>()[i] = static_cast<float>(convert_real(leaf, stored));
    } else if (physical == Physical::kDouble) {
      values.mutable_data<double>()[i] = convert_real(leaf, stored);
    } else if (physical == Physical::kInterval) {
      values.mutable_data<Interval>()[i] = {load<int32_t>(stored.data()), load<int32_t>(stored.data() + 4),
                                            load<uint32_t>(stored.data() + 8) * kMicrosPerMilli};
    } else if (const std::optional<Int128> value = unchecked_integer(leaf, stored)) {
      values.mutable_data<Int128>()[i] = *value;
    } else {
      fail_range(leaf);
    }
  }
  if (!is_integer(physical)) return values;
  values.measure_range();
  if (!leaf.type.range().contains(values.range())) fail_range(leaf);
  return to_width(values, narrowest_width(values.range()));
}

}  // namespace

std::optional<Int128> convert_integer(const Leaf& leaf, std::string_view stored) {
  const std::optional<Int128> value = unchecked_integer(leaf, stored);
  return value && leaf.type.range().contains({*value, *value}) ? value : std::nullopt;
}

double convert_real(const Leaf& leaf, std::string_view stored) {
  if (leaf.storage == Storage::kFloat) return load<float>(stored.data());
  if (leaf.storage == Storage::kDouble) return load<double>(stored.data());
  if (leaf.annotation.kind == Kind::kFloat16) return widen_half(load<uint16_t>(stored.data()));
  // A decimal with more digits than the engine's have.
  long double value = !stored.empty() && static_cast<int8_t>(stored.front()) < 0 ? -1 : 0;
  for (const char byte : stored) value = value * 256 + static_cast<uint8_t>(byte);
  return static_cast<double>(value / std::pow(10.0L, static_cast<long double>(leaf.annotation.scale)));
}

Vector convert_fixed(const Leaf& leaf, const std::byte* stored, size_t count, MemoryPool* pool) {
  if (count == 0) return Vector::allocate(leaf.type, 0);
  if (leaf.storage == Storage::kBoolean || leaf.storage == Storage::kFloat ||
      leaf.storage == Storage::kDouble) {
    return copy_of(leaf, leaf.type.physical(), stored, count, pool);
  }
  if (is_integer(leaf.type.physical())) {
    if (std::optional<Vector> values = usual_integers(leaf, stored, count, pool)) {
      if (!leaf.type.range().contains(values->range())) fail_range(leaf);
      return *std::move(values);
    }
  }
  return convert_each(leaf, count, pool, [&](size_t i) {
    return std::string_view(reinterpret_cast<const char*>(stored) + i * leaf.value_bytes, leaf.value_bytes);
  });
}

Vector convert_decimals(const Leaf& leaf, const Vector& stored, MemoryPool* pool) {
  if (stored.size() == 0) return Vector::allocate(leaf.type, 0);
  return convert_each(leaf, stored.size(), pool,
                      [views = stored.data<StringView>()](size_t i) { return views[i].view(); });
}

}  // namespace rabbet::parquet
