// A row's id is its position among the rows of a hash table.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/error.h"

namespace rabbet {

inline constexpr uint32_t kNoRow = UINT32_MAX;

inline void require_ids_for(size_t rows) {
  if (rows > size_t{1} << 31) {
    throw Error(ErrorKind::kOutOfRange, "a hash table cannot hold more than 2,147,483,648 keys");
  }
}

}  // namespace rabbet
