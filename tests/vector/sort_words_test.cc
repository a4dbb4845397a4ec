#include "vector/sort_words.h"

#include <gtest/gtest.h>

#include <vector>

namespace rabbet {
namespace {

// Each number below `count`, shuffled, and raised to `floor` if it is less.
std::vector<int64_t> shuffled(int64_t count, int64_t floor) {
  std::vector<int64_t> words(count);
  int64_t* out = words.data();
  for (int64_t i = 0; i < count; ++i) {
    const int64_t word = i * 1'000'003 % count;
    out[i] = word < floor ? floor : word;
  }
  return words;
}

TEST(SortWords, SortsMoreThanOnePiece) {
  constexpr int64_t kCount = (1 << 22) + 5;
  for (const int64_t floor : {int64_t{0}, kCount - 1000}) {
    std::vector<int64_t> words = shuffled(kCount, floor);
    sort_words(words);
    const int64_t* sorted = words.data();
    int64_t misplaced = 0;
    for (int64_t i = 0; i < kCount; ++i) misplaced += sorted[i] != (i < floor ? floor : i) ? 1 : 0;
    EXPECT_EQ(misplaced, 0);
  }
}

TEST(SortWords, SelectsAmongMoreThanOnePiece) {
  constexpr int64_t kCount = (1 << 24) + 5;
  constexpr int64_t kFloor = kCount / 4 * 3;
  std::vector<int64_t> words = shuffled(kCount, kFloor);
  for (const int64_t rank : {kCount - 7, kCount / 2}) {
    select_word(words, rank);
    EXPECT_EQ(words[rank], rank < kFloor ? kFloor : rank);
  }
}

}  // namespace
}  // namespace rabbet
