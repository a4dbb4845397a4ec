// Hands rows from the tasks of one pipeline to those of the next, partitioned by hash. The same partitions
// are what spills, so a partition is a list of pages, each in memory or in a file.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "base/keep_alive.h"
#include "exec/rows/row_packing.h"
#include "exec/spill/spiller.h"

namespace rabbet {

struct StepMeter;

// Which bits of a row's hash pick its partition. They come from the top, because each partition's table takes
// its slot from the low bits: partitioning on those too would crowd a partition's keys into a fraction of the
// slots.
struct Partitioning {
  static constexpr int kHashBits = 32;

  int used_bits = 0;  // By the exchanges that the rows have already been through.
  int bits = 0;

  [[nodiscard]] size_t count() const { return size_t{1} << bits; }
  [[nodiscard]] size_t partition_of(uint32_t hash) const {
    return (uint64_t{hash} << used_bits & UINT32_MAX) >> (kHashBits - bits);
  }
};

// Some rows of one partition.
struct Page {
  size_t row_count = 0;
  std::shared_ptr<const RowPacking> packing;  // Null if the rows are as the layout has them.
  // In memory.
  Buffer rows;
  // On disk: the rows, and then what they point at.
  SpilledBlock block;
  Buffer saved;

  [[nodiscard]] bool is_spilled() const { return block.file != nullptr; }
  [[nodiscard]] size_t packed_bytes() const { return row_count * packing->packed_bytes(); }
  // Brings the rows into `rows`, unpacked. If they were on disk, their strings then lie in `saved` and their
  // states point into `arena`.
  RowSpan load(const RowLayout& layout, Arena& arena, MemoryPool& pool);
};

using Partition = std::vector<Page>;

// Safe to use from any thread.
class Exchange {
 public:
  // The layout and the spiller outlive the exchange.
  Exchange(const RowLayout& layout, Partitioning partitioning, Spiller& spiller)
      : layout_(layout), partitioning_(partitioning), spiller_(spiller), partitions_(partitioning.count()) {}

  [[nodiscard]] const Partitioning& partitioning() const { return partitioning_; }

  // Once every writer has finished. A partition's pages are in the order in which they were written.
  Partition take(size_t partition) { return std::move(partitions_[partition]); }
  // Keeps alive what the pages in memory point at.
  [[nodiscard]] KeepAlive heaps() const { return heaps_; }

 private:
  friend class ExchangeWriter;

  const RowLayout& layout_;
  Partitioning partitioning_;
  Spiller& spiller_;
  std::mutex mutex_;
  std::vector<Partition> partitions_;
  std::shared_ptr<std::vector<KeepAlive>> heaps_ = make_keep_list<KeepAlive>();
};

// One task's side of an exchange. Use from one thread at a time.
class ExchangeWriter {
 public:
  explicit ExchangeWriter(Exchange& exchange, StepMeter* meter = nullptr);

  // Copies whole rows into their partitions. What they point at must live until `spill`, or be given to
  // `finish`.
  void write(const RowSpan& rows);
  // Moves all rows so far, and what they point at, to disk.
  void spill();
  // Hands the rows over, with the memory that those not spilled point at.
  void finish(KeepAlive heap);

  [[nodiscard]] size_t held_bytes() const { return held_bytes_; }
  [[nodiscard]] bool has_spilled() const { return has_spilled_; }

 private:
  struct Cursor {
    std::byte* next = nullptr;
    std::byte* end = nullptr;
  };

  void repack_as(std::shared_ptr<const RowPacking> packing);
  // Returns the part of the page that is left.
  Buffer close_page(size_t partition);
  void open_page(size_t partition, const Buffer& room);
  void add_page(size_t partition);
  void spill_pages(Partition& pages);

  Exchange& exchange_;
  StepMeter* meter_;
  std::vector<Partition> partitions_;
  std::vector<Cursor> cursors_;                // In each partition's last page, while that is open.
  std::shared_ptr<const RowPacking> packing_;  // Of the open pages.
  size_t held_bytes_ = 0;
  bool has_spilled_ = false;
};

}  // namespace rabbet
