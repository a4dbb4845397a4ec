#pragma once

#include "vector/vector.h"

namespace rabbet {

// About the bytes of the values, if each row had a copy of its own. It looks at only a few rows, whatever the
// size of the column or its dictionary, and so may miss a rare long value.
size_t sampled_bytes(const Vector& column);

}  // namespace rabbet
