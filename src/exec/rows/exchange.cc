#include "exec/rows/exchange.h"

#include <algorithm>
#include <array>
#include <iterator>

#include "observe/step_meter.h"

namespace rabbet {

RowSpan Page::load(const RowLayout& layout, Arena& arena, MemoryPool& pool) {
  if (!packing) return {rows.as(), layout.row_bytes(), row_count};
  Buffer packed = std::exchange(rows, Buffer::allocate(row_count * layout.row_bytes()));
  if (is_spilled()) {
    packed = block.read(pool);
    saved = packed.slice(packed_bytes(), packed.size() - packed_bytes());
  }
  const RowSpan span{rows.as(), layout.row_bytes(), row_count};
  std::exchange(packing, nullptr)->unpack(packed.as(), span);
  if (is_spilled()) layout.restore(span, {saved.as<char>(), saved.size()}, arena);
  return span;
}

ExchangeWriter::ExchangeWriter(Exchange& exchange, StepMeter* meter)
    : exchange_(exchange),
      meter_(meter),
      partitions_(exchange.partitioning_.count()),
      cursors_(partitions_.size()) {
  if (meter_ == nullptr || meter_->exchange) return;
  meter_->exchange = {partitions_.size(),
                      exchange.layout_.key_count() + exchange.layout_.aggregates().size()};
}

void ExchangeWriter::write(const RowSpan& rows) {
  constexpr size_t kPrefetchBytes = 64;
  const Partitioning partitioning = exchange_.partitioning_;
  if (meter_ != nullptr) meter_->exchange->rows += rows.count;
  Cursor* cursors = cursors_.data();
  std::array<std::byte*, 512> targets;  // Few enough that each pass finds the rows in the cache.
  for (size_t first = 0; first < rows.count; first += targets.size()) {
    const RowSpan chunk = rows.part(first, std::min(targets.size(), rows.count - first));
    repack_as(RowPacking::covering(chunk, packing_));
    const size_t packed_bytes = packing_->packed_bytes();
    for (size_t i = 0; i < chunk.count; ++i) {
      const size_t partition = partitioning.partition_of(row_hash(chunk.row(i)));
      Cursor& cursor = cursors[partition];
      if (cursor.next == cursor.end) add_page(partition);
      targets[i] = std::exchange(cursor.next, cursor.next + packed_bytes);
      __builtin_prefetch(targets[i] + kPrefetchBytes,
                         1);  // There are more streams than the processor can follow.
    }
    packing_->pack(chunk, targets.data());
  }
}

void ExchangeWriter::repack_as(std::shared_ptr<const RowPacking> packing) {
  if (packing == packing_) return;
  packing_ = std::move(packing);
  for (size_t partition = 0; partition < partitions_.size(); ++partition) {
    open_page(partition, close_page(partition));
  }
}

Buffer ExchangeWriter::close_page(size_t partition) {
  const Cursor cursor = std::exchange(cursors_[partition], {});
  if (cursor.next == nullptr) return {};
  Page& page = partitions_[partition].back();
  const size_t used = cursor.next - page.rows.as();
  page.row_count = used / page.packing->packed_bytes();
  Buffer left = page.rows.slice(used, page.rows.size() - used);
  if (used == 0) partitions_[partition].pop_back();
  return left;
}

void ExchangeWriter::open_page(size_t partition, const Buffer& room) {
  const size_t bytes = room.size() - room.size() % packing_->packed_bytes();
  if (bytes == 0) return;
  partitions_[partition].push_back({.packing = packing_, .rows = room});
  cursors_[partition] = {room.as(), room.as() + bytes};
}

// Pages grow with the rows held, so that those left half empty never waste much.
void ExchangeWriter::add_page(size_t partition) {
  constexpr size_t kMinPageBytes = size_t{2} << 10;
  constexpr size_t kMaxPageBytes = size_t{32} << 10;
  close_page(partition);
  const size_t budget =
      std::clamp(std::bit_floor(held_bytes_ / partitions_.size() / 4), kMinPageBytes, kMaxPageBytes);
  const size_t bytes = std::max(budget - Buffer::kPadding, packing_->packed_bytes());
  const Buffer page = Buffer::allocate(bytes, &exchange_.spiller_.pool());
  if (meter_ != nullptr) meter_->held.watch(page.keep_alive());
  open_page(partition, page);
  held_bytes_ += bytes;
}

void ExchangeWriter::spill() {
  has_spilled_ = true;
  for (size_t partition = 0; partition < partitions_.size(); ++partition) {
    close_page(partition);
    spill_pages(partitions_[partition]);
  }
  held_bytes_ = 0;
}

// Replaces the pages in memory, which are the last ones, with fewer and larger ones on disk.
void ExchangeWriter::spill_pages(Partition& pages) {
  constexpr size_t kDiskPageBytes = size_t{64} << 10;
  const RowLayout& layout = exchange_.layout_;
  const auto first = std::ranges::partition_point(pages, &Page::is_spilled);
  const Partition in_memory(std::make_move_iterator(first), std::make_move_iterator(pages.end()));
  pages.erase(first, pages.end());

  Page written;
  std::string packed;
  const auto write_page = [&] {
    const size_t bytes = packed.size();
    if (bytes == 0) return;
    written.row_count = bytes / written.packing->packed_bytes();
    if (layout.points_outside()) {
      const Buffer rows = Buffer::allocate(written.row_count * layout.row_bytes());
      const RowSpan span{rows.as(), layout.row_bytes(), written.row_count};
      packed.append(RowPacking::kBlockBytes, 0);
      written.packing->unpack(reinterpret_cast<const std::byte*>(packed.data()), span);
      packed.resize(bytes);
      layout.save(span, packed);
    }
    written.block = exchange_.spiller_.write(packed);
    pages.push_back(written);
    packed.clear();
  };
  for (const Page& page : in_memory) {
    if (page.packing != written.packing || packed.size() >= kDiskPageBytes) write_page();
    written.packing = page.packing;
    packed.append(page.rows.as<char>(), page.packed_bytes());
  }
  write_page();
}

void ExchangeWriter::finish(KeepAlive heap) {
  const std::scoped_lock lock(exchange_.mutex_);
  for (size_t partition = 0; partition < partitions_.size(); ++partition) {
    close_page(partition);
    std::ranges::move(partitions_[partition], std::back_inserter(exchange_.partitions_[partition]));
  }
  exchange_.heaps_->push_back(std::move(heap));
}

}  // namespace rabbet
