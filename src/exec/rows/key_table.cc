#include "exec/rows/key_table.h"

#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "base/long_loops.h"
#include "exec/rows/key_equality.h"
#include "observe/step_meter.h"

namespace rabbet {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

struct alignas(64) Bucket {
  static constexpr size_t kSlots = 12;
  static constexpr size_t kMeanRows = 8;

  std::array<uint8_t, kSlots> tags;  // Zero where a slot is free.
  uint32_t size;
  std::array<uint32_t, kSlots> ids;

  // From all of the hash, since its low bits chose the bucket and its high bits the partition.
  static uint8_t tag_of(uint32_t hash) { return std::max(hash * 0x9E3779B1U >> 24, 1U); }

  // A bit for each slot that may hold a row with this hash.
  [[nodiscard]] uint32_t candidates(uint32_t hash) const {
    const hn::Full128<uint8_t> bytes;
    const auto seen = hn::Load(bytes, reinterpret_cast<const uint8_t*>(this));
    return hn::BitsFromMask(bytes, hn::Eq(seen, hn::Set(bytes, tag_of(hash)))) & ((1U << kSlots) - 1);
  }

  [[nodiscard]] bool is_full() const { return size == kSlots; }

  void add(uint32_t hash, uint32_t id) {
    const uint32_t slot = size++;
    tags[slot] = tag_of(hash);
    ids[slot] = id;
  }
};

// What the search loops hold in registers. A row whose home is full lies in the next bucket that was not.
struct Index {
  static constexpr size_t kPrefetchedKeys = 48;

  Bucket* buckets;
  size_t mask;
  RowSpan rows;

  // The buffer's padding leaves room to align the buckets.
  Index(const Buffer& buffer, size_t bucket_count, RowSpan table_rows)
      : buckets(reinterpret_cast<Bucket*>(
            buffer.as() + (-reinterpret_cast<uintptr_t>(buffer.as()) & (alignof(Bucket) - 1)))),
        mask(bucket_count - 1),
        rows(table_rows) {}

  [[nodiscard]] Bucket& home_of(const std::byte* key) const { return buckets[row_hash(key) & mask]; }
  [[nodiscard]] Bucket* after(const Bucket* bucket) const {
    return buckets + ((bucket - buckets + 1) & mask);
  }

  void prefetch_home(const RowSpan& keys, size_t i) const {
    __builtin_prefetch(&home_of(keys.row(std::min(i + kPrefetchedKeys, keys.count - 1))));
  }

  // For a row that differs from all others.
  void link(uint32_t id) const {
    Bucket* bucket = &home_of(rows.row(id));
    while (bucket->is_full()) bucket = after(bucket);
    bucket->add(row_hash(rows.row(id)), id);
  }

  // The id of the row with this key, or else `absent(bucket)` with the bucket that has room for it.
  template <typename Equal, typename Absent>
  uint32_t search_one(const std::byte* key, Equal equal, Absent& absent) const {
    for (Bucket* bucket = &home_of(key);; bucket = after(bucket)) {
      for (uint32_t slots = bucket->candidates(row_hash(key)); slots != 0; slots &= slots - 1) {
        const uint32_t id = bucket->ids[std::countr_zero(slots)];
        if (equal(rows.row(id), key)) return id;
      }
      if (!bucket->is_full()) return absent(key, *bucket);
    }
  }
};

// Positions among the keys, collected without a branch.
class KeyList {
 public:
  static constexpr size_t kMaxKeys = 256;

  template <typename Keep>
  void fill(size_t begin, size_t end, Keep keep) {
    size_t size = 0;
    for (size_t i = begin; i < end; ++i) {
      positions_[size] = i;
      size += keep(i) ? 1 : 0;
    }
    size_ = size;
  }

  template <typename Keep>
  void narrow(Keep keep) {
    size_t size = 0;
    for (const uint32_t i : *this) {
      positions_[size] = i;
      size += keep(i) ? 1 : 0;
    }
    size_ = size;
  }

  [[nodiscard]] const uint32_t* begin() const { return positions_.data(); }
  [[nodiscard]] const uint32_t* end() const { return begin() + size_; }

 private:
  std::array<uint32_t, kMaxKeys> positions_;
  size_t size_ = 0;
};

// Nearly every key that is there is the first candidate in its home. The others are searched for one by one,
// and in order.
template <typename Equal, typename Absent>
void search(const Index index, const RowSpan keys, uint32_t* ids, const Equal equal, Absent absent) {
  KeyList list;
  for (size_t begin = 0; begin < keys.count; begin += KeyList::kMaxKeys) {
    const size_t end = std::min(begin + KeyList::kMaxKeys, keys.count);
    list.fill(begin, end, [&](size_t i) {
      index.prefetch_home(keys, i);
      const Bucket& home = index.home_of(keys.row(i));
      const uint32_t slots = home.candidates(row_hash(keys.row(i)));
      const uint32_t guess = home.ids[std::countr_zero(slots | 1U << (Bucket::kSlots - 1))];
      __builtin_prefetch(index.rows.row(guess));
      __builtin_prefetch(index.rows.row(guess + 1) - 1);
      ids[i] = guess | (slots == 0 ? kNoRow : 0);
      return slots != 0;
    });
    list.narrow([&](size_t i) { return !equal.same_bits(index.rows.row(ids[i]), keys.row(i)); });
    if constexpr (Equal::kHasStrings) {
      for (const uint32_t i : list) {
        equal.prefetch_strings(index.rows.row(ids[i]));
        equal.prefetch_strings(keys.row(i));
      }
      list.narrow([&](size_t i) { return !equal(index.rows.row(ids[i]), keys.row(i)); });
    }
    for (const uint32_t i : list) ids[i] = kNoRow;

    list.fill(begin, end, [&](size_t i) { return ids[i] == kNoRow; });
    for (const uint32_t i : list) ids[i] = index.search_one(keys.row(i), equal, absent);
  }
}

size_t buckets_for(size_t rows) {
  return std::bit_ceil(std::max<size_t>(ceil_div(rows, Bucket::kMeanRows), 4));
}

}  // namespace

void KeyTable::find_or_add(const RowSpan& rows, uint32_t* ids) {
  reserve_rows(size_ + rows.count);
  reserve_buckets(size_ + rows.count);
  size_t size = size_;
  const auto add = [&size, table = this->rows(), bytes = rows.stride](const std::byte* key, Bucket& bucket) {
    const size_t id = size++;
    bucket.add(row_hash(key), id);
    copy_row(table.row(id), key, bytes);
    return id;
  };
  with_equality(layout_, [&](auto equal) {
    search(Index(buckets_, bucket_count_, this->rows()), rows, ids, equal, add);
  });
  const RowSpan added = this->rows().part(size_, size - size_);
  size_ = size;
  report();
  for (size_t offset = rows.stride; offset < added.stride; offset += sizeof(uint64_t)) {
    for (size_t i = 0; i < added.count; ++i) store<uint64_t>(added.row(i) + offset, 0);
  }
}

void KeyTable::find(const RowSpan& keys, uint32_t* ids) const {
  if (size_ == 0) {
    std::fill_n(ids, keys.count, kNoRow);
    return;
  }
  with_equality(layout_, [&](auto equal) {
    search(Index(buckets_, bucket_count_, rows()), keys, ids, equal,
           [](const std::byte*, Bucket&) { return kNoRow; });
  });
}

RowSpan KeyTable::append(size_t count) {
  reserve_rows(size_ + count);
  const RowSpan added = rows().part(std::exchange(size_, size_ + count), count);
  std::ranges::fill(added.bytes(), std::byte{0});
  report();
  return added;
}

void KeyTable::reserve_rows(size_t rows) {
  require_ids_for(rows);
  const size_t bytes = rows * layout_.row_bytes();
  if (bytes <= rows_.size()) return;
  Buffer larger = Buffer::allocate(std::max(bytes, 2 * rows_.size()), &pool_);
  copy_long(larger.as(), rows_.as(), size_ * layout_.row_bytes());
  rows_ = std::move(larger);
}

void KeyTable::reserve_buckets(size_t rows) {
  if (buckets_for(rows) <= bucket_count_) return;
  // A table that is filled again is likely to become as large as it was.
  const size_t familiar = std::min(buckets_for(former_size_ + rows), buckets_.size() / sizeof(Bucket));
  const size_t count = std::max(buckets_for(rows), bucket_count_ == 0 ? familiar : 0);
  if (meter_ != nullptr && size_ > 0) meter_->count_rehashes(std::countr_zero(count / bucket_count_));
  if (buckets_.size() < count * sizeof(Bucket)) {
    drop_buckets();  // The rows have all that is needed to fill the new ones.
    buckets_ = Buffer::of<Bucket>(count, &pool_);
  }
  bucket_count_ = count;
  const Index index(buckets_, count, this->rows());
  in_stretches(count, [=](size_t begin, size_t end) {
    std::memset(index.buckets + begin, 0, (end - begin) * sizeof(Bucket));
  });
  for_each_step(size_, [=](size_t id) {
    index.prefetch_home(index.rows, id);
    index.link(id);
  });
}

void KeyTable::drop_buckets() {
  buckets_ = {};
  bucket_count_ = 0;
}

void KeyTable::clear() {
  former_size_ = std::exchange(size_, 0);
  bucket_count_ = 0;
  if (meter_ != nullptr) meter_->start_again();
}

void KeyTable::measure(StepMeter& meter) {
  meter_ = &meter.open_hash();
  report();
}

void KeyTable::report() const {
  if (meter_ != nullptr) meter_->note(size_, bucket_count_ * Bucket::kSlots, buckets_.size() + rows_.size());
}

}  // namespace rabbet
