// The functions of vector/reshape.h that copy rows into a new home: concatenate, scatter and detach.
#include <algorithm>
#include <cstring>
#include <functional>
#include <optional>
#include <unordered_map>

#include "base/keep_alive.h"
#include "base/long_loops.h"
#include "vector/kernels.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

void check_row_count(size_t rows) {
  if (rows >= UINT32_MAX) {
    throw Error(ErrorKind::kOutOfRange, "a vector cannot hold more than 4,294,967,294 values");
  }
}

// The same flat lists, over a child that holds their elements in order and nothing else.
Vector pack_lists(const Vector& lists) {
  const auto* entries = lists.data<ListEntry>();
  const Buffer packed = Buffer::of<ListEntry>(lists.size());
  size_t total = 0;
  bool in_place = true;
  for (size_t i = 0; i < lists.size(); ++i) {
    const uint32_t length = lists.is_null(i) ? 0 : entries[i].length;
    in_place &= length == 0 || entries[i].offset == total;
    packed.as<ListEntry>()[i] = {static_cast<uint32_t>(total), length};
    total += length;
  }
  check_row_count(total);
  Vector elements;
  if (in_place) {
    elements = lists.child().slice(0, total);
  } else {
    const Selection rows(total);
    for (size_t i = 0; i < lists.size(); ++i) {
      const ListEntry entry = packed.as<ListEntry>()[i];
      for (uint32_t k = 0; k < entry.length; ++k) rows[entry.offset + k] = entries[i].offset + k;
    }
    elements = gather(lists.child(), rows);
  }
  Vector result = Vector::list(lists.type(), lists.size(), packed, std::move(elements));
  result.set_validity(lists.validity_buffer());
  return result;
}

// Nothing unless every piece is coded and the dictionaries together are small beside the rows.
std::optional<Vector> concatenate_codes(const Type& type, std::span<const Vector> pieces, size_t rows,
                                        MemoryPool* pool) {
  std::unordered_map<const Vector*, uint32_t> first_codes;
  std::vector<Vector> dictionaries;
  size_t entries = 0;
  for (const Vector& piece : pieces) {
    if (!piece.is_coded()) return std::nullopt;
    if (!first_codes.emplace(piece.dictionary().get(), entries).second) continue;
    dictionaries.push_back(*piece.dictionary());
    entries += piece.dictionary()->size();
    if (dictionaries.size() > 1 && entries > rows / 2) return std::nullopt;
  }
  Buffer codes = Buffer::of<uint32_t>(rows, pool);
  auto* out = codes.as<uint32_t>();
  for (const Vector& piece : pieces) {
    const uint32_t first = first_codes[piece.dictionary().get()];
    out = std::transform(piece.codes(), piece.codes() + piece.size(), out,
                         [=](uint32_t code) { return code + first; });
  }
  DictionaryPtr dictionary = dictionaries.size() == 1
                                 ? pieces.front().dictionary()
                                 : std::make_shared<const Vector>(concatenate(type, dictionaries, pool));
  return Vector::coded(std::move(dictionary), std::move(codes), rows);
}

Vector concatenate_structs(const Type& type, std::span<const Vector> pieces, size_t rows, MemoryPool* pool) {
  std::vector<std::vector<Vector>> field_pieces(type.fields().size());
  for (const Vector& piece : pieces) {
    const Vector flat = flatten(piece);
    for (size_t f = 0; f < field_pieces.size(); ++f) field_pieces[f].push_back(flat.child(f));
  }
  std::vector<Vector> fields;
  for (const Field& field : type.fields()) {
    fields.push_back(concatenate(field.type, field_pieces[fields.size()], pool));
  }
  return Vector::structure(type, rows, std::move(fields));
}

Vector concatenate_lists(const Type& type, std::span<const Vector> pieces, size_t rows, MemoryPool* pool) {
  Buffer entries = Buffer::of<ListEntry>(rows, pool);
  auto* out = entries.as<ListEntry>();
  std::vector<Vector> elements;
  size_t offset = 0;
  for (const Vector& piece : pieces) {
    const Vector lists = pack_lists(flatten(piece));
    for (const ListEntry entry : std::span(lists.data<ListEntry>(), lists.size())) {
      *out++ = {static_cast<uint32_t>(entry.offset + offset), entry.length};
    }
    offset += elements.emplace_back(lists.child()).size();
  }
  return Vector::list(type, rows, std::move(entries), concatenate(type.element(), elements, pool));
}

// An uninitialised vector that can take the values of all `pieces`, and keeps their strings alive.
template <typename Piece, typename GetVector>
Vector allocate_for(const Type& type, std::span<const Piece> pieces, GetVector get, size_t rows,
                    MemoryPool* pool) {
  std::optional<Range> range;
  std::vector<KeepAlive> heaps;
  for (const Piece& piece : pieces) {
    const Vector& vector = get(piece);
    if (vector.size() == 0) continue;
    range = range ? range->united(vector.range()) : vector.range();
    if (vector.heap() && (heaps.empty() || heaps.back() != vector.heap())) heaps.push_back(vector.heap());
  }
  const Range known = range.value_or(Range{});
  Vector result = Vector::allocate(
      type, is_integer(type.physical()) ? narrowest_width(known) : type.physical(), rows, pool);
  result.set_range(known);
  if (heaps.size() == 1) result.set_heap(heaps.front());
  if (heaps.size() > 1) result.set_heap(make_keep_list(std::move(heaps)));
  return result;
}

Vector concatenate_scalars(const Type& type, std::span<const Vector> pieces, size_t rows, MemoryPool* pool) {
  Vector result = allocate_for(type, pieces, std::identity(), rows, pool);
  const size_t width = value_bytes(result.physical());
  std::byte* out = result.data_buffer().as();
  for (const Vector& piece : pieces) {
    if (piece.size() == 0) continue;
    check_interrupt();
    const Vector flat = flatten(piece);
    if (flat.physical() == result.physical()) {
      copy_long(out, flat.data_buffer().as(), flat.size() * width);
    } else {
      convert_width(flat.data_buffer().as(), flat.physical(), flat.size(), out, result.physical());
    }
    out += flat.size() * width;
  }
  return result;
}

Buffer concatenate_validity(std::span<const Vector> pieces, size_t rows, MemoryPool* pool) {
  if (std::ranges::none_of(pieces, &Vector::may_have_nulls)) return {};
  Buffer result = Buffer::allocate(rows, pool);
  std::byte* out = result.as();
  for (const Vector& piece : pieces) {
    const Buffer validity = validity_of(piece);
    validity ? std::memcpy(out, validity.as(), piece.size()) : std::memset(out, 1, piece.size());
    out += piece.size();
  }
  return std::memchr(result.as(), 0, rows) != nullptr ? result : Buffer();
}

// Any type: one part after another, and then each row from its place there.
Vector scatter_by_gathering(const Type& type, size_t size, std::span<const Placement> parts, size_t covered) {
  std::vector<Vector> pieces;
  const Selection sources(size);
  std::ranges::fill(sources, covered);
  uint32_t next = 0;
  for (const Placement& part : parts) {
    pieces.push_back(part.values);
    for (const uint32_t row : part.rows) sources[row] = next++;
  }
  if (covered < size) pieces.push_back(Vector::nulls(type, 1));
  return gather(concatenate(type, pieces), sources);
}

Buffer copy_buffer(const Buffer& source, size_t bytes, MemoryPool* pool) {
  Buffer copy = Buffer::allocate(bytes, pool);
  copy_long(copy.as(), source.as(), bytes);
  return copy;
}

size_t long_string_bytes(const Vector& strings) {
  size_t bytes = 0;
  for (const StringView& text : std::span(strings.data<StringView>(), strings.size())) {
    bytes += text.is_inline() ? 0 : text.size();
  }
  return bytes;
}

void copy_long_strings(Vector& strings, MemoryPool* pool) {
  const size_t bytes = long_string_bytes(strings);
  if (bytes == 0) return;
  const Buffer heap = Buffer::allocate(bytes, pool);
  char* out = heap.as<char>();
  for_each_step(strings.size(), [&, texts = strings.mutable_data<StringView>()](size_t row) {
    StringView& text = texts[row];
    if (text.is_inline()) return;
    text.point_at(static_cast<char*>(std::memcpy(out, text.data(), text.size())));
    out += text.size();
  });
  strings.set_heap(heap.keep_alive());
}

}  // namespace

Vector concatenate(const Type& type, std::span<const Vector> pieces, MemoryPool* pool) {
  if (pieces.size() == 1) return pieces.front();
  size_t rows = 0;
  for (const Vector& piece : pieces) rows += piece.size();
  check_row_count(rows);
  if (rows > 0) {
    if (std::optional<Vector> coded = concatenate_codes(type, pieces, rows, pool)) return *std::move(coded);
  }
  Vector result = !type.is_nested()              ? concatenate_scalars(type, pieces, rows, pool)
                  : type.id() == TypeId::kStruct ? concatenate_structs(type, pieces, rows, pool)
                                                 : concatenate_lists(type, pieces, rows, pool);
  result.set_validity(concatenate_validity(pieces, rows, pool));
  return result;
}

Vector scatter(const Type& type, size_t size, std::span<const Placement> parts) {
  size_t covered = 0;
  for (const Placement& part : parts) covered += part.rows.size();
  if (covered == 0) return Vector::nulls(type, size);
  if (type.is_nested()) return scatter_by_gathering(type, size, parts, covered);

  Vector result = allocate_for(type, parts, std::mem_fn(&Placement::values), size, nullptr);
  dispatch_type(result.physical(), [&]<typename T>() {
    T* out = result.mutable_data<T>();
    if (covered < size) {
      if constexpr (kIsInteger<T>) {
        std::fill_n(out, size, static_cast<T>(result.range().min));
      } else {
        std::fill_n(out, size, T{});
      }
    }
    for (const Placement& part : parts) {
      if (part.rows.empty()) continue;
      const Vector values = to_width(part.values, result.physical());
      const T* in = values.data<T>();
      const size_t step = values.is_constant() ? 0 : 1;
      for (size_t i = 0; i < part.rows.size(); ++i) out[part.rows[i]] = in[i * step];
    }
  });
  if (covered == size && std::ranges::none_of(parts, &Vector::may_have_nulls, &Placement::values)) {
    return result;
  }
  result.set_validity(Buffer::zeroed(size));
  uint8_t* valid = result.mutable_validity();
  for (const Placement& part : parts) {
    const Buffer validity = validity_of(part.values);
    for (size_t i = 0; i < part.rows.size(); ++i) {
      valid[part.rows[i]] = validity ? validity.as<uint8_t>()[i] : 1;
    }
  }
  return result;
}

Vector detach(const Vector& vector, MemoryPool* pool) {
  constexpr size_t kMaxKeptEntries = 4096;
  const size_t rows = vector.size();
  if (vector.is_constant()) return Vector::constant(detach(vector.base(), pool), rows);
  if (vector.is_coded() && vector.physical() == Physical::kString &&
      vector.dictionary()->size() <= kMaxKeptEntries) {
    return Vector::coded(vector.dictionary(),
                         copy_buffer(vector.data_buffer(), rows * sizeof(uint32_t), pool), rows);
  }
  const Vector flat = flatten(vector);
  Vector result;
  if (flat.physical() == Physical::kStruct) {
    std::vector<Vector> fields;
    for (const Vector& field : flat.children()) fields.push_back(detach(field, pool));
    result = Vector::structure(flat.type(), rows, std::move(fields));
  } else if (flat.physical() == Physical::kList) {
    const Vector lists = pack_lists(flat);
    result = Vector::list(flat.type(), rows, copy_buffer(lists.data_buffer(), rows * sizeof(ListEntry), pool),
                          detach(lists.child(), pool));
  } else {
    result = Vector::flat(flat.type(), flat.physical(), rows,
                          copy_buffer(flat.data_buffer(), rows * value_bytes(flat.physical()), pool));
    result.set_range(flat.range());
    if (flat.physical() == Physical::kString) copy_long_strings(result, pool);
  }
  if (flat.may_have_nulls()) result.set_validity(copy_buffer(flat.validity_buffer(), rows, pool));
  return result;
}

size_t estimate_bytes(const Vector& vector) {
  if (vector.is_coded()) return vector.size() * sizeof(uint32_t);
  const Vector base = vector.base();
  size_t bytes = base.size() * (value_bytes(base.physical()) + (base.may_have_nulls() ? 1 : 0));
  if (base.physical() == Physical::kString) bytes += long_string_bytes(base);
  for (const Vector& child : base.children()) bytes += estimate_bytes(child);
  return bytes;
}

}  // namespace rabbet
