// The rows of one Arrow array that are being imported, and the readers of those without children.
#pragma once

#include "vector/arrow/format.h"
#include "vector/vector.h"

namespace rabbet {

// Arrow leaves the slots of NULLs undefined, so nothing may follow from what they hold.
struct ArrowSlice {
  const ArrowFormat& format;
  const ArrowArray& array;
  const KeepAlive& owner;
  size_t first = 0;  // In the array's buffers.
  size_t rows = 0;   // At least one.
  Buffer validity;

  [[nodiscard]] bool is_valid(size_t row) const { return !validity || validity.as<uint8_t>()[row] != 0; }
  [[nodiscard]] const char* buffer(size_t index) const {
    return static_cast<const char*>(array.buffers[index]);
  }
  [[nodiscard]] const char* slot(size_t row, size_t index = 1) const {
    return buffer(index) + (first + row) * format.width;
  }
  // In a buffer of offsets or lengths.
  [[nodiscard]] uint64_t offset(size_t row, size_t index = 1) const {
    return format.width == sizeof(int32_t) ? load<uint32_t>(slot(row, index))
                                           : load<uint64_t>(slot(row, index));
  }
  // The rows of the array that follow these.
  [[nodiscard]] size_t rows_after() const { return array.offset + array.length - first - rows; }

  // A byte for each of these rows' bits.
  [[nodiscard]] Buffer unpack_bits(size_t index) const;
  // The producer's own memory if that is aligned and enough bytes follow to serve as padding, or else a copy.
  [[nodiscard]] Buffer share(const char* data, size_t bytes, size_t bytes_after, size_t alignment) const;

  [[noreturn]] void refuse(const std::string& what) const;
};

// These leave the validity to the caller.
Vector import_fixed_width(const ArrowSlice& slice);
Vector import_strings(const ArrowSlice& slice);

}  // namespace rabbet
