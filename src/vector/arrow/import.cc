// The layouts that have children or a dictionary.
#include "vector/arrow/import.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "vector/arrow/slice.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

using enum ArrowFormat::Layout;

constexpr size_t kMaxKnownDictionaries = 32;

struct Elements {
  uint64_t begin = 0;
  uint64_t count = 0;
};

Elements elements_of(const ArrowSlice& slice, size_t row) {
  if (!slice.is_valid(row)) return {};
  if (slice.format.layout == kFixedLists)
    return {(slice.first + row) * slice.format.width, slice.format.width};
  const uint64_t begin = slice.offset(row);
  return {begin, slice.format.layout == kListViews ? slice.offset(row, 2) : slice.offset(row + 1) - begin};
}

// The arrays of a column often have one dictionary, each through an ArrowArray of its own.
void add_identity(const ArrowArray& array, std::vector<uintptr_t>& identity) {
  identity.insert(identity.end(),
                  {static_cast<uintptr_t>(array.offset), static_cast<uintptr_t>(array.length)});
  for (const void* buffer : std::span(array.buffers, array.n_buffers)) {
    identity.push_back(reinterpret_cast<uintptr_t>(buffer));
  }
  for (const ArrowArray* child : std::span(array.children, array.n_children)) add_identity(*child, identity);
  if (array.dictionary != nullptr) add_identity(*array.dictionary, identity);
}

bool may_have_nulls(const ArrowArray& array) { return array.null_count != 0 && array.buffers[0] != nullptr; }

}  // namespace

Vector ArrowImporter::read(const ArrowFormat& format, const ArrowArray& array, const KeepAlive& owner,
                           size_t first_row, size_t rows) const {
  if (rows == 0 || format.type == TypeId::kNull) return Vector::nulls(format.type, rows);
  ArrowSlice slice{format, array, owner, array.offset + first_row, rows};
  if (first_row + rows > static_cast<size_t>(array.length)) slice.refuse("fewer rows than its parent needs");
  if (format.layout == kRuns) return runs(slice);
  if (may_have_nulls(array)) {
    slice.validity = slice.unpack_bits(0);
    if (std::memchr(slice.validity.as(), 0, rows) == nullptr) slice.validity = {};
  }
  if (format.layout == kDictionary) return coded(slice);
  Vector result = values(slice);
  result.set_validity(slice.validity);
  return result;
}

Vector ArrowImporter::child(const ArrowSlice& slice, size_t index, size_t first_row, size_t rows) const {
  return read(slice.format.children[index], *slice.array.children[index], slice.owner, first_row, rows);
}

Vector ArrowImporter::values(const ArrowSlice& slice) const {
  const Type& type = slice.format.type;
  if (type.physical() == Physical::kString) return import_strings(slice);
  if (type.physical() == Physical::kList) return lists(slice);
  if (type.physical() != Physical::kStruct) return import_fixed_width(slice);
  std::vector<Vector> fields;
  for (size_t i = 0; i < type.fields().size(); ++i)
    fields.push_back(child(slice, i, slice.first, slice.rows));
  return Vector::structure(type, slice.rows, std::move(fields));
}

Vector ArrowImporter::lists(const ArrowSlice& slice) const {
  constexpr size_t kElementsPerRead = 256;  // About what a read of its own costs.
  const auto available = static_cast<uint64_t>(slice.array.children[0]->length);
  uint64_t begin = available;
  uint64_t end = 0;
  uint64_t total = 0;
  for (size_t row = 0; row < slice.rows; ++row) {
    const auto [first, count] = elements_of(slice, row);
    if (count == 0) continue;
    if (first > available || count > available - first) slice.refuse("a list that leaves its elements");
    begin = std::min(begin, first);
    end = std::max(end, first + count);
    total += count;
  }
  const uint64_t span = total > 0 ? end - begin : 0;
  // Views may lie anywhere, and each batch must not read all that lies between them.
  const bool is_scattered = span > 2 * total + kElementsPerRead * slice.rows;
  if ((is_scattered ? total : span) > UINT32_MAX) slice.refuse("more than 2^32 elements in one batch");

  Buffer entries = Buffer::of<ListEntry>(slice.rows);
  std::vector<Vector> pieces;
  for (size_t row = 0, gathered = 0; row < slice.rows; ++row) {
    const auto [first, count] = elements_of(slice, row);
    const uint64_t offset = count == 0 ? 0 : is_scattered ? gathered : first - begin;
    entries.as<ListEntry>()[row] = {static_cast<uint32_t>(offset), static_cast<uint32_t>(count)};
    if (is_scattered && count > 0) pieces.push_back(child(slice, 0, first, count));
    gathered += count;
  }
  const Type& type = slice.format.type;
  return Vector::list(type, slice.rows, std::move(entries),
                      is_scattered ? concatenate(type.element(), pieces) : child(slice, 0, begin, span));
}

Vector ArrowImporter::runs(const ArrowSlice& slice) const {
  const ArrowArray& ends = *slice.array.children[0];
  const ArrowSlice stored{slice.format.children[0], ends, slice.owner, static_cast<size_t>(ends.offset)};
  const auto end_of = [&](size_t run) -> uint64_t {
    return stored.format.width == sizeof(int16_t) ? load<uint16_t>(stored.slot(run)) : stored.offset(run);
  };
  const auto count = static_cast<size_t>(ends.length);
  const size_t first_run = *std::ranges::partition_point(
      std::views::iota(size_t{0}, count), [&](size_t run) { return end_of(run) <= slice.first; });
  const Selection codes(slice.rows);
  size_t run = first_run;
  for (size_t row = 0; row < slice.rows; ++row) {
    while (run < count && end_of(run) <= slice.first + row) ++run;
    codes[row] = run - first_run;
  }
  if (run == count) slice.refuse("rows past its last run");
  return gather(child(slice, 1, first_run, run - first_run + 1), codes);
}

Vector ArrowImporter::coded(const ArrowSlice& slice) const {
  const auto count = static_cast<size_t>(slice.array.dictionary->length);
  if (count >= INT32_MAX) slice.refuse("a dictionary of more than 2^31 entries");
  const Vector stored = import_fixed_width(
      {slice.format.children[0], slice.array, slice.owner, slice.first, slice.rows, slice.validity});
  const Range allowed = {0, Int128{count} - 1};
  if (!slice.validity && allowed.contains(stored.range())) {
    return Vector::coded(dictionary(slice), to_width(stored, Physical::kInt32).data_buffer(), slice.rows);
  }
  const Selection codes(slice.rows);
  dispatch_integer(stored.physical(), [&]<typename T>() {
    const T* in = stored.data<T>();
    for (size_t row = 0; row < slice.rows; ++row) {
      const bool is_valid = slice.is_valid(row);
      if (is_valid && !allowed.contains({in[row], in[row]})) slice.refuse("a code that its dictionary lacks");
      codes[row] = is_valid ? in[row] : count;
    }
  });
  return Vector::coded(dictionary(slice), codes.buffer(), slice.rows);
}

// A copy, since operators keep small dictionaries. If there are NULL rows, their entry is the last.
DictionaryPtr ArrowImporter::dictionary(const ArrowSlice& slice) const {
  const ArrowArray& array = *slice.array.dictionary;
  const bool has_nulls = may_have_nulls(slice.array);
  std::vector<uintptr_t> identity = {reinterpret_cast<uintptr_t>(&slice.format), has_nulls};
  add_identity(array, identity);
  {
    const std::scoped_lock lock(mutex_);
    const auto known = std::ranges::find(dictionaries_, identity, &KnownDictionary::identity);
    if (known != dictionaries_.end()) return known->entries;
  }
  std::vector<Vector> pieces = {read(slice.format.children[1], array, slice.owner, 0, array.length)};
  if (has_nulls) pieces.push_back(Vector::nulls(slice.format.type, 1));
  auto entries = std::make_shared<const Vector>(detach(flatten(concatenate(slice.format.type, pieces))));

  KnownDictionary oldest;  // Its producer is called outside the lock.
  const std::scoped_lock lock(mutex_);
  dictionaries_.push_front({std::move(identity), slice.owner, entries});
  if (dictionaries_.size() > kMaxKnownDictionaries) {
    oldest = std::move(dictionaries_.back());
    dictionaries_.pop_back();
  }
  return entries;
}

}  // namespace rabbet
