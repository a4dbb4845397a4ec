// A heap that touches as few huge pages as it can.
//
// The system clears each page on its first touch, which for a short query costs more than the query. A
// general allocator keeps pages apart for each size and thread. Here all sizes share them: a block takes the
// first gap that fits, and a freed one merges with its neighbours.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace rabbet {

// Use from one thread at a time. Sizes are whole units.
class BlockHeap {
 public:
  static constexpr size_t kUnitBytes = 1024;
  static constexpr size_t kPageBytes = size_t{2} << 20;
  enum class Growth : uint8_t { kForbidden, kAllowed };

  BlockHeap();
  BlockHeap(const BlockHeap&) = delete;
  BlockHeap& operator=(const BlockHeap&) = delete;
  ~BlockHeap();

  // Null if the system has no memory, or if the block would touch a new page and that is forbidden. New pages
  // take the place of idle ones, where those are many.
  std::byte* allocate(size_t bytes, Growth growth);
  void free(std::byte* block, size_t bytes) noexcept;
  // Gives pages that hold no block back to the system, but for `spare_bytes` of them.
  void trim(size_t spare_bytes) noexcept;

  // Of the pages that blocks have touched, and the system has not got back.
  [[nodiscard]] size_t resident_bytes() const { return resident_pages_ * kPageBytes; }

 private:
  class Region;

  Region* add_region(size_t bytes);
  void release_idle(size_t pages) noexcept;

  // By descending address, which is the order in which Linux hands them out.
  std::vector<std::unique_ptr<Region>> regions_;
  size_t resident_pages_ = 0;
  size_t idle_pages_ = 0;  // Resident, and without a block.
};

}  // namespace rabbet
