#include "exec/aggregate/group_table.h"

#include <algorithm>

#include "base/memory_pool.h"
#include "exec/options.h"
#include "observe/step_meter.h"

namespace rabbet {

void GroupTable::measure(StepMeter& meter) {
  measure_memory(meter);
  if (layout_.key_count() > 0) table_.measure(meter);
}

void GroupTable::find_or_add(const RowSpan& keys, uint32_t* ids) {
  const size_t before = size();
  table_.find_or_add(keys, ids);
  layout_.move_strings(rows().part(before, size() - before), arena_);
}

void GroupTable::append(KeyEncoder& encoder, std::span<const Vector> keys, size_t rows) {
  const RowSpan added = table_.append(rows);
  encoder.encode_into(keys, added);
  layout_.move_strings(added, arena_);
}

void GroupTable::merge(const RowSpan& rows, bool copy_strings) {
  if (rows.count == 0) return;
  const size_t before = size();
  const Selection ids(rows.count);
  table_.find_or_add(rows, ids.data());
  if (copy_strings) layout_.move_strings(this->rows().part(before, size() - before), arena_);
  if (size() - before == rows.count || layout_.aggregates().empty()) return;

  // A row that made a group brought its states along. The others are packed together and combined.
  size_t next_new = before;
  size_t others = 0;
  for (size_t i = 0; i < rows.count; ++i) {
    if (ids[i] == next_new) {
      ++next_new;
      continue;
    }
    if (others != i) {
      for (size_t at = layout_.key_bytes(); at < rows.stride; at += sizeof(uint64_t)) {
        store(rows.row(others) + at, load<uint64_t>(rows.row(i) + at));
      }
    }
    ids[others++] = ids[i];
  }
  combine(rows.part(0, others), ids.data());
}

void GroupTable::combine(const RowSpan& sources, const uint32_t* ids) {
  const Groups groups{ids, sources.count, size()};
  for (size_t a = 0; a < layout_.aggregates().size(); ++a) {
    layout_.aggregates()[a]->combine(layout_.states(rows(), a), groups, layout_.states(sources, a), arena_);
  }
}

bool GroupTable::must_spill() const {
  const size_t outside = arena_.allocated_bytes();
  const size_t held = size() * layout_.row_bytes() + outside + (writer_ ? writer_->held_bytes() : 0);
  // States that grow are copied whole, be it to write them or to merge them.
  return spiller_.must_spill(held * tables_,
                             layout_.has_growing_states() ? outside * spiller_.options().tasks : 0);
}

bool GroupTable::is_short_of_memory() const {
  return size() * layout_.row_bytes() > share_ / 8 || must_spill();
}

void GroupTable::flush(Exchange& exchange) {
  if (!writer_) writer_.emplace(exchange, meter_);
  writer_->write(rows());
  if (meter_ != nullptr) meter_->held.watch(arena_.keep_alive());
  table_.clear();
  if (must_spill()) spill();
}

void GroupTable::spill() {
  writer_->spill();
  arena_.reset();
}

void GroupTable::finish(Exchange& exchange) {
  table_.drop_buckets();  // The pages can have their memory.
  flush(exchange);
  // What has spilled once is large, and merging it will want the memory.
  if (writer_->has_spilled()) spill();
  writer_->finish(arena_.keep_alive());
  clear();
}

void GroupTable::clear() {
  table_.clear();
  arena_.reset();
  writer_.reset();
}

}  // namespace rabbet
