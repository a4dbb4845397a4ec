#include "vector/sampled_bytes.h"

#include <algorithm>
#include <bit>

#include "vector/string_view.h"

namespace rabbet {
namespace {

size_t bytes_of_rows(const Vector& column, size_t first, size_t count, size_t samples) {
  const Physical physical = column.physical();
  if (physical != Physical::kString && !column.type().is_nested()) return count * value_bytes(physical);
  if (count == 0) return 0;
  const Vector& base = column.is_coded() ? *column.dictionary() : column;
  samples = std::min(samples, count);
  size_t bytes = 0;
  for (size_t i = 0; i < samples; ++i) {
    // Any row of its stretch, so that lengths with a period are seen too.
    const size_t stretch = count / samples;
    const size_t row = first + i * stretch + (i * 7 & (std::bit_floor(stretch) - 1));
    const size_t slot = column.is_coded() ? column.codes()[row] : column.is_constant() ? 0 : row;
    if (physical == Physical::kString) {
      bytes += base.data<StringView>()[slot].size();
    } else if (physical == Physical::kList) {
      const ListEntry entry = base.data<ListEntry>()[slot];
      bytes += bytes_of_rows(base.child(), entry.offset, entry.length, 1);
    } else {
      for (const Vector& field : base.children()) bytes += bytes_of_rows(field, slot, 1, 1);
    }
  }
  return bytes / samples * count;
}

}  // namespace

size_t sampled_bytes(const Vector& column) {
  constexpr size_t kSamples = 16;
  return bytes_of_rows(column, 0, column.size(), kSamples);
}

}  // namespace rabbet
