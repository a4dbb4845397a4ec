#pragma once

#include <optional>

#include "exec/rows/exchange.h"
#include "exec/rows/key_table.h"

namespace rabbet {

// Groups with their states, and a way out for them: when there are too many, they are flushed into the
// partitions of an exchange, to be merged there later. Both phases of an aggregation are built on it. Use
// from one thread at a time.
class GroupTable {
 public:
  // Its groups take a small part of `share` before they are flushed. Its task has `tables` like it. The
  // references outlive it.
  GroupTable(const RowLayout& layout, Spiller& spiller, size_t share, size_t tables)
      : layout_(layout),
        spiller_(spiller),
        share_(share),
        tables_(tables),
        table_(layout, spiller.pool()),
        arena_(&spiller.pool()) {}

  [[nodiscard]] size_t size() const { return table_.size(); }
  [[nodiscard]] RowSpan rows() const { return table_.rows(); }
  [[nodiscard]] Arena& arena() { return arena_; }
  [[nodiscard]] const Buffer& row_buffer() const { return table_.row_buffer(); }

  // From now on it reports its groups, and what it holds and spills, to `meter`.
  void measure(StepMeter& meter);
  // The same without its groups.
  void measure_memory(StepMeter& meter) { meter_ = &meter; }

  // Writes the id of each key's group, making a group where there is none.
  void find_or_add(const RowSpan& keys, uint32_t* ids);
  // Makes a group for each row, without looking for one that has its key.
  void append(KeyEncoder& encoder, std::span<const Vector> keys, size_t rows);
  // Adds whole rows, with their states. Unless `copy_strings`, what they point at must outlive the groups.
  // The rows themselves are used up.
  void merge(const RowSpan& rows, bool copy_strings);

  // Its groups should be flushed, because they or what they point at take too much of its share or of the
  // budget.
  [[nodiscard]] bool is_short_of_memory() const;
  [[nodiscard]] bool has_flushed() const { return writer_.has_value(); }
  // Moves all groups to `exchange`, always the same one, and on to disk if memory is short.
  void flush(Exchange& exchange);
  // Straight after a flush, moves them on to disk in any case.
  void spill();
  // Flushes for the last time.
  void finish(Exchange& exchange);
  // Forgets all groups, and keeps the table's memory.
  void clear();

 private:
  [[nodiscard]] bool must_spill() const;
  void combine(const RowSpan& sources, const uint32_t* ids);

  const RowLayout& layout_;
  Spiller& spiller_;
  size_t share_;
  size_t tables_;
  KeyTable table_;
  Arena arena_;  // For the groups here and those in `writer_`.
  std::optional<ExchangeWriter> writer_;
  StepMeter* meter_ = nullptr;
};

}  // namespace rabbet
