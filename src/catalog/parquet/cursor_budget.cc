#include "catalog/parquet/cursor_budget.h"

#include <algorithm>

#include "format/parquet/pages.h"
#include "observe/counted_source.h"
#include "observe/step_meter.h"

namespace rabbet {
namespace {

// Of the free memory. Batches on their way keep earlier pages alive, and the operators above need room too.
constexpr size_t kScanShare = 4;

uint64_t chunk_bytes(const ParquetScanPlan& plan, const ParquetFileSet::Group& group) {
  uint64_t bytes = 0;
  for (const ScanColumn& column : plan.request.columns) {
    if (column.index == ScanColumn::kRowId) continue;
    const ParquetFileSet::ColumnSize size = plan.files.size(group, column.index);
    bytes += size.stored_bytes + size.uncompressed_bytes;
  }
  return bytes;
}

uint64_t page_bytes(parquet::PageStream& stream) {
  if (!stream.has_next()) return 0;
  const auto bytes_of = [](const parquet::Page& page) {
    return uint64_t{page.header.compressed_bytes} + page.header.uncompressed_bytes;
  };
  const uint64_t first = bytes_of(stream.next());
  const std::optional<parquet::Page>& dictionary = stream.dictionary();
  if (!dictionary) return first;
  // The plain pages that follow a full dictionary are about as large as it is.
  return dictionary->header.uncompressed_bytes + std::max(first, bytes_of(*dictionary));
}

// By the headers of each column's first pages.
uint64_t page_bytes(const ParquetScanPlan& plan, const ParquetFileSet::Group& group,
                    parquet::RowGroupSource source) {
  if (StepMeter* meter = plan.request.meter)
    source.bytes = count_reads(source.bytes, meter->open_io(), &kMetadataAccount);
  uint64_t bytes = 0;
  for (const ScanColumn& column : plan.request.columns) {
    const parquet::SchemaNode* node =
        column.index != ScanColumn::kRowId ? plan.files.node(group, column.index) : nullptr;
    if (node == nullptr) continue;
    for (size_t leaf = node->first_leaf; leaf < node->end_leaf; ++leaf) {
      parquet::PageStream stream(source, leaf);
      bytes += stream.guard([&] { return page_bytes(stream); });
    }
  }
  return bytes;
}

}  // namespace

size_t affordable_cursors(const ParquetScanPlan& plan) {
  const size_t wanted = std::min(plan.morsels.size(), plan.request.tasks);
  if (wanted <= 1) return plan.morsels.size();
  const auto rows_of = [](const Morsel& morsel) { return morsel.group->rows; };
  const ParquetFileSet::Group& group = *std::ranges::max_element(plan.morsels, {}, rows_of)->group;
  const size_t budget = plan.request.pool->free_bytes() / kScanShare;
  uint64_t bytes = chunk_bytes(plan, group);
  if (bytes <= budget / wanted) return plan.morsels.size();
  // A remote file would take a round trip for each header.
  parquet::RowGroupSource source = plan.files.open(group, plan.request.pool.get());
  if (!source.bytes->is_remote()) bytes = std::min(bytes, page_bytes(plan, group, std::move(source)));
  return std::clamp<size_t>(budget / (bytes + 1), 1, plan.morsels.size());
}

}  // namespace rabbet
