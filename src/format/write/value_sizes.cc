#include "format/write/value_sizes.h"

#include "vector/sampled_bytes.h"

namespace rabbet {

size_t string_bytes(const Vector& strings) {
  const auto* views = (strings.is_coded() ? *strings.dictionary() : strings).data<StringView>();
  if (strings.is_constant()) return views[0].size() * strings.size();
  size_t bytes = 0;
  if (strings.is_coded()) {
    for (const uint32_t code : std::span(strings.codes(), strings.size())) bytes += views[code].size();
  } else {
    for (const StringView& view : std::span(views, strings.size())) bytes += view.size();
  }
  return bytes;
}

size_t flat_bytes(const Vector& vector) {
  if (vector.is_constant()) return flat_bytes(vector.base()) * vector.size();
  size_t bytes = vector.size() * value_bytes(vector.physical());
  if (vector.physical() == Physical::kString) bytes += string_bytes(vector);
  if (vector.is_coded() && vector.type().is_nested()) bytes += sampled_bytes(vector);
  for (const Vector& child : vector.children()) bytes += flat_bytes(child);
  return bytes;
}

size_t flat_bytes(const Batch& batch) {
  size_t bytes = 0;
  for (const Vector& column : batch.columns) bytes += flat_bytes(column);
  return bytes;
}

}  // namespace rabbet
