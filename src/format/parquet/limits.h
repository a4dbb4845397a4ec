// The largest parts of a Parquet file that are read.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/memory_pool.h"
#include "rabbet/error.h"

namespace rabbet::parquet {

inline constexpr uint64_t kMaxFooterBytes = uint64_t{256} << 20;
// As stored, decompressed or decoded. The writer stays below it.
inline constexpr uint64_t kMaxPageBytes = uint64_t{1792} << 20;

inline void check_size(std::string_view part, uint64_t bytes, uint64_t limit) {
  if (bytes <= limit) return;
  throw Error(ErrorKind::kNotSupported,
              std::string(part) + " is larger than the limit of " + describe_bytes(limit));
}

}  // namespace rabbet::parquet
