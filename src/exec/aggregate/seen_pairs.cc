#include "exec/aggregate/seen_pairs.h"

#include <algorithm>

namespace rabbet {
namespace {

constexpr size_t kMaxNumbers = size_t{1} << 16;
constexpr size_t kTileGroups = 256;
constexpr size_t kTileValues = 512;  // A cache line for each group.
constexpr size_t kWordBits = 64;
constexpr size_t kTileWords = kTileGroups * kTileValues / kWordBits;

// A row's share of a tile costs far less than hashing its pair would.
constexpr size_t kRowsPerTile = 1024;
constexpr size_t kFreeTiles = 16;

}  // namespace

SeenPairs::SeenPairs(std::vector<Type> key_types, std::vector<Type> value_types, size_t limit,
                     size_t max_bytes, MemoryPool& pool)
    : limit_(std::min({limit, kMaxNumbers, max_bytes / 256})),
      tiles_across_(ceil_div(limit_, kTileValues)),
      groups_(std::move(key_types), limit_, max_bytes / 4, pool),
      values_(std::move(value_types), limit_, max_bytes / 4, pool),
      tiles_(Buffer::zeroed(ceil_div(limit_, kTileGroups) * tiles_across_ * sizeof(uint64_t*), &pool)),
      max_tiles_(max_bytes / 2 / (kTileWords * sizeof(uint64_t))),
      arena_(&pool) {}

SeenPairs::Verdict SeenPairs::mark(Rows groups, Rows values) {
  const size_t rows = groups.size();
  const size_t affordable = std::min(max_tiles_, kFreeTiles + (rows_ += rows) / kRowsPerTile);
  const Buffer word_buffer = Buffer::of<uint64_t*>(rows);
  auto** words = word_buffer.as<uint64_t*>();
  Verdict verdict{Selection(rows), Selection(rows)};

  // First the words are fetched, then read, and only then written, since an atomic write waits for all else.
  uint64_t all_seen = UINT64_MAX;
  uint32_t* unknown = verdict.unknown.data();
  for (size_t row = 0; row < rows; ++row) {
    const size_t group = groups[row];
    const size_t value = values[row];
    uint64_t* tile = nullptr;
    if (std::max(group, value) < limit_) {
      const size_t index = group / kTileGroups * tiles_across_ + value / kTileValues;
      tile = std::atomic_ref(tiles_.as<uint64_t*>()[index]).load(std::memory_order_acquire);
      if (tile == nullptr && tile_count_.load(std::memory_order_relaxed) < affordable)
        tile = make_tile(index);
    }
    if (tile == nullptr) {
      *unknown++ = row;
      words[row] = &all_seen;
      continue;
    }
    words[row] = tile + (group % kTileGroups * kTileValues + value % kTileValues) / kWordBits;
    __builtin_prefetch(words[row]);
  }
  verdict.unknown.truncate(unknown - verdict.unknown.data());

  const auto bit_of = [=](size_t row) { return uint64_t{1} << values[row] % kWordBits; };
  uint32_t* unseen = verdict.first.data();
  for (size_t row = 0; row < rows; ++row) {
    *unseen = row;
    unseen += (std::atomic_ref(*words[row]).load(std::memory_order_relaxed) & bit_of(row)) == 0 ? 1 : 0;
  }
  uint32_t* first = verdict.first.data();
  for (const uint32_t row : std::span(first, unseen)) {
    const uint64_t bit = bit_of(row);
    *first = row;
    first += (std::atomic_ref(*words[row]).fetch_or(bit, std::memory_order_relaxed) & bit) == 0 ? 1 : 0;
  }
  verdict.first.truncate(first - verdict.first.data());
  return verdict;
}

uint64_t* SeenPairs::make_tile(size_t index) {
  const std::scoped_lock lock(mutex_);
  const std::atomic_ref tile(tiles_.as<uint64_t*>()[index]);
  if (tile.load() == nullptr) {
    auto* words = arena_.allocate_array<uint64_t>(kTileWords);
    std::fill_n(words, kTileWords, 0);
    tile.store(words);
    ++tile_count_;
  }
  return tile.load();
}

void SeenPairs::close() {
  groups_.close();
  values_.close();
  max_tiles_ = 0;
}

}  // namespace rabbet
