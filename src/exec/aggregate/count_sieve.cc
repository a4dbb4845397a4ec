#include "exec/aggregate/count_sieve.h"

#include <algorithm>

namespace rabbet {
namespace {

constexpr uint64_t kMaxTotal = UINT8_MAX;

Buffer words_of(const Page& page, size_t offset) {
  Buffer words = Buffer::of<uint64_t>(page.row_count);
  page.packing->unpack_words(page.rows.as(), page.row_count, offset, words.as<uint64_t>());
  return words;
}

}  // namespace

void CountFloor::note_groups(States counts, size_t groups) {
  if (demand_.highest == 0) return;
  const std::scoped_lock lock(mutex_);
  for (size_t group = 0; group < groups; ++group) {
    const uint64_t count = counts.at<uint64_t>(group);
    if (highest_.size() == demand_.highest && count <= highest_.top()) continue;
    highest_.push(count);
    if (highest_.size() > demand_.highest) highest_.pop();
  }
  if (highest_.size() == demand_.highest) floor_ = highest_.top() + (demand_.keeps_ties ? 0 : 1);
}

bool CountSieve::add_up(const Partition& pages, const CountFloor& floor) {
  least_ = std::min(floor.get(), kMaxTotal);
  const auto is_at_hand = [](const Page& page) { return page.packing && !page.is_spilled(); };
  if (least_ < 2 || !std::ranges::all_of(pages, is_at_hand)) return false;

  // The lower the floor, the fewer rows must share a total for most totals to stay below it.
  size_t rows = 0;
  for (const Page& page : pages) rows += page.row_count;
  const size_t count = std::bit_ceil(rows * (least_ < 4 ? 8 : 1) + 1);
  if (totals_.size() < count) {
    if (count > pool_.free_bytes() / 256) return false;
    totals_ = Buffer::allocate(count, &pool_);
  }
  auto* totals = totals_.as<uint8_t>();
  const size_t mask = mask_ = std::min<size_t>(count - 1, UINT32_MAX);
  std::memset(totals, 0, count);
  for (const Page& page : pages) {
    const Buffer hashes = words_of(page, 0);
    const Buffer counts = words_of(page, layout_.state_offset(floor.call()));
    for (const auto* hash = hashes.as<uint64_t>();
         const uint64_t more : std::span(counts.as<uint64_t>(), page.row_count)) {
      uint8_t& total = totals[*hash++ & mask];
      total = std::min(total + more, kMaxTotal);
    }
  }
  return true;
}

RowSpan CountSieve::sift(const Page& page) {
  const Buffer hashes = words_of(page, 0);
  Selection passed(page.row_count);
  uint32_t* next = passed.data();
  const uint8_t* totals = totals_.as<uint8_t>();
  for (uint32_t row = 0; const uint64_t hash : std::span(hashes.as<uint64_t>(), page.row_count)) {
    *next = row++;
    next += totals[hash & mask_] >= least_ ? 1 : 0;
  }
  passed.truncate(next - passed.data());

  const size_t packed_bytes = page.packing->packed_bytes();
  const Buffer packed = Buffer::allocate(passed.size() * packed_bytes);
  for (std::byte* to = packed.as(); const uint32_t row : passed) {
    copy_row(std::exchange(to, to + packed_bytes), page.rows.as() + row * packed_bytes, packed_bytes);
  }
  sifted_ = Buffer::allocate(passed.size() * layout_.row_bytes());
  const RowSpan rows{sifted_.as(), layout_.row_bytes(), passed.size()};
  page.packing->unpack(packed.as(), rows);
  return rows;
}

}  // namespace rabbet
