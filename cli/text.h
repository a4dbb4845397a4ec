// What the program does to ASCII text, whatever the locale.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace rabbet::cli {

inline constexpr std::string_view kSpaces = " \t\r\n";

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

inline bool starts_ignoring_case(std::string_view text, std::string_view start) {
  return lower_case(text.substr(0, start.size())) == lower_case(start);
}

inline std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

inline std::string in_quotes(std::string_view text) { return '"' + std::string(text) + '"'; }

// Such as "1 row" or "2 rows".
inline std::string counted(size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace rabbet::cli
