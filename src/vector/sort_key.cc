// A key is a marker for each column, followed for a value by its bytes, inverted where descending:
//
//   number, date, interval   big-endian, with the sign flipped; an interval is its length
//   string                   its bytes, with 0 and 1 escaped as 1 1 and 1 2, then 0
//   list                     the key of each element, then 0
//   struct                   the key of each field
//
// Where that loses something, an exact key is followed by a second key that holds the values as stored.
#include "vector/sort_key.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/long_loops.h"
#include "vector/ordered_bits.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

constexpr uint8_t kEnd = 0;
constexpr uint8_t kEscape = 1;
constexpr uint8_t kNullFirstMarker = 0;
constexpr uint8_t kValueMarker = 1;
constexpr uint8_t kNullLastMarker = 2;

enum class Form : uint8_t { kOrdered, kStored };

struct KeyColumn {
  Vector values;
  SortOrder order;
  Form form = Form::kOrdered;
};

// Flips the sign and reverses the bytes, in the order that `to_key` says.
template <typename Integer>
Integer swap_key_bytes(Integer value, bool to_key) {
  using Unsigned = std::make_unsigned_t<Integer>;
  auto bits = static_cast<Unsigned>(value);
  if constexpr (sizeof(Integer) == 4) {
    bits = __builtin_bswap32(bits);
  } else if constexpr (sizeof(Integer) == 8) {
    bits = __builtin_bswap64(bits);
  } else {
    bits = UInt128{__builtin_bswap64(static_cast<uint64_t>(bits))} << 64 |
           __builtin_bswap64(static_cast<uint64_t>(bits >> 64));
  }
  return static_cast<Integer>(bits ^ (to_key ? Unsigned{0x80} : Unsigned{0x80} << 8 * (sizeof(Integer) - 1)));
}

template <typename T>
void write_ordered(const T& value, uint8_t* out) {
  if constexpr (std::is_floating_point_v<T>) {
    write_ordered(to_ordered_bits(value + 0), out);
  } else if constexpr (std::is_same_v<T, Interval>) {
    write_ordered(value.length_micros(), out);
  } else if constexpr (kIsInteger<T>) {
    store(out, swap_key_bytes(value, true));
  } else {
    store(out, value);
  }
}

// Whole months and days come out of the length, as far as they fit.
Interval interval_of_length(Int128 micros) {
  const auto take = [&](int64_t unit) {
    const auto count = static_cast<int32_t>(std::clamp<Int128>(micros / unit, INT32_MIN, INT32_MAX));
    micros -= Int128{count} * unit;
    return count;
  };
  const int32_t months = take(Interval::kDaysPerMonth * Interval::kMicrosPerDay);
  const int32_t days = take(Interval::kMicrosPerDay);
  return {months, days, static_cast<int64_t>(micros)};
}

template <typename T>
T read_ordered(const uint8_t* in) {
  if constexpr (std::is_floating_point_v<T>) {
    return from_ordered_bits<T>(read_ordered<OrderedBits<T>>(in));
  } else if constexpr (std::is_same_v<T, Interval>) {
    return interval_of_length(read_ordered<Int128>(in));
  } else if constexpr (kIsInteger<T>) {
    return swap_key_bytes(load<T>(in), false);
  } else {
    return load<T>(in);
  }
}

size_t count_escapes(std::string_view text) {
  size_t count = 0;
  for (const char byte : text) count += static_cast<uint8_t>(byte) <= kEscape ? 1 : 0;
  return count;
}

uint8_t* copy_bytes(std::string_view bytes, uint8_t* out) {
  std::memcpy(out, bytes.data(), bytes.size());
  return out + bytes.size();
}

uint8_t* write_string(std::string_view text, uint8_t* out) {
  if (count_escapes(text) == 0) {
    out = copy_bytes(text, out);
  } else {
    for (const char letter : text) {
      const auto byte = static_cast<uint8_t>(letter);
      if (byte <= kEscape) *out++ = kEscape;
      *out++ = byte <= kEscape ? byte + 1 : byte;
    }
  }
  *out = kEnd;
  return out + 1;
}

Vector encode(std::span<const KeyColumn> columns);

// Writes one column's share of every key.
class ColumnEncoder {
 public:
  explicit ColumnEncoder(const KeyColumn& column)
      : values_(to_full_width(column.values)), order_(column.order), form_(column.form) {
    if (values_.type().is_nested()) encode_children();
  }

  void add_sizes(size_t* sizes) const {
    const uint8_t* valid = values_.validity();
    const auto add = [&](const auto& size_of) {
      for_each_step(values_.size(), [&](size_t row) {
        sizes[row] += 1 + (valid == nullptr || valid[row] != 0 ? size_of(row) : 0);
      });
    };
    if (values_.type().is_nested()) {
      add([&](size_t row) {
        size_t size = is_list() ? 1 : 0;
        for (const StringView& key : children_of(row)) size += key.size();
        return size;
      });
    } else if (values_.physical() == Physical::kString) {
      const auto* texts = values_.data<StringView>();
      add([&](size_t row) { return texts[row].size() + count_escapes(texts[row].view()) + 1; });
    } else {
      add([size = value_bytes(values_.physical())](size_t) { return size; });
    }
  }

  // Advances each row's cursor past what it writes.
  void write(uint8_t** cursors) const {
    if (values_.type().is_nested()) {
      write_rows(cursors, [&](size_t row, uint8_t* out) {
        for (const StringView& key : children_of(row)) out = copy_bytes(key.view(), out);
        if (is_list()) *out++ = kEnd;
        return out;
      });
      return;
    }
    dispatch_type(values_.physical(), [&]<typename T>() {
      write_rows(cursors, [&, values = values_.data<T>()](size_t row, uint8_t* out) {
        if constexpr (std::is_same_v<T, StringView>) {
          return write_string(values[row].view(), out);
        } else {
          form_ == Form::kStored ? store(out, values[row]) : write_ordered(values[row], out);
          return out + sizeof(T);
        }
      });
    });
  }

 private:
  [[nodiscard]] bool is_list() const { return values_.physical() == Physical::kList; }

  [[nodiscard]] std::span<const StringView> children_of(size_t row) const {
    if (first_child_.empty()) return {};
    return {child_keys_.data<StringView>() + first_child_[row], first_child_[row + 1] - first_child_[row]};
  }

  void encode_children() {
    std::vector<KeyColumn> children;
    if (values_.children().empty()) return;
    first_child_.resize(values_.size() + 1);
    if (is_list()) {
      const auto* lists = values_.data<ListEntry>();
      std::vector<uint32_t> elements;
      for (size_t row = 0; row < values_.size(); ++row) {
        const uint32_t length = values_.is_null(row) ? 0 : lists[row].length;
        for (uint32_t i = 0; i < length; ++i) elements.push_back(lists[row].offset + i);
        first_child_[row + 1] = elements.size();
      }
      children.push_back({gather(values_.child(), elements), {}, form_});
    } else {
      std::iota(first_child_.begin(), first_child_.end(), 0);
      for (const Vector& field : values_.children()) children.push_back({field, {}, form_});
    }
    child_keys_ = encode(children);
  }

  template <typename WriteValue>
  void write_rows(uint8_t** cursors, const WriteValue& write_value) const {
    const uint8_t* valid = values_.validity();
    for_each_step(values_.size(), [&](size_t row) {
      uint8_t* out = cursors[row]++;
      if (valid != nullptr && valid[row] == 0) {
        *out = order_.nulls_first ? kNullFirstMarker : kNullLastMarker;
        return;
      }
      *out++ = kValueMarker;
      cursors[row] = write_value(row, out);
      if (order_.descending) std::for_each(out, cursors[row], [](uint8_t& byte) { byte = ~byte; });
    });
  }

  Vector values_;
  SortOrder order_;
  Form form_;
  Vector child_keys_;                // Of each element, or of each struct's fields together.
  std::vector<size_t> first_child_;  // For each row, and one more.
};

Vector encode(std::span<const KeyColumn> columns) {
  const size_t rows = columns.front().values.size();
  const std::vector<ColumnEncoder> encoders(columns.begin(), columns.end());
  std::vector<size_t> sizes(rows);
  for (const ColumnEncoder& encoder : encoders) encoder.add_sizes(sizes.data());

  const Buffer heap = Buffer::allocate(std::reduce(sizes.begin(), sizes.end()));
  std::vector<uint8_t*> cursors(rows);
  std::exclusive_scan(sizes.begin(), sizes.end(), cursors.begin(), heap.as<uint8_t>(),
                      [](uint8_t* start, size_t size) { return start + size; });
  for (const ColumnEncoder& encoder : encoders) encoder.write(cursors.data());

  Vector keys = Vector::allocate(TypeId::kBlob, rows);
  auto* views = keys.mutable_data<StringView>();
  for_each_step(rows, [&](size_t row) {
    if (sizes[row] > StringView::kMaxBytes) {
      throw Error(ErrorKind::kOutOfRange, "a value of over 4 GiB cannot be sorted or grouped");
    }
    views[row] = StringView::from_padded(reinterpret_cast<const char*>(cursors[row] - sizes[row]),
                                         static_cast<uint32_t>(sizes[row]));
  });
  keys.set_heap(heap.keep_alive());
  return keys;
}

// Builds a vector from ascending keys, a row at a time.
class ColumnDecoder {
 public:
  ColumnDecoder(const Type& type, Form form) : type_(type), physical_(type.physical()), form_(form) {
    for (const Field& field : type.fields()) children_.emplace_back(field.type, form);
  }

  // Returns the end of the key that starts at `in`.
  const uint8_t* read(const uint8_t* in) {
    if (*in++ != kValueMarker) {
      add_null();
      return in;
    }
    valid_.push_back(1);
    if (physical_ == Physical::kStruct) {
      for (ColumnDecoder& field : children_) in = field.read(in);
      return in;
    }
    if (physical_ == Physical::kList) {
      ColumnDecoder& elements = children_.front();
      const size_t first = elements.valid_.size();
      while (*in != kEnd) in = elements.read(in);
      add(ListEntry{static_cast<uint32_t>(first), static_cast<uint32_t>(elements.valid_.size() - first)});
      return in + 1;
    }
    return dispatch_type(physical_, [&]<typename T>() {
      if constexpr (std::is_same_v<T, StringView>) {
        return read_string(in);
      } else {
        add(form_ == Form::kStored ? load<T>(in) : read_ordered<T>(in));
        return in + sizeof(T);
      }
    });
  }

  [[nodiscard]] Vector finish() const {
    const size_t rows = valid_.size();
    std::vector<Vector> children;
    children.reserve(children_.size());
    for (const ColumnDecoder& child : children_) children.push_back(child.finish());
    Vector result = physical_ == Physical::kStruct ? Vector::structure(type_, rows, std::move(children))
                    : physical_ == Physical::kList
                        ? Vector::list(type_, rows, copy_of(data_), children.front())
                        : Vector::flat(type_, physical_, rows, copy_of(data_));
    if (is_integer(physical_)) result.measure_range();
    if (has_nulls_) result.set_validity(copy_of(valid_));
    result.set_heap(strings_.keep_alive());
    return result;
  }

 private:
  static Buffer copy_of(const std::string& bytes) {
    Buffer buffer = Buffer::allocate(bytes.size());
    copy_bytes(bytes, buffer.as<uint8_t>());
    return buffer;
  }

  template <typename T>
  void add(const T& value) {
    data_.append(reinterpret_cast<const char*>(&value), sizeof(T));
  }

  void add_null() {
    has_nulls_ = true;
    valid_.push_back(0);
    if (physical_ != Physical::kStruct) {
      data_.append(value_bytes(physical_), 0);
      return;
    }
    for (ColumnDecoder& field : children_) field.add_null();
  }

  const uint8_t* read_string(const uint8_t* in) {
    const std::string_view escaped(reinterpret_cast<const char*>(in));
    std::string text;
    if (escaped.find(kEscape) != std::string_view::npos) {
      for (size_t i = 0; i < escaped.size(); ++i) {
        text += escaped[i] == kEscape ? static_cast<char>(escaped[++i] - 1) : escaped[i];
      }
    }
    add(StringView::copy(text.empty() ? escaped : text, strings_));
    return in + escaped.size() + 1;
  }

  Type type_;
  Physical physical_;
  Form form_;
  std::vector<ColumnDecoder> children_;
  std::string data_;
  std::string valid_;
  bool has_nulls_ = false;
  Arena strings_;
};

// Reads a key in each of `forms` from every row, and gives the values of the last.
Vector decode(const Vector& encoded, const Type& type, std::initializer_list<Form> forms) {
  const Vector keys = flatten(encoded);
  std::vector<ColumnDecoder> decoders;
  for (const Form form : forms) decoders.emplace_back(type, form);
  for (size_t row = 0; row < keys.size(); ++row) {
    const auto* in = reinterpret_cast<const uint8_t*>(keys.data<StringView>()[row].data());
    const bool is_null = keys.is_null(row);
    for (ColumnDecoder& decoder : decoders) in = decoder.read(is_null ? &kNullLastMarker : in);
  }
  return decoders.back().finish();
}

bool key_is_lossy(const Type& type) {
  return type.is_floating() || type.id() == TypeId::kInterval ||
         std::ranges::any_of(type.fields(), key_is_lossy, &Field::type);
}

}  // namespace

Vector encode_sort_keys(std::span<const Vector> columns, std::span<const SortOrder> orders) {
  std::vector<KeyColumn> parts;
  parts.reserve(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) parts.push_back({columns[i], orders[i]});
  return encode(parts);
}

Vector encode_sort_keys(const Vector& column) {
  const KeyColumn part{column};
  return encode({&part, 1});
}

Vector decode_sort_keys(const Vector& keys, const Type& type) { return decode(keys, type, {Form::kOrdered}); }

Vector encode_exact_keys(const Vector& column) {
  if (!key_is_lossy(column.type())) return encode_sort_keys(column);
  const KeyColumn parts[] = {{column}, {column, {}, Form::kStored}};
  return encode(parts);
}

Vector decode_exact_keys(const Vector& keys, const Type& type) {
  return key_is_lossy(type) ? decode(keys, type, {Form::kOrdered, Form::kStored})
                            : decode_sort_keys(keys, type);
}

}  // namespace rabbet
