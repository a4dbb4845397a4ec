// A batch as bytes that point at nothing, for the process that wrote them to read back.
#pragma once

#include <span>
#include <string>

#include "vector/batch.h"

namespace rabbet {

// `batch` has no selection. Its lists are written with all the elements that they hold on to.
std::string batch_to_bytes(const Batch& batch);

// The columns are flat, and share `bytes`. What else they need is charged to `pool`.
Batch batch_from_bytes(const Buffer& bytes, std::span<const Type> types, MemoryPool& pool);

}  // namespace rabbet
