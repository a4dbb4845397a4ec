#include "exec/rows/row_layout.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>

#include "vector/prefetch.h"
#include "vector/reshape.h"
#include "vector/sort_key.h"

namespace rabbet {
namespace {

constexpr size_t kNullBitsOffset = sizeof(uint32_t);

Physical stored_form(const Type& type) { return type.is_nested() ? Physical::kString : type.physical(); }

template <typename T>
auto canonical(const T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value + T{0};
  } else if constexpr (std::is_same_v<T, Interval>) {
    return value.length_micros();
  } else {
    return value;
  }
}

template <typename T, typename Convert>
void write_field(const T* values, const RowSpan rows, size_t offset, Convert convert) {
  std::byte* field = rows.first + offset;
  for (size_t i = 0; i < rows.count; ++i, field += rows.stride) store(field, convert(values[i]));
}

}  // namespace

RowLayout::RowLayout(std::vector<Type> key_types, std::vector<AggregateFunctionPtr> aggregates)
    : aggregates_(std::move(aggregates)) {
  for (Type& type : key_types) keys_.push_back({std::move(type)});
  size_t offset = kNullBitsOffset + ceil_div(keys_.size(), 8);
  for (Key& key : keys_) {
    if (stored_form(key.type) == Physical::kString) continue;
    key.offset = std::exchange(offset, offset + value_bytes(key.type.physical()));
  }
  fixed_words_ = ceil_div(offset, sizeof(uint64_t));
  offset = fixed_words_ * sizeof(uint64_t);
  for (Key& key : keys_) {
    if (stored_form(key.type) != Physical::kString) continue;
    key.offset = std::exchange(offset, offset + sizeof(StringView));
    ++string_count_;
  }
  for (Key& key : keys_) {
    const bool is_interval = key.type.id() == TypeId::kInterval;
    key.original_offset = is_interval ? std::exchange(offset, offset + sizeof(Interval)) : key.offset;
  }
  key_bytes_ = offset;
  for (const AggregateFunctionPtr& aggregate : aggregates_) {
    state_offsets_.push_back(std::exchange(offset, offset + aggregate->signature().state_bytes));
  }
  row_bytes_ = offset;
}

Vector RowLayout::write_key(size_t index, const Vector& values, const RowSpan& rows) const {
  const Key& key = keys_[index];
  const Physical form = stored_form(key.type);
  Vector flat =
      key.type.is_nested() ? with_validity(encode_sort_keys(values), validity_of(values)) : flatten(values);
  dispatch_type(flat.physical(), [&]<typename T>() {
    const T* data = flat.data<T>();
    if constexpr (kIsInteger<T>) {
      dispatch_integer(form, [&]<typename Stored>() {
        write_field(data, rows, key.offset, [](T value) { return static_cast<Stored>(value); });
      });
    } else {
      write_field(data, rows, key.offset, [](const T& value) { return canonical(value); });
      if constexpr (std::is_same_v<T, Interval>) {
        write_field(data, rows, key.original_offset, std::identity());
      }
    }
  });
  if (flat.may_have_nulls()) {
    const size_t bytes = value_bytes(form);
    for (const uint32_t row : Selection::where(flat.validity(), rows.count, false)) {
      rows.row(row)[kNullBitsOffset + index / 8] |= std::byte{1} << (index % 8);
      std::memset(rows.row(row) + key.offset, 0, bytes);
    }
  }
  return flat;
}

Vector RowLayout::read_key(size_t index, const RowSpan& rows, const KeepAlive& heap) const {
  const Key& key = keys_[index];
  Vector result = Vector::allocate(key.type.is_nested() ? TypeId::kBlob : key.type, rows.count);
  const Buffer validity = Buffer::allocate(rows.count);
  uint8_t all_valid = 1;
  dispatch_type(result.physical(), [&, rows]<typename T>() {
    T* out = result.mutable_data<T>();
    auto* valid = validity.as<uint8_t>();
    const size_t offset = key.original_offset;
    for (size_t i = 0; i < rows.count; ++i) {
      out[i] = load<T>(rows.row(i) + offset);
      all_valid &= valid[i] = ~load<uint8_t>(rows.row(i) + kNullBitsOffset + index / 8) >> (index % 8) & 1;
    }
  });
  if (result.physical() == Physical::kString) result.set_heap(heap);
  if (key.type.is_nested()) {
    const Selection present = Selection::where(validity.as<uint8_t>(), rows.count);
    const Placement decoded{decode_sort_keys(gather(result, present), key.type), present};
    return scatter(key.type, rows.count, {&decoded, 1});
  }
  if (all_valid == 0) result.set_validity(validity);
  if (!is_integer(result.physical())) return result;
  result.measure_range();
  return to_width(result, narrowest_width(result.range()));
}

void RowLayout::move_strings(const RowSpan& rows, Arena& arena) const {
  // Whether a string is long is a coin toss, so those that are get listed first.
  std::array<StringView*, 128> texts;
  for (size_t s = 0; s < string_count_; ++s) {
    for (size_t begin = 0; begin < rows.count; begin += texts.size()) {
      size_t count = 0;
      for (size_t i = begin; i < std::min(begin + texts.size(), rows.count); ++i) {
        texts[count] = &strings(rows.row(i))[s];
        count += texts[count]->is_inline() ? 0 : 1;
      }
      for (const StringView* text : std::span(texts).first(count)) prefetch_bytes(*text);
      for (StringView* text : std::span(texts).first(count)) text->move_to(arena);
    }
  }
}

bool RowLayout::has_growing_states() const {
  return std::ranges::any_of(aggregates_, [](const auto& each) { return each->signature().uses_arena; });
}

void RowLayout::save(const RowSpan& rows, std::string& out) const {
  for (size_t i = 0; i < rows.count && string_count_ > 0; ++i) {
    for (const StringView& text : strings(rows.row(i))) {
      if (!text.is_inline()) out += text.view();
    }
  }
  for (size_t a = 0; a < aggregates_.size(); ++a) {
    if (!aggregates_[a]->signature().uses_arena) continue;
    for (size_t i = 0; i < rows.count; ++i) aggregates_[a]->save(rows.row(i) + state_offsets_[a], out);
  }
}

void RowLayout::restore(const RowSpan& rows, std::string_view saved, Arena& arena) const {
  for (size_t i = 0; i < rows.count && string_count_ > 0; ++i) {
    for (StringView& text : strings(rows.row(i))) {
      if (text.is_inline()) continue;
      text.point_at(saved.data());
      saved.remove_prefix(text.size());
    }
  }
  for (size_t a = 0; a < aggregates_.size(); ++a) {
    if (!aggregates_[a]->signature().uses_arena) continue;
    for (size_t i = 0; i < rows.count; ++i) {
      aggregates_[a]->restore(rows.row(i) + state_offsets_[a], saved, arena);
    }
  }
  RABBET_CHECK(saved.empty());
}

RowSpan KeyEncoder::encode(std::span<const Vector> keys, size_t rows) {
  const size_t bytes = rows * layout_.key_bytes();
  if (!rows_ || rows_.size() < bytes) rows_ = Buffer::allocate(bytes);
  std::memset(rows_.as(), 0, bytes);
  const RowSpan span{rows_.as(), layout_.key_bytes(), rows};
  encode_into(keys, span);
  return span;
}

void KeyEncoder::encode_into(std::span<const Vector> keys, const RowSpan& rows) {
  sources_.clear();
  if (keys.empty()) return;
  const Buffer hashes = Buffer::of<uint64_t>(rows.count);
  for (size_t k = 0; k < keys.size(); ++k) {
    const Vector& flat = sources_.emplace_back(layout_.write_key(k, keys[k], rows));
    hashers_[k].hash(keys[k].physical() == Physical::kString ? keys[k] : flat, hashes.as<uint64_t>(), k > 0);
  }
  write_field(hashes.as<uint64_t>(), rows, 0,
              [](uint64_t hash) { return static_cast<uint32_t>(hash >> 32); });
}

}  // namespace rabbet
