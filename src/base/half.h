#pragma once

#include <hwy/base.h>

#include <bit>
#include <cmath>
#include <cstdint>

namespace rabbet {

// The value of a 16-bit floating-point number.
inline float widen_half(uint16_t bits) {
  constexpr uint16_t kExponent = 0x7C00;
  // Highway's portable conversion leaves out the infinities and NaN.
  if ((bits & kExponent) != kExponent) return hwy::F32FromF16(std::bit_cast<hwy::float16_t>(bits));
  return std::copysign((bits & 0x3FF) != 0 ? NAN : INFINITY, static_cast<float>(static_cast<int16_t>(bits)));
}

}  // namespace rabbet
