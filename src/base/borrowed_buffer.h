#pragma once

#include <cstddef>

#include "base/buffer.h"

namespace rabbet {

// A Buffer over memory that `owner` keeps alive and nobody writes to. Buffer::kPadding bytes past its end
// must be readable.
Buffer borrow_buffer(const KeepAlive& owner, const void* data, size_t bytes);

}  // namespace rabbet
