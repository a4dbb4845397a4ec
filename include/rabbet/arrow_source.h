// Ways for an application to offer Arrow data as a table: see Connection::register_arrow.
//
// The functions here, those of their streams, and the `release` of each array may be called on any thread.
// A function that fails throws Error. A schema is only read during the call that registers the table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "rabbet/arrow_abi.h"

namespace rabbet {

// When a stream's batches are drawn.
enum class ArrowReading : uint8_t {
  kAtOnce,  // And kept, which suits data that is in memory anyway.
  // As queries need them. They are kept for further scans while they take no more than 256 MiB and an eighth
  // of the memory limit; past that, another scan is an error.
  kOnDemand,
};

// A column that costs something to bring into Arrow's form, and so is left alone until a query reads it.
struct ArrowColumnSource {
  std::string name;
  const ArrowSchema* schema = nullptr;
  // Gives a stream of the column's values, which are kept. It is called again only if it failed.
  std::function<void(ArrowArrayStream& out)> load;
};

// Rows that can be produced again for each scan, and are never kept.
struct ArrowScanSource {
  const ArrowSchema* schema = nullptr;  // Of all columns, as a struct.
  std::optional<uint64_t> estimated_rows;
  // Gives a stream of record batches with these columns, which ascend and are at least one.
  std::function<void(std::span<const size_t> columns, ArrowArrayStream& out)> open;
};

}  // namespace rabbet
