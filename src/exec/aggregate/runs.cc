#include "exec/aggregate/runs.h"

#include <algorithm>
#include <cstring>

#include "vector/hash.h"
#include "vector/reshape.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exec/aggregate/runs.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rabbet::HWY_NAMESPACE {

template <typename T>
void keep_repeats(const T* values, size_t pairs, uint8_t* HWY_RESTRICT same) {
  for (size_t i = 0; i < pairs; ++i) same[i] &= values[i] == values[i + 1] ? 1 : 0;
}

}  // namespace rabbet::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rabbet {
namespace {

void keep_repeats_of(const Vector& key, size_t pairs, uint8_t* same) {
  if (key.is_constant()) return;
  const bool by_code = key.is_coded() && !is_integer(key.physical());
  const Vector values = by_code
                            ? Vector::flat(TypeId::kInteger, Physical::kInt32, pairs + 1, key.data_buffer())
                            : flatten(key.slice(0, pairs + 1));
  if (values.physical() == Physical::kInt32 && !values.may_have_nulls()) {
    HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(keep_repeats<int32_t>)(values.data<int32_t>(), pairs, same);
  } else if (values.physical() == Physical::kInt64 && !values.may_have_nulls()) {
    HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(keep_repeats<int64_t>)(values.data<int64_t>(), pairs, same);
  } else {
    keep_equal_rows(values.slice(0, pairs), values.slice(1, pairs), same);
  }
}

// A byte for each of the first `rows` rows: whether another of them follows, with the same keys.
Buffer compare_neighbours(std::span<const Vector> keys, size_t rows) {
  Buffer same = Buffer::allocate(rows);
  std::memset(same.as(), 1, rows - 1);
  for (const Vector& key : keys) keep_repeats_of(key, rows - 1, same.as<uint8_t>());
  same.as<uint8_t>()[rows - 1] = 0;
  return same;
}

}  // namespace

std::optional<Runs> Runs::find(std::span<const Vector> keys, size_t rows, double min_repeats) {
  constexpr size_t kTrialRows = 128;
  const size_t tried = std::min(rows, kTrialRows);
  const Buffer trial = compare_neighbours(keys, tried);
  const auto repeats = static_cast<double>(std::ranges::count(std::span(trial.as<uint8_t>(), tried), 1));
  if (repeats < min_repeats * static_cast<double>(tried)) return std::nullopt;
  return Runs(compare_neighbours(keys, rows), rows);
}

Buffer Runs::lengths() const {
  const uint32_t* ends = ends_.data();
  const size_t count = ends_.size();
  Buffer buffer = Buffer::of<uint64_t>(count);
  auto* lengths = buffer.as<uint64_t>();
  lengths[0] = ends[0] + 1;
  for (size_t run = 1; run < count; ++run) lengths[run] = ends[run] - ends[run - 1];
  return buffer;
}

Selection Runs::spread(Rows values) const {
  Selection spread(continues_.size());
  const uint32_t* value = values.data();
  for (const uint8_t* continues = continues_.as<uint8_t>(); uint32_t& each : spread) {
    each = *value;
    value += *continues++ ^ 1;
  }
  return spread;
}

}  // namespace rabbet
#endif
