#include "vector/sort_words.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>

#include "base/hash.h"
#include "base/long_loops.h"

namespace rabbet {
namespace {

// Each takes some 30 ms. Dividing is slower than either, so only more than this is divided.
constexpr size_t kMaxSortedBytes = size_t{32} << 20;
constexpr size_t kMaxSelectedBytes = size_t{128} << 20;

// Moves the words that pass to the front, without a branch on them, and returns how many they are.
template <typename Word, typename Passes>
size_t move_to_front(std::span<Word> words, Passes passes) {
  size_t front = 0;
  for_each_step(words.size(), [&](size_t i) {
    const Word word = words[i];
    words[i] = words[front];
    words[front] = word;
    front += passes(word) ? 1 : 0;
  });
  return front;
}

template <typename Word>
struct Halves {
  std::span<Word> low;
  std::span<Word> high;  // Any words between the two are in their places.
};

template <typename Word>
Halves<Word> divide(std::span<Word> words) {
  std::array<Word, 255> sample;
  for (size_t i = 0; i < sample.size(); ++i) sample[i] = words[hash_word(words.size() + i) % words.size()];
  std::sort(sample.begin(), sample.end());
  const Word pivot = sample[sample.size() / 2];
  const size_t below = move_to_front(words, [=](Word word) { return word < pivot; });
  const std::span<Word> rest = words.subspan(below);
  if (below >= words.size() / 4) return {words.first(below), rest};
  // Many equal the pivot, and would come round again.
  return {words.first(below), rest.subspan(move_to_front(rest, [=](Word word) { return !(pivot < word); }))};
}

template <typename Word>
void sort_any(std::span<Word> words) {
  while (words.size_bytes() > kMaxSortedBytes) {
    const Halves<Word> halves = divide(words);
    sort_any(halves.low);
    words = halves.high;
  }
  if (words.size() > kStepsBetweenChecks) check_interrupt();
  if (words.size() > 1) hwy::VQSort(words.data(), words.size(), hwy::SortAscending());
}

}  // namespace

void sort_words(std::span<int64_t> words) { sort_any(words); }
void sort_words(std::span<uint64_t> words) { sort_any(words); }
void sort_words(std::span<hwy::uint128_t> words) { sort_any(words); }

void select_word(std::span<int64_t> words, size_t rank) {
  const int64_t* const place = &words[rank];
  while (words.size_bytes() > kMaxSelectedBytes) {
    const auto [low, high] = divide(words);
    if (place >= low.data() + low.size() && place < high.data()) return;
    words = place < high.data() ? low : high;
  }
  hwy::VQSelect(words.data(), words.size(), place - words.data(), hwy::SortAscending());
}

}  // namespace rabbet
