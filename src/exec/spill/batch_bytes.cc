// Each vector is a header, its validity if it has NULLs, and then its values: fixed ones as they lie, strings
// as lengths and then bytes, and nested ones as their children. Every part is aligned, so that it can be used
// in place.
#include "exec/spill/batch_bytes.h"

#include <cstring>

#include "vector/reshape.h"

namespace rabbet {
namespace {

constexpr size_t kAlignment = 16;

struct VectorHeader {
  Range range;
  uint64_t rows = 0;
  Physical physical = Physical::kBool;
  bool has_nulls = false;
};

class BatchEncoder {
 public:
  void put(const void* data, size_t size) {
    if (size > 0) std::memcpy(extend(size), data, size);
  }

  void put(const Vector& vector) {
    const Vector flat = flatten(vector);
    const VectorHeader header{flat.range(), flat.size(), flat.physical(), flat.may_have_nulls()};
    put(&header, sizeof(header));
    if (header.has_nulls) put(flat.validity(), flat.size());
    if (flat.physical() == Physical::kString) {
      put_strings({flat.data<StringView>(), flat.size()});
    } else if (flat.physical() != Physical::kStruct) {
      put(flat.data_buffer().as(), flat.size() * value_bytes(flat.physical()));
    }
    for (const Vector& child : flat.children()) put(child);
  }

  std::string finish() && { return std::move(bytes_); }

 private:
  char* extend(size_t size) {
    const size_t start = bytes_.size();
    bytes_.resize(start + round_up(size, kAlignment));
    return bytes_.data() + start;
  }

  void put_strings(std::span<const StringView> strings) {
    char* out = extend(strings.size() * sizeof(uint32_t));
    size_t total = 0;
    for (const StringView& text : strings) {
      store<uint32_t>(std::exchange(out, out + sizeof(uint32_t)), text.size());
      total += text.size();
    }
    out = extend(total);
    for (const StringView& text : strings) {
      std::memcpy(std::exchange(out, out + text.size()), text.data(), text.size());
    }
  }

  std::string bytes_;
};

class BatchDecoder {
 public:
  BatchDecoder(const Buffer& bytes, MemoryPool& pool) : bytes_(bytes), pool_(pool) {}

  Buffer take(size_t size) {
    RABBET_CHECK(size <= bytes_.size() - next_);
    return bytes_.slice(std::exchange(next_, next_ + round_up(size, kAlignment)), size);
  }

  Vector take(const Type& type) {
    const auto header = load<VectorHeader>(take(sizeof(VectorHeader)).as());
    Buffer validity = header.has_nulls ? take(header.rows) : Buffer();
    Vector vector = take_values(type, header.physical, header.rows);
    vector.set_range(header.range);
    vector.set_validity(std::move(validity));
    return vector;
  }

 private:
  Vector take_values(const Type& type, Physical physical, size_t rows) {
    if (physical == Physical::kString) return take_strings(type, rows);
    if (physical == Physical::kStruct) {
      std::vector<Vector> fields;
      for (const Field& field : type.fields()) fields.push_back(take(field.type));
      return Vector::structure(type, rows, std::move(fields));
    }
    Buffer values = take(rows * value_bytes(physical));
    return physical == Physical::kList ? Vector::list(type, rows, std::move(values), take(type.element()))
                                       : Vector::flat(type, physical, rows, std::move(values));
  }

  Vector take_strings(const Type& type, size_t rows) {
    const auto* lengths = take(rows * sizeof(uint32_t)).as<uint32_t>();
    const char* const first = bytes_.as<char>() + next_;
    Vector strings = Vector::allocate(type, rows, &pool_);
    auto* views = strings.mutable_data<StringView>();
    size_t total = 0;
    for (size_t i = 0; i < rows; total += lengths[i++]) {
      views[i] = StringView::from_padded(first + total, lengths[i]);
    }
    strings.set_heap(take(total).keep_alive());
    return strings;
  }

  const Buffer& bytes_;
  MemoryPool& pool_;
  size_t next_ = 0;
};

}  // namespace

std::string batch_to_bytes(const Batch& batch) {
  RABBET_CHECK(!batch.selection);
  BatchEncoder encoder;
  const uint64_t counts[] = {batch.rows, batch.sequence};
  encoder.put(counts, sizeof(counts));
  for (const Vector& column : batch.columns) encoder.put(column);
  return std::move(encoder).finish();
}

Batch batch_from_bytes(const Buffer& bytes, std::span<const Type> types, MemoryPool& pool) {
  BatchDecoder decoder(bytes, pool);
  const auto* counts = decoder.take(2 * sizeof(uint64_t)).as<uint64_t>();
  Batch batch{.rows = counts[0], .sequence = counts[1]};
  for (const Type& type : types) batch.columns.push_back(decoder.take(type));
  return batch;
}

}  // namespace rabbet
