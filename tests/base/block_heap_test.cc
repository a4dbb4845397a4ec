#include "base/block_heap.h"

#include <gtest/gtest.h>

#include <cstring>
#include <map>
#include <random>
#include <thread>

#include "base/buffer.h"

namespace rabbet {
namespace {

using enum BlockHeap::Growth;

constexpr size_t kUnit = BlockHeap::kUnitBytes;
constexpr size_t kPage = BlockHeap::kPageBytes;

TEST(BlockHeap, BlocksNeverOverlapAndKeepTheirBytes) {
  std::mt19937_64 random(1);
  BlockHeap heap;
  std::map<std::byte*, size_t> blocks;
  const auto mark_of = [](size_t bytes) { return static_cast<std::byte>(bytes / kUnit | 1); };
  for (int step = 0; step < 5000; ++step) {
    if (blocks.size() > random() % 200) {
      const auto victim = std::next(blocks.begin(), static_cast<ptrdiff_t>(random() % blocks.size()));
      ASSERT_EQ(victim->first[victim->second - 1], mark_of(victim->second));
      heap.free(victim->first, victim->second);
      blocks.erase(victim);
      if (step % 500 == 0) heap.trim(0);
      continue;
    }
    const size_t bytes = (1 + random() % (size_t{1} << random() % 14)) * kUnit;
    std::byte* block = heap.allocate(bytes, kAllowed);
    ASSERT_NE(block, nullptr);
    block[bytes - 1] = mark_of(bytes);
    const auto [entry, is_new] = blocks.emplace(block, bytes);
    ASSERT_TRUE(is_new);
    ASSERT_TRUE(entry == blocks.begin() || std::prev(entry)->first + std::prev(entry)->second <= block);
    ASSERT_TRUE(std::next(entry) == blocks.end() || block + bytes <= std::next(entry)->first);
  }
  for (const auto& [block, bytes] : blocks) heap.free(block, bytes);
  heap.trim(0);
  EXPECT_EQ(heap.resident_bytes(), 0);
}

TEST(BlockHeap, SizesShareAPage) {
  BlockHeap heap;
  EXPECT_EQ(heap.allocate(kUnit, kForbidden), nullptr);
  std::byte* first = heap.allocate(100 * kUnit, kAllowed);
  std::byte* second = heap.allocate(7 * kUnit, kForbidden);
  heap.free(first, 100 * kUnit);
  heap.free(second, 7 * kUnit);
  EXPECT_EQ(heap.allocate(kPage, kForbidden), first);
  EXPECT_EQ(heap.allocate(kUnit, kForbidden), nullptr);
  EXPECT_EQ(heap.resident_bytes(), kPage);
}

TEST(BlockHeap, GrowsInPlaceOfIdlePages) {
  BlockHeap heap;
  for (size_t pages = 40; pages < 400; pages += 40) {
    heap.free(heap.allocate(pages * kPage, kAllowed), pages * kPage);
    EXPECT_LE(heap.resident_bytes(), (pages + pages / 4) * kPage);
  }
  heap.trim(3 * kPage);
  EXPECT_EQ(heap.resident_bytes(), 3 * kPage);
}

TEST(BlockHeap, RefusesWhatTheSystemCannotMap) {
  BlockHeap heap;
  EXPECT_EQ(heap.allocate(size_t{1} << 60, kAllowed), nullptr);
}

TEST(Blocks, BuffersOfEverySizeOutliveTheirThread) {
  std::vector<Buffer> buffers;
  std::thread([&] {
    for (size_t bytes = 1; bytes < 600 * kUnit; bytes += 1 + bytes / 16) {
      Buffer::allocate(bytes);
      buffers.push_back(Buffer::allocate(bytes));
      std::memset(buffers.back().as(), static_cast<int>(bytes), bytes + Buffer::kPadding);
    }
  }).join();
  for (const Buffer& buffer : buffers) {
    EXPECT_EQ(*buffer.as<uint8_t>(), static_cast<uint8_t>(buffer.size()));
    EXPECT_EQ(buffer.as<uint8_t>()[buffer.size() + Buffer::kPadding - 1],
              static_cast<uint8_t>(buffer.size()));
  }
}

}  // namespace
}  // namespace rabbet
