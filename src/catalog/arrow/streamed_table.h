// Tables whose record batches an application produces while they are scanned. One task at a time draws a
// batch, and all share the work on it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "catalog/table.h"
#include "vector/arrow/stream.h"

namespace rabbet {

// A second scan of such a table may fail, or give other rows.
bool is_streamed(const Table& table);

// All scans read this one stream. Its batches are kept for them, charged to `pool`, unless they prove too
// many.
TablePtr stream_arrow_once(std::vector<Field> schema, std::unique_ptr<ArrowStreamReader> reader,
                           MemoryPool& pool);

// Each scan opens a stream of the columns that it needs.
TablePtr stream_arrow_anew(std::vector<Field> schema, std::optional<uint64_t> estimated_rows,
                           std::function<void(std::span<const size_t>, ArrowArrayStream&)> open);

}  // namespace rabbet
