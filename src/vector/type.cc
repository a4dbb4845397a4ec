#include "vector/type.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/ascii.h"
#include "base/error.h"
#include "base/limits.h"
#include "vector/physical.h"

namespace rabbet {
namespace {

template <typename T>
constexpr Range kRangeOf = {std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};

std::string spell_field_name(const std::string& name) {
  const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  if (!is_digit(name.front()) && std::ranges::all_of(name, is_plain)) return name;
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string spell_struct(std::span<const Field> fields) {
  std::string text;
  for (const Field& field : fields) {
    if (!text.empty()) text += ", ";
    if (!field.name.empty()) text += spell_field_name(field.name) + " ";
    text += field.type.name();
  }
  return (!fields.empty() && fields.front().name.empty() ? "TUPLE(" : "STRUCT(") + text + ")";
}

// Whatever handles a type recurses over it, and a short query can double or deepen one with each step.
void check_extent(std::span<const Field> fields, size_t depth, size_t& count) {
  constexpr size_t kMaxDepth = 1000;
  if (depth > kMaxDepth) {
    throw Error(ErrorKind::kNotSupported,
                fmt::format("a type is nested more than {} levels deep", kMaxDepth));
  }
  count += fields.size();
  if (count > kMaxColumns) {
    throw Error(ErrorKind::kNotSupported,
                fmt::format("a type has more than the limit of {} fields", kMaxColumns));
  }
  for (const Field& field : fields) {
    if (field.type.is_nested()) check_extent(field.type.fields(), depth + 1, count);
  }
}

}  // namespace

Range range_of(Physical width) {
  return dispatch_integer(width, []<typename T>() { return kRangeOf<T>; });
}

Physical narrowest_width(const Range& range) {
  if (kRangeOf<int32_t>.contains(range)) return Physical::kInt32;
  return kRangeOf<int64_t>.contains(range) ? Physical::kInt64 : Physical::kInt128;
}

size_t value_bytes(Physical physical) {
  if (physical == Physical::kStruct) return 0;
  if (physical == Physical::kList) return sizeof(ListEntry);
  return dispatch_type(physical, []<typename T>() { return sizeof(T); });
}

Type Type::decimal(int precision, int scale) {
  RABBET_CHECK(precision >= 1 && precision <= kMaxDecimalDigits && scale >= 0 && scale <= precision);
  Type type(TypeId::kDecimal);
  type.precision_ = static_cast<uint8_t>(precision);
  type.scale_ = static_cast<uint8_t>(scale);
  return type;
}

Type Type::list(Type element) {
  Type type = structure({{"element", std::move(element)}});
  type.id_ = TypeId::kList;
  return type;
}

Type Type::structure(std::vector<Field> fields) {
  size_t count = 0;
  check_extent(fields, 1, count);
  Type type(TypeId::kStruct);
  type.fields_ = std::make_shared<const std::vector<Field>>(std::move(fields));
  return type;
}

Type Type::map(Type key, Type value) {
  Type type = list(structure({{"key", std::move(key)}, {"value", std::move(value)}}));
  type.id_ = TypeId::kMap;
  return type;
}

std::span<const Field> Type::fields() const { return fields_ ? *fields_ : std::span<const Field>(); }

const Type& Type::element() const {
  RABBET_CHECK(id_ == TypeId::kList || id_ == TypeId::kMap);
  return fields_->front().type;
}

Physical Type::physical() const {
  switch (id_) {
    case TypeId::kBoolean: return Physical::kBool;
    case TypeId::kFloat: return Physical::kFloat;
    case TypeId::kDouble: return Physical::kDouble;
    case TypeId::kVarchar:
    case TypeId::kJson:
    case TypeId::kBlob: return Physical::kString;
    case TypeId::kInterval: return Physical::kInterval;
    case TypeId::kList:
    case TypeId::kMap: return Physical::kList;
    case TypeId::kStruct: return Physical::kStruct;
    default: return narrowest_width(range());
  }
}

Range Type::range() const {
  switch (id_) {
    case TypeId::kNull: return {0, 0};
    case TypeId::kBoolean: return {0, 1};
    case TypeId::kTinyInt: return kRangeOf<int8_t>;
    case TypeId::kSmallInt: return kRangeOf<int16_t>;
    case TypeId::kInteger:
    case TypeId::kDate: return kRangeOf<int32_t>;
    case TypeId::kHugeInt:
    case TypeId::kUuid: return kRangeOf<Int128>;
    case TypeId::kUTinyInt: return kRangeOf<uint8_t>;
    case TypeId::kUSmallInt: return kRangeOf<uint16_t>;
    case TypeId::kUInteger: return kRangeOf<uint32_t>;
    case TypeId::kUBigInt: return kRangeOf<uint64_t>;
    case TypeId::kDecimal: return {1 - kPowersOfTen[precision_], kPowersOfTen[precision_] - 1};
    case TypeId::kTime: return {0, Interval::kMicrosPerDay};
    default: RABBET_CHECK(id_ == TypeId::kBigInt || is_timestamp()); return kRangeOf<int64_t>;
  }
}

std::string Type::name() const {
  switch (id_) {
    case TypeId::kNull: return "\"NULL\"";
    case TypeId::kBoolean: return "BOOLEAN";
    case TypeId::kTinyInt: return "TINYINT";
    case TypeId::kSmallInt: return "SMALLINT";
    case TypeId::kInteger: return "INTEGER";
    case TypeId::kBigInt: return "BIGINT";
    case TypeId::kHugeInt: return "HUGEINT";
    case TypeId::kUTinyInt: return "UTINYINT";
    case TypeId::kUSmallInt: return "USMALLINT";
    case TypeId::kUInteger: return "UINTEGER";
    case TypeId::kUBigInt: return "UBIGINT";
    case TypeId::kDecimal: return fmt::format("DECIMAL({},{})", precision_, scale_);
    case TypeId::kFloat: return "FLOAT";
    case TypeId::kDouble: return "DOUBLE";
    case TypeId::kVarchar: return "VARCHAR";
    case TypeId::kJson: return "JSON";
    case TypeId::kBlob: return "BLOB";
    case TypeId::kUuid: return "UUID";
    case TypeId::kDate: return "DATE";
    case TypeId::kTime: return "TIME";
    case TypeId::kTimestampS: return "TIMESTAMP_S";
    case TypeId::kTimestampMs: return "TIMESTAMP_MS";
    case TypeId::kTimestamp: return "TIMESTAMP";
    case TypeId::kTimestampNs: return "TIMESTAMP_NS";
    case TypeId::kTimestampTz: return "TIMESTAMP WITH TIME ZONE";
    case TypeId::kInterval: return "INTERVAL";
    case TypeId::kList: return element().name() + "[]";
    case TypeId::kStruct: return spell_struct(fields());
    case TypeId::kMap:
      return fmt::format("MAP({}, {})", element().fields()[0].type.name(), element().fields()[1].type.name());
  }
  RABBET_UNREACHABLE();
}

bool Type::operator==(const Type& other) const {
  return id_ == other.id_ && precision_ == other.precision_ && scale_ == other.scale_ &&
         (fields_ == other.fields_ || std::ranges::equal(fields(), other.fields()));
}

}  // namespace rabbet
