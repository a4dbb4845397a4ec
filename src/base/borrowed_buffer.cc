#include "base/borrowed_buffer.h"

namespace rabbet {
namespace {

struct Storage;

}  // namespace

// Buffer has no public way to adopt memory. As one of its members, this can hand out the pointer itself.
template <>
Storage* Buffer::as<Storage>() const {
  return reinterpret_cast<Storage*>(const_cast<std::shared_ptr<std::byte>*>(&data_));
}

Buffer borrow_buffer(const KeepAlive& owner, const void* data, size_t bytes) {
  Buffer buffer;
  *reinterpret_cast<std::shared_ptr<std::byte>*>(buffer.as<Storage>()) = {
      owner, static_cast<std::byte*>(const_cast<void*>(data))};
  return buffer.slice(0, bytes);
}

}  // namespace rabbet
