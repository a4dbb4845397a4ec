#pragma once

#include <cstdint>

namespace rabbet::cli {

enum ExitCode : uint8_t { kSuccess = 0, kQueryFailed = 1, kWrongCall = 2, kInterrupted = 130 };

}  // namespace rabbet::cli
