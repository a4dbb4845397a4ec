#include "base/blocks.h"

#include <pthread.h>

#include <array>
#include <bit>
#include <cstdlib>
#include <mutex>
#include <new>
#include <utility>

#include "base/bits.h"
#include "base/block_heap.h"

namespace rabbet {
namespace {

constexpr size_t kUnitBytes = BlockHeap::kUnitBytes;
// AddressSanitizer must know where each block ends.
constexpr size_t kMaxSystemBytes = __has_feature(address_sanitizer) ? SIZE_MAX : kUnitBytes;
constexpr size_t kMaxBytes = SIZE_MAX / 2;

struct SharedHeap {
  std::mutex mutex;
  BlockHeap heap;
};

// It is never destroyed, as buffers may outlive any static object.
SharedHeap& shared() {
  static SharedHeap* const heap = [] {
    alignas(SharedHeap) static std::array<std::byte, sizeof(SharedHeap)> room;
    const auto unlock = [] { shared().mutex.unlock(); };
    pthread_atfork([] { shared().mutex.lock(); }, unlock, unlock);
    return new (room.data()) SharedHeap();
  }();
  return *heap;
}

// Four classes to each doubling. Each is a unit longer than a round size, which holds a buffer's padding and
// keeps the columns of a batch from sharing cache sets.
struct SizeClass {
  static constexpr size_t kCount = 29;

  size_t index;

  static constexpr SizeClass of(size_t bytes) {
    const size_t units = ceil_div(bytes, kUnitBytes) - 1;
    if (units <= 4) return {units};
    const size_t shift = std::bit_width(units - 1) - 3;
    return {4 * shift + ((units - 1) >> shift) + 1};
  }
  [[nodiscard]] constexpr size_t bytes() const {
    return ((index <= 4 ? index : (4 + index % 4) << (index / 4 - 1)) + 1) * kUnitBytes;
  }
};
constexpr size_t kMaxCachedBytes = SizeClass{SizeClass::kCount - 1}.bytes();
static_assert(kMaxCachedBytes == 257 * kUnitBytes &&
              SizeClass::of(kMaxCachedBytes).index == SizeClass::kCount - 1);
static_assert(SizeClass::of(17 * kUnitBytes).bytes() == 17 * kUnitBytes);
static_assert(SizeClass::of(17 * kUnitBytes + 1).bytes() == 21 * kUnitBytes);

size_t heap_bytes(size_t bytes) {
  return bytes <= kMaxCachedBytes ? SizeClass::of(bytes).bytes() : round_up(bytes, kUnitBytes);
}

// The blocks that this thread freed last, which its processor still holds. Each starts with a link to the
// next.
class ThreadCache {
 public:
  std::byte* pop(SizeClass size) {
    std::byte* const block = lists_[size.index];
    if (block == nullptr) return nullptr;
    lists_[size.index] = load<std::byte*>(block);
    bytes_ -= size.bytes();
    return block;
  }

  // False if the cache is full or closed.
  bool push(std::byte* block, SizeClass size) {
    if (bytes_ >= capacity_) return false;
    store(block, std::exchange(lists_[size.index], block));
    bytes_ += size.bytes();
    return true;
  }

  void flush(BlockHeap& heap) {
    for (size_t index = 0; bytes_ > 0; ++index) {
      while (std::byte* block = pop({index})) heap.free(block, SizeClass{index}.bytes());
    }
  }

  // The cache is closed until a thread first allocates, and again once the thread is ending.
  void open() {
    struct Closer {
      ThreadCache& cache;

      explicit Closer(ThreadCache& opened) : cache(opened) { cache.capacity_ = kCapacityBytes; }
      ~Closer() {
        const std::scoped_lock lock(shared().mutex);
        cache.flush(shared().heap);
        cache.capacity_ = 0;
      }
    };
    thread_local const Closer closer(*this);
  }

 private:
  static constexpr size_t kCapacityBytes = size_t{2} << 20;

  std::array<std::byte*, SizeClass::kCount> lists_ = {};
  size_t bytes_ = 0;
  size_t capacity_ = 0;
};

constinit thread_local ThreadCache cache;

}  // namespace

std::byte* allocate_block(size_t bytes) {
  if (bytes <= kMaxSystemBytes) return static_cast<std::byte*>(std::malloc(bytes));
  if (bytes > kMaxBytes) return nullptr;
  if (std::byte* block = bytes <= kMaxCachedBytes ? cache.pop(SizeClass::of(bytes)) : nullptr) return block;
  cache.open();
  auto& [mutex, heap] = shared();
  const std::scoped_lock lock(mutex);
  if (std::byte* block = heap.allocate(heap_bytes(bytes), BlockHeap::Growth::kForbidden)) return block;
  cache.flush(heap);
  return heap.allocate(heap_bytes(bytes), BlockHeap::Growth::kAllowed);
}

void free_block(std::byte* block, size_t bytes) noexcept {
  if (bytes <= kMaxSystemBytes) return std::free(block);
  const bool is_small = bytes <= kMaxCachedBytes;
  if (is_small && cache.push(block, SizeClass::of(bytes))) return;
  auto& [mutex, heap] = shared();
  const std::scoped_lock lock(mutex);
  if (is_small) cache.flush(heap);
  heap.free(block, heap_bytes(bytes));
}

void trim_blocks(size_t spare_bytes) noexcept {
  auto& [mutex, heap] = shared();
  const std::scoped_lock lock(mutex);
  heap.trim(spare_bytes);
}

}  // namespace rabbet
