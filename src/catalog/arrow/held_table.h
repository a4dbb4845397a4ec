// Tables over Arrow arrays in an application's memory. A scan converts only its own columns, a batch at a
// time.
#pragma once

#include <functional>
#include <vector>

#include "catalog/table.h"
#include "vector/arrow/stream.h"

namespace rabbet {

// Holds the rest of the reader's record batches, whose columns `schema` names.
TablePtr hold_arrow_records(std::vector<Field> schema, ArrowStreamReader& reader);

// Each of `loaders` gives a stream of one column's values, and is called when that column is first read.
TablePtr hold_arrow_columns(std::vector<Field> schema, uint64_t rows,
                            std::vector<std::function<void(ArrowArrayStream&)>> loaders);

}  // namespace rabbet
