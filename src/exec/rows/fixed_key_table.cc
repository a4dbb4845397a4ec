#include "exec/rows/fixed_key_table.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "exec/rows/key_equality.h"

namespace rabbet {
namespace {

uint64_t make_slot(uint32_t hash, size_t id) { return uint64_t{hash} << 32 | (id + 1); }
uint32_t slot_hash(uint64_t slot) { return slot >> 32; }
uint32_t slot_id(uint64_t slot) { return static_cast<uint32_t>(slot) - 1; }

size_t slots_for(size_t rows) {
  require_ids_for(rows);
  return std::bit_ceil(std::max<size_t>(2 * rows, 64));
}

// What the search loops hold in registers.
struct Probe {
  uint64_t* slots;
  size_t mask;
  RowSpan rows;
  bool prefetches;

  Probe(const Buffer& slot_buffer, RowSpan table_rows)
      : slots(slot_buffer.as<uint64_t>()), mask(slot_buffer.size() / sizeof(uint64_t) - 1), rows(table_rows) {
    constexpr size_t kCachedBytes = size_t{512} << 10;
    prefetches = rows.count > 0 && slot_buffer.size() + rows.bytes().size() > kCachedBytes;
  }

  // Other threads may be linking rows.
  [[nodiscard]] uint64_t slot(size_t position) const {
    return std::atomic_ref(slots[position]).load(std::memory_order_acquire);
  }

  // The row that a search for `key` will most likely compare with, or else the first. It has no branch,
  // because whether a key is there is a coin toss.
  [[nodiscard]] const std::byte* likely_row(const std::byte* key) const {
    const uint32_t hash = row_hash(key);
    const auto id_if_same = [&](uint64_t seen) {
      return static_cast<uint32_t>(seen) & -uint32_t{slot_hash(seen) == hash};
    };
    return rows.row(
        std::max(std::max(id_if_same(slot(hash & mask)), id_if_same(slot((hash + 1) & mask))), 1U) - 1);
  }

  // Calls `visit(i)` for each key. Before each stretch of them, it fetches their slots, then their rows, then
  // their strings.
  template <typename Equal, typename Visit>
  void for_each_key(const RowSpan keys, Equal equal, Visit visit) const {
    constexpr size_t kStretchRows = 64;
    for (size_t begin = 0; begin < keys.count; begin += kStretchRows) {
      const size_t end = std::min(begin + kStretchRows, keys.count);
      if (prefetches) {
        const size_t ahead = std::min(end + kStretchRows, keys.count);
        for (size_t i = begin == 0 ? 0 : end; i < ahead; ++i) {
          __builtin_prefetch(slots + (row_hash(keys.row(i)) & mask));
        }
        std::array<const std::byte*, kStretchRows> likely;
        for (size_t i = begin; i < end; ++i) __builtin_prefetch(likely[i - begin] = likely_row(keys.row(i)));
        if constexpr (Equal::kHasStrings) {
          for (size_t i = begin; i < end; ++i) {
            const std::byte* row = likely[i - begin];
            equal.prefetch_strings(row);
            equal.prefetch_strings(row == rows.first ? row : keys.row(i));
          }
        }
      }
      for (size_t i = begin; i < end; ++i) visit(i);
    }
  }

  // The id of the row with this key, or else kNoRow with `position` at the empty slot that ended the search.
  template <typename Equal>
  uint32_t search(const std::byte* key, size_t& position, Equal equal) const {
    const uint32_t hash = row_hash(key);
    for (uint64_t seen = slot(position); seen != 0; seen = slot(position)) {
      if (slot_hash(seen) == hash && equal(rows.row(slot_id(seen)), key)) return slot_id(seen);
      position = (position + 1) & mask;
    }
    return kNoRow;
  }
};

}  // namespace

FixedKeyTable::FixedKeyTable(const RowLayout& layout, size_t rows, MemoryPool& pool)
    : layout_(layout),
      rows_(Buffer::zeroed(rows * layout.row_bytes(), &pool)),
      rows_span_{rows_.as(), layout.row_bytes(), rows},
      slots_(Buffer::zeroed(slots_for(rows) * sizeof(uint64_t), &pool)) {}

void FixedKeyTable::link(size_t first, size_t count, uint32_t* ids) {
  with_equality(layout_, [&, keys = rows().part(first, count), probe = Probe(slots_, rows())](auto equal) {
    probe.for_each_key(keys, equal, [&](size_t i) {
      const std::byte* key = keys.row(i);
      size_t position = row_hash(key) & probe.mask;
      while ((ids[i] = probe.search(key, position, equal)) == kNoRow) {
        uint64_t empty = 0;
        if (std::atomic_ref(probe.slots[position])
                .compare_exchange_strong(empty, make_slot(row_hash(key), first + i))) {
          ids[i] = first + i;
          break;
        }
      }
    });
  });
}

void FixedKeyTable::find(const RowSpan& keys, uint32_t* ids) const {
  with_equality(layout_, [=, probe = Probe(slots_, rows())](auto equal) {
    probe.for_each_key(keys, equal, [&](size_t i) {
      size_t position = row_hash(keys.row(i)) & probe.mask;
      ids[i] = probe.search(keys.row(i), position, equal);
    });
  });
}

}  // namespace rabbet
