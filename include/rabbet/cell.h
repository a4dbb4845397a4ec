#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace rabbet {

// One value: a cell of a result, or a parameter of a statement.
struct Cell {
  using Null = std::monostate;
  // units / 10^scale. HUGEINT and UBIGINT come as this too, with a scale of 0.
  struct Decimal {
    __int128 units = 0;
    int scale = 0;
    bool operator==(const Decimal&) const = default;
  };
  struct Blob {
    std::string bytes;
    bool operator==(const Blob&) const = default;
  };
  // Dates and timestamps count from 1970-01-01. The largest count and its negation are the infinities.
  struct Date {
    int32_t days = 0;
    bool operator==(const Date&) const = default;
  };
  struct Timestamp {
    int64_t ticks = 0;
    int64_t ticks_per_second = 1'000'000;  // 1, 10^3, 10^6 or 10^9.
    bool has_time_zone = false;            // If so, the ticks are microseconds in UTC.
    bool operator==(const Timestamp&) const = default;
  };
  struct Time {
    int64_t micros = 0;
    bool operator==(const Time&) const = default;
  };
  struct Interval {
    int32_t months = 0;
    int32_t days = 0;
    int64_t micros = 0;
    bool operator==(const Interval&) const = default;
  };
  // A map is a list of structs, each with a key and a value.
  using List = std::vector<Cell>;
  struct Struct {
    std::vector<std::string> names;
    std::vector<Cell> values;
    bool operator==(const Struct&) const = default;
  };
  // Only parameters take these two forms.
  struct Uuid {
    std::string text;
    bool operator==(const Uuid&) const = default;
  };
  struct Map {
    std::vector<Cell> keys;
    std::vector<Cell> values;
    bool operator==(const Map&) const = default;
  };

  // The string is UTF-8: VARCHAR, JSON or a UUID.
  std::variant<Null, bool, int64_t, double, std::string, Decimal, Blob, Date, Timestamp, Time, Interval, List,
               Struct, Uuid, Map>
      value;

  [[nodiscard]] bool is_null() const { return value.index() == 0; }
  // Throws std::bad_variant_access if the cell holds something else.
  template <typename T>
  [[nodiscard]] const T& as() const {
    return std::get<T>(value);
  }
  bool operator==(const Cell&) const = default;
};

// The values of a statement's parameters.
struct Parameters {
  std::vector<Cell> positional;       // For ? and $1.
  std::map<std::string, Cell> named;  // For $name.
};

}  // namespace rabbet
