#pragma once

#include <string>

#include "io/byte_source.h"

namespace rabbet {

// Reads a pipe to its end, into a temporary file: a table's bytes are read more than once, and out of order.
ByteSourcePtr copy_pipe(const std::string& path, const std::string& temp_directory);

}  // namespace rabbet
