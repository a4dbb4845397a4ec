#pragma once

#include <compare>
#include <string>
#include <variant>
#include <vector>

#include "vector/interval.h"
#include "vector/type.h"

namespace rabbet {

// One typed value that owns its contents: for constants and statistics, never for a loop over rows.
class Value {
 public:
  // NULL.
  explicit Value(Type type = {}) : type_(std::move(type)) {}
  // By assignment: libstdc++ crashes if the copy constructor of a variant of just these types throws.
  Value(const Value& other) : type_(other.type_) { data_ = other.data_; }  // NOLINT(*-member-initializer)
  Value(Value&&) = default;
  Value& operator=(const Value&) = default;
  Value& operator=(Value&&) = default;

  static Value boolean(bool value) { return {TypeId::kBoolean, Int128{value ? 1 : 0}}; }
  // Any type that is stored as an integer, given as it is stored.
  static Value integer(Type type, Int128 value) { return {std::move(type), value}; }
  static Value bigint(int64_t value) { return integer(TypeId::kBigInt, value); }
  static Value real(Type type, double value) { return {std::move(type), value}; }
  static Value text(std::string value, Type type = TypeId::kVarchar) {
    return {std::move(type), std::move(value)};
  }
  static Value interval(Interval value) { return {TypeId::kInterval, value}; }
  // A list's elements, a struct's fields or a map's entries.
  static Value nested(Type type, std::vector<Value> children) {
    return {std::move(type), std::move(children)};
  }

  [[nodiscard]] const Type& type() const { return type_; }
  [[nodiscard]] bool is_null() const { return data_.index() == 0; }
  [[nodiscard]] bool as_bool() const { return as_integer() != 0; }
  [[nodiscard]] Int128 as_integer() const { return std::get<Int128>(data_); }
  [[nodiscard]] double as_real() const { return std::get<double>(data_); }
  [[nodiscard]] const std::string& as_text() const { return std::get<std::string>(data_); }
  [[nodiscard]] Interval as_interval() const { return std::get<Interval>(data_); }
  [[nodiscard]] const std::vector<Value>& children() const { return std::get<std::vector<Value>>(data_); }

  // Whether nothing could tell the two apart: NULL equals NULL, but 0.0 differs from -0.0.
  bool operator==(const Value& other) const;
  [[nodiscard]] uint64_t hash() const;

 private:
  using Data = std::variant<std::monostate, Int128, double, std::string, Interval, std::vector<Value>>;
  Value(Type type, Data data) : type_(std::move(type)), data_(std::move(data)) {}

  Type type_;
  Data data_;
};

// SQL's order for two values of one type, with NULL last.
std::weak_ordering compare(const Value& a, const Value& b);

}  // namespace rabbet
