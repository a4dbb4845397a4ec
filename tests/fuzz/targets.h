// The fuzzers' entry points. Each takes any bytes, and throws a Finding or crashes if Rabbet mishandles them.
#pragma once

#include <array>
#include <stdexcept>
#include <string_view>

namespace rabbet::fuzz {

struct Finding : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void check_sql(std::string_view input);
void check_parquet(std::string_view input);
void check_snappy(std::string_view input);
void check_text(std::string_view input);
void check_statistics(std::string_view input);

struct Target {
  std::string_view name;
  void (*check)(std::string_view input);
};

inline constexpr auto kTargets = std::to_array<Target>({{"sql", check_sql},
                                                        {"parquet", check_parquet},
                                                        {"snappy", check_snappy},
                                                        {"text", check_text},
                                                        {"statistics", check_statistics}});

}  // namespace rabbet::fuzz
