// Limits on the size of input that more than one stage checks. docs/reliability.md lists all limits.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "rabbet/error.h"

namespace rabbet {

// Of a table, a file or a query. It also bounds the fields of one type, at all levels together.
inline constexpr size_t kMaxColumns = 100'000;

inline std::string too_many_columns(std::string_view subject) {
  return std::string(subject) + " has more than the limit of " + std::to_string(kMaxColumns) + " columns";
}

inline void check_column_count(size_t columns, std::string_view subject) {
  if (columns > kMaxColumns) throw Error(ErrorKind::kNotSupported, too_many_columns(subject));
}

}  // namespace rabbet
