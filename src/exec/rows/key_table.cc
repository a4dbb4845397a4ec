#include "exec/rows/key_table.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "base/long_loops.h"
#include "observe/step_meter.h"
#include "vector/prefetch.h"

namespace rabbet {
namespace {

constexpr size_t kMaxRows = size_t{1} << 31;

uint64_t make_slot(uint32_t hash, size_t id) { return uint64_t{hash} << 32 | (id + 1); }
uint32_t slot_hash(uint64_t slot) { return slot >> 32; }
uint32_t slot_id(uint64_t slot) { return static_cast<uint32_t>(slot) - 1; }

size_t slots_for(size_t rows) {
  if (rows > kMaxRows) {
    throw Error(ErrorKind::kOutOfRange, "a hash table cannot hold more than 2,147,483,648 keys");
  }
  return std::bit_ceil(std::max<size_t>(2 * rows, 64));
}

template <size_t kWords>
struct EqualWords {
  static constexpr bool kHasStrings = false;

  bool operator()(const std::byte* a, const std::byte* b) const {
    uint64_t difference = 0;
    for (size_t w = 0; w < kWords; ++w) difference |= load<uint64_t>(a + 8 * w) ^ load<uint64_t>(b + 8 * w);
    return difference == 0;
  }
};

struct EqualKeys {
  static constexpr bool kHasStrings = true;

  size_t words;
  size_t strings;

  bool operator()(const std::byte* a, const std::byte* b) const {
    for (size_t w = 0; w < words; ++w, a += 8, b += 8) {
      if (load<uint64_t>(a) != load<uint64_t>(b)) return false;
    }
    const auto* texts = reinterpret_cast<const StringView*>(a);
    return std::equal(texts, texts + strings, reinterpret_cast<const StringView*>(b));
  }

  void prefetch_strings(const std::byte* row) const {
    for (const StringView& text : std::span(reinterpret_cast<const StringView*>(row + 8 * words), strings)) {
      prefetch_bytes(text);
    }
  }
};

template <typename Use>
void with_equality(const RowLayout& layout, Use use) {
  const size_t words = layout.fixed_words();
  if (layout.string_count() == 0 && words == 2) return use(EqualWords<2>());
  if (layout.string_count() == 0 && words == 3) return use(EqualWords<3>());
  use(EqualKeys{words, layout.string_count()});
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

void KeyTable::find_or_add(const RowSpan& rows, uint32_t* ids) {
  reserve(size_ + rows.count);
  slots_used_ = true;
  const size_t old_size = size_;
  with_equality(layout_, [&, keys = rows, probe = Probe(slots_, this->rows())](auto equal) {
    size_t size = size_;
    probe.for_each_key(keys, equal, [&](size_t i) {
      const std::byte* key = keys.row(i);
      size_t position = row_hash(key) & probe.mask;
      uint32_t id = probe.search(key, position, equal);
      if (id == kNoRow) {
        id = size++;
        probe.slots[position] = make_slot(row_hash(key), id);
        copy_row(probe.rows.row(id), key, keys.stride);
      }
      ids[i] = id;
    });
    size_ = size;
  });
  report();
  const RowSpan added = this->rows().part(old_size, size_ - old_size);
  for (size_t offset = rows.stride; offset < added.stride; offset += sizeof(uint64_t)) {
    for (size_t i = 0; i < added.count; ++i) store<uint64_t>(added.row(i) + offset, 0);
  }
}

RowSpan KeyTable::append(size_t count) {
  reserve_rows(size_ + count);
  const RowSpan added = rows().part(std::exchange(size_, size_ + count), count);
  std::ranges::fill(added.bytes(), std::byte{0});
  report();
  return added;
}

void KeyTable::reserve(size_t rows) {
  reserve_rows(rows);
  reserve_slots(rows);
}

void KeyTable::reserve_rows(size_t rows) {
  const size_t bytes = rows * layout_.row_bytes();
  if (bytes <= rows_.size()) return;
  Buffer larger = Buffer::allocate(std::max(bytes, 2 * rows_.size()), &pool_);
  copy_long(larger.as(), rows_.as(), size_ * layout_.row_bytes());
  rows_ = std::move(larger);
}

void KeyTable::reserve_slots(size_t rows) {
  const size_t count = slots_for(rows);
  if (count * sizeof(uint64_t) <= slots_.size()) return;
  const Buffer old = std::exchange(slots_, Buffer::zeroed(count * sizeof(uint64_t), &pool_));
  if (!slots_used_) return;
  if (meter_ != nullptr && size_ > 0) meter_->count_rehashes(std::countr_zero(slots_.size() / old.size()));
  auto* slots = slots_.as<uint64_t>();
  // Packing the taken slots first spares the second loop a branch that would be a coin toss.
  auto* taken = old.as<uint64_t>();
  size_t taken_count = 0;
  for_each_step(old.size() / sizeof(uint64_t), [&](size_t i) {
    const uint64_t slot = taken[i];
    taken[taken_count] = slot;
    taken_count += slot != 0;
  });
  for_each_step(taken_count, [=](size_t i) {
    const uint64_t slot = taken[i];
    size_t position = slot_hash(slot) & (count - 1);
    while (slots[position] != 0) position = (position + 1) & (count - 1);
    slots[position] = slot;
  });
}

void KeyTable::drop_slots() {
  slots_ = {};
  slots_used_ = false;
}

void KeyTable::clear() {
  if (std::exchange(slots_used_, false)) std::memset(slots_.as(), 0, slots_.size());
  size_ = 0;
  if (meter_ != nullptr) meter_->start_again();
}

void KeyTable::measure(StepMeter& meter) {
  meter_ = &meter.open_hash();
  report();
}

void KeyTable::report() const {
  if (meter_ != nullptr) meter_->note(size_, slots_.size() / sizeof(uint64_t), slots_.size() + rows_.size());
}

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
