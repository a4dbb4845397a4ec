#include "function/coercion.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/error.h"

namespace rabbet {
namespace {

using enum TypeId;

constexpr int kLiteralDiscount = 90;
constexpr int kStringLiteralCost = 20;

// Where several overloads would do, the cheapest target wins.
int target_cost(const Type& to) {
  switch (to.id()) {
    case kBigInt: return 101;
    case kInteger: return 102;
    case kHugeInt: return 103;
    case kDouble: return 104;
    case kDecimal: return 105;
    case kTimestampNs: return 119;
    case kTimestamp: return 120;
    case kTimestampMs: return 121;
    case kTimestampS: return 122;
    case kTimestampTz: return 123;
    case kVarchar: return 149;
    case kList:
    case kStruct:
    case kMap: return 160;
    case kJson: return 170;
    default: return 110;
  }
}

bool is_temporal(const Type& type) { return type.id() == kDate || type.is_timestamp(); }
bool is_row(const Type& type) { return type.fields().empty() || type.fields()[0].name.empty(); }
bool is_string_literal(const Argument& argument) { return argument.literal && argument.type.is_text(); }
bool is_integer_literal(const Argument& argument) { return argument.literal && argument.type.is_integral(); }

bool literal_fits(const Argument& literal, const Type& type) {
  if (!is_integer_literal(literal)) return false;
  const Int128 value = literal.literal->as_integer();
  return type.is_floating() || (type.is_integral() && type.range().contains({value, value}));
}

// Between different kinds of type that are not nested.
bool widens(const Type& from, const Type& to) {
  if (from.is_integral() && to.is_integral()) return to.range().contains(from.range());
  if (from.is_numeric()) return to.is_numeric() && !to.is_integral() && to.id() > from.id();
  if (from.id() == kTimestampNs) return to.id() == kTimestamp;
  return is_temporal(from) && is_temporal(to) && to.id() > from.id();
}

const Field* find_field(std::span<const Field> fields, std::string_view name) {
  const auto found = std::ranges::find_if(
      fields, [&](const Field& field) { return equals_ignoring_case(field.name, name); });
  return found == fields.end() ? nullptr : &*found;
}

std::optional<int> fields_cost(const Type& from, const Type& to) {
  if (from.fields().size() != to.fields().size()) return std::nullopt;
  const bool by_position = is_row(from) || is_row(to);
  int total = 1;
  for (size_t i = 0; i < from.fields().size(); ++i) {
    const Field* target = by_position ? &to.fields()[i] : find_field(to.fields(), from.fields()[i].name);
    const auto cost =
        target != nullptr ? implicit_cast_cost(from.fields()[i].type, target->type) : std::nullopt;
    if (!cost) return std::nullopt;
    total += *cost;
  }
  return total;
}

// When values meet, these say how far to go for a type.
enum class Meeting : uint8_t {
  kColumn,
  kForcedColumn,
  kOrdering,  // Decimals keep every fractional digit, here and below.
  kEquality,  // Forced, and text gives way to what it meets.
};

std::optional<Type> meet(const Type& a, const Type& b, Meeting meeting);

Type meet_decimals(const Type& a, const Type& b, Meeting meeting) {
  const Type left = decimal_holding(a);
  const Type right = decimal_holding(b);
  const int whole = std::max(left.precision() - left.scale(), right.precision() - right.scale());
  int scale = std::max(left.scale(), right.scale());
  if (meeting < Meeting::kOrdering && a.is_decimal() && b.is_decimal()) {
    scale = std::min(scale, kMaxDecimalDigits - whole);
  }
  return Type::decimal(std::min(whole + scale, kMaxDecimalDigits), scale);
}

Type meet_numbers(const Type& a, const Type& b, Meeting meeting) {
  if (a.is_floating() || b.is_floating()) return std::max(a.id(), b.id());
  if (a.is_decimal() || b.is_decimal()) return meet_decimals(a, b, meeting);
  const Range range = a.range().united(b.range());
  for (const Type& candidate : {a, b, Type(kSmallInt), Type(kInteger), Type(kBigInt)}) {
    if (candidate.range().contains(range)) return candidate;
  }
  return kHugeInt;
}

std::optional<Type> meet_structs(const Type& a, const Type& b, Meeting meeting) {
  const bool by_position = is_row(a) || is_row(b);
  if (by_position && a.fields().size() != b.fields().size()) return std::nullopt;
  std::vector<Field> fields(a.fields().begin(), a.fields().end());
  for (size_t i = 0; i < b.fields().size(); ++i) {
    const Field& theirs = b.fields()[i];
    const Field* ours = by_position ? &a.fields()[i] : find_field(a.fields(), theirs.name);
    if (ours == nullptr) {
      fields.push_back(theirs);
      continue;
    }
    const std::optional<Type> type = meet(ours->type, theirs.type, meeting);
    if (!type) return std::nullopt;
    fields[ours - a.fields().data()] = {ours->name.empty() ? theirs.name : ours->name, *type};
  }
  return Type::structure(std::move(fields));
}

std::optional<Type> meet_nested(const Type& a, const Type& b, Meeting meeting) {
  if (a.id() == kStruct) return meet_structs(a, b, meeting);
  const std::optional<Type> element = meet(a.element(), b.element(), meeting);
  if (!element) return std::nullopt;
  return a.id() == kList ? Type::list(*element)
                         : Type::map(element->fields()[0].type, element->fields()[1].type);
}

// Of two types that do not meet, the one that ranks higher is forced on the other.
int generality(const Type& type, Meeting meeting) {
  if (type.is_text()) return meeting == Meeting::kEquality ? 0 : 100;
  if (type.id() == kBlob || type.id() == kUuid || type.is_nested()) return 100 + static_cast<int>(type.id());
  return static_cast<int>(type.id() == kTime ? kUuid : type.id());
}

std::optional<Type> meet(const Type& a, const Type& b, Meeting meeting) {
  if (a == b || b.id() == kNull) return a;
  if (a.id() == kNull) return b;
  if (a.is_numeric() && b.is_numeric()) return meet_numbers(a, b, meeting);
  if (a.is_nested() && a.id() == b.id()) return meet_nested(a, b, meeting);
  if (a.id() == kBoolean && b.is_integral()) return b;
  if (b.id() == kBoolean && a.is_integral()) return a;
  if (a.is_text() && b.is_text()) return meeting >= Meeting::kOrdering ? kVarchar : kJson;
  if (a.id() == kJson || b.id() == kJson) return kJson;
  if (is_temporal(a) && is_temporal(b)) return std::max(a.id(), b.id());
  if (meeting == Meeting::kColumn || meeting == Meeting::kOrdering) return std::nullopt;
  return generality(a, meeting) > generality(b, meeting) ? a : b;
}

// A literal adapts only to its neighbour: what two arguments meet in is a plain type.
std::optional<Type> meet(const Argument& a, const Argument& b, Meeting meeting) {
  if (a.type.id() == kNull) return b.type;
  if (b.type.id() == kNull) return a.type;
  if (is_string_literal(a)) return b.type;
  if (is_string_literal(b)) return a.type;
  if (!b.literal && literal_fits(a, b.type)) return b.type;
  if (!a.literal && literal_fits(b, a.type)) return a.type;
  return meet(a.type, b.type, meeting);
}

// On failure, `clash` says which two types did not meet.
std::optional<Type> meet_all(std::span<const Argument> arguments, Meeting meeting, std::string& clash) {
  if (arguments.empty()) return Type();
  Argument met{arguments[0].type, arguments[0].literal};
  for (const Argument& argument : arguments.subspan(1)) {
    std::optional<Type> type = meet(met, argument, meeting);
    if (!type) {
      clash = met.type.name() + " and " + argument.type.name();
      return std::nullopt;
    }
    met = {std::move(*type)};
  }
  return met.type;
}

Type require_meeting(std::span<const Argument> arguments, Meeting meeting) {
  std::string clash;
  if (std::optional<Type> type = meet_all(arguments, meeting, clash)) return std::move(*type);
  const char* verb = meeting >= Meeting::kOrdering ? "compare" : "mix";
  throw Error(ErrorKind::kBind, std::string("cannot ") + verb + " values of type " + clash)
      .hint("Add an explicit cast.");
}

}  // namespace

std::optional<int> implicit_cast_cost(const Type& from, const Type& to) {
  if (from == to || (from.is_decimal() && to.is_decimal())) return 0;
  if (from.id() == kNull || to.id() == kJson) return target_cost(to);
  if (from.id() == kJson && to.id() == kVarchar) return 1;
  if (from.is_nested() && from.id() == to.id()) {
    return from.id() == kStruct ? fields_cost(from, to) : implicit_cast_cost(from.element(), to.element());
  }
  // Nanoseconds span only the years 1677 to 2262, so coarser timestamps go to microseconds if they can.
  if (to.id() == kTimestampNs && (from.id() == kTimestampS || from.id() == kTimestampMs)) {
    return target_cost(kTimestamp) + 1;
  }
  if (widens(from, to)) return target_cost(to);
  return std::nullopt;
}

std::optional<int> implicit_cast_cost(const Argument& from, const Type& to) {
  if (is_string_literal(from)) return to.id() == kVarchar ? 1 : kStringLiteralCost;
  if (from.type != to && literal_fits(from, to)) return target_cost(to) - kLiteralDiscount;
  return implicit_cast_cost(from.type, to);
}

Type decimal_holding(const Type& type) {
  if (type.is_decimal()) return type;
  int digits = 1;
  while (digits < kMaxDecimalDigits && kPowersOfTen[digits] <= type.range().max) ++digits;
  return Type::decimal(digits, 0);
}

std::optional<Type> try_common_type(const Type& a, const Type& b) { return meet(a, b, Meeting::kColumn); }

std::optional<Type> try_common_type(std::span<const Argument> arguments) {
  std::string clash;
  return meet_all(arguments, Meeting::kColumn, clash);
}

Type common_type(std::span<const Argument> arguments) { return require_meeting(arguments, Meeting::kColumn); }

Type forced_common_type(std::span<const Argument> arguments) {
  return require_meeting(arguments, Meeting::kForcedColumn);
}

Type comparison_type(std::span<const Argument> arguments, bool is_equality) {
  return require_meeting(arguments, is_equality ? Meeting::kEquality : Meeting::kOrdering);
}

}  // namespace rabbet
