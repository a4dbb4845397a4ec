#include "engine/cells.h"

#include <simdutf.h>

#include <algorithm>

#include "base/ascii.h"
#include "base/calendar.h"
#include "base/overloaded.h"
#include "expr/build.h"
#include "expr/evaluator.h"
#include "function/cast.h"

namespace rabbet {
namespace {

constexpr std::pair<TypeId, int64_t> kTicksPerSecond[] = {{TypeId::kTimestampS, 1},
                                                          {TypeId::kTimestampMs, 1000},
                                                          {TypeId::kTimestamp, kMicrosPerSecond},
                                                          {TypeId::kTimestampNs, 1000 * kMicrosPerSecond},
                                                          {TypeId::kTimestampTz, kMicrosPerSecond}};

[[noreturn]] void refuse_parameter(const std::string& what) {
  throw Error(ErrorKind::kInvalidInput, "a parameter holds " + what);
}

Value checked_integer(const Type& type, Int128 stored) {
  if (!type.range().contains({stored, stored})) {
    refuse_parameter("a " + type.name() + " that is out of range");
  }
  return Value::integer(type, stored);
}

Value decimal_value(const Cell::Decimal& decimal) {
  if (decimal.scale == 0) return Value::integer(TypeId::kHugeInt, decimal.units);
  if (decimal.scale < 0 || decimal.scale > kMaxDecimalDigits) refuse_parameter("a scale outside 0 to 38");
  int digits = std::min(decimal.scale + 1, kMaxDecimalDigits);
  while (digits < kMaxDecimalDigits &&
         (decimal.units >= kPowersOfTen[digits] || decimal.units <= -kPowersOfTen[digits])) {
    ++digits;
  }
  return checked_integer(Type::decimal(digits, decimal.scale), decimal.units);
}

Value timestamp_value(const Cell::Timestamp& timestamp) {
  for (const auto& [type, ticks_per_second] : kTicksPerSecond) {
    if (timestamp.ticks_per_second == ticks_per_second &&
        timestamp.has_time_zone == (type == TypeId::kTimestampTz)) {
      return checked_integer(type, timestamp.ticks);
    }
  }
  refuse_parameter("a timestamp in a unit that no type has");
}

Value to_value(const Cell& cell);

// The functions behind [a, b] and {k: a} find the type, as they do for the same values in SQL.
Value nested_value(std::string_view function, std::span<const Cell> cells,
                   std::span<const std::string> names) {
  std::vector<ExprPtr> arguments;
  for (const Cell& cell : cells) arguments.push_back(make_constant(to_value(cell)));
  return evaluate_constant(make_call(function, std::move(arguments), {}, names));
}

Value to_value(const Cell& cell) {
  return std::visit(
      Overloaded{
          [](Cell::Null) { return Value(); },
          [](bool value) { return Value::boolean(value); },
          [](int64_t value) {
            return Value::integer(value == static_cast<int32_t>(value) ? TypeId::kInteger : TypeId::kBigInt,
                                  value);
          },
          [](double value) { return Value::real(TypeId::kDouble, value); },
          [](const std::string& text) {
            if (!simdutf::validate_utf8(text.data(), text.size())) refuse_parameter("text that is not UTF-8");
            return Value::text(text);
          },
          [](const Cell::Decimal& decimal) { return decimal_value(decimal); },
          [](const Cell::Blob& blob) { return Value::text(blob.bytes, TypeId::kBlob); },
          [](Cell::Date date) { return checked_integer(TypeId::kDate, date.days); },
          [](const Cell::Timestamp& timestamp) { return timestamp_value(timestamp); },
          [](Cell::Time time) { return checked_integer(TypeId::kTime, time.micros); },
          [](const Cell::Interval& span) { return Value::interval({span.months, span.days, span.micros}); },
          [](const Cell::List& list) { return nested_value("list_value", list, {}); },
          [](const Cell::Uuid& uuid) {
            return evaluate_constant(make_cast(make_constant(to_value({uuid.text})), TypeId::kUuid, {}));
          },
          [](const Cell::Map& map) {
            const Cell lists[] = {{map.keys}, {map.values}};
            return nested_value("map", lists, {});
          },
          [](const Cell::Struct& fields) {
            if (fields.names.size() != fields.values.size()) {
              refuse_parameter("a struct without a name for each value");
            }
            return nested_value("struct_pack", fields.values, fields.names);
          },
      },
      cell.value);
}

Cell::List child_cells(const Value& value) {
  Cell::List cells;
  for (const Value& child : value.children()) cells.push_back(to_cell(child));
  return cells;
}

}  // namespace

Cell to_cell(const Value& value) {
  if (value.is_null()) return {};
  const Type& type = value.type();
  for (const auto& [id, ticks_per_second] : kTicksPerSecond) {
    if (type.id() != id) continue;
    return {Cell::Timestamp{static_cast<int64_t>(value.as_integer()), ticks_per_second,
                            id == TypeId::kTimestampTz}};
  }
  switch (type.id()) {
    case TypeId::kBoolean: return {value.as_bool()};
    case TypeId::kHugeInt:
    case TypeId::kUBigInt:
    case TypeId::kDecimal: return {Cell::Decimal{value.as_integer(), type.scale()}};
    case TypeId::kFloat:
    case TypeId::kDouble: return {value.as_real()};
    case TypeId::kVarchar:
    case TypeId::kJson: return {value.as_text()};
    case TypeId::kBlob: return {Cell::Blob{value.as_text()}};
    case TypeId::kUuid: return {spell(value)};
    case TypeId::kDate: return {Cell::Date{static_cast<int32_t>(value.as_integer())}};
    case TypeId::kTime: return {Cell::Time{static_cast<int64_t>(value.as_integer())}};
    case TypeId::kInterval: {
      const Interval interval = value.as_interval();
      return {Cell::Interval{interval.months, interval.days, interval.micros}};
    }
    case TypeId::kList:
    case TypeId::kMap: return {child_cells(value)};
    case TypeId::kStruct: {
      Cell::Struct fields{.values = child_cells(value)};
      for (const Field& field : type.fields()) fields.names.push_back(field.name);
      return {std::move(fields)};
    }
    default: return {static_cast<int64_t>(value.as_integer())};
  }
}

std::vector<Value> parameter_values(std::span<const std::string> names, const Parameters& parameters) {
  std::map<std::string, const Cell*> given;
  for (size_t i = 0; i < parameters.positional.size(); ++i) {
    given[std::to_string(i + 1)] = &parameters.positional[i];
  }
  for (const auto& [name, cell] : parameters.named) given[to_lower(name)] = &cell;

  std::vector<Value> values;
  for (const std::string& name : names) {
    const auto entry = given.extract(name);
    if (!entry) throw Error(ErrorKind::kInvalidInput, "no value was given for the parameter $" + name);
    values.push_back(to_value(*entry.mapped()));
  }
  if (!given.empty()) {
    throw Error(ErrorKind::kInvalidInput, "the statement has no parameter $" + given.begin()->first);
  }
  return values;
}

}  // namespace rabbet
