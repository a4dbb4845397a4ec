// What is decided about a scan before it starts: how its conjuncts are grouped, and which rows are worth
// reading.
#pragma once

#include <unordered_map>
#include <vector>

#include "catalog/parquet/file_set.h"
#include "catalog/table.h"

namespace rabbet {

// Conjuncts that are evaluated together. A slot is a position in the request's columns.
struct ConjunctGroup {
  std::vector<ExprPtr> conjuncts;
  std::vector<size_t> slots;
  // They may fail or are volatile, so they see only rows that pass all the others, and each such row.
  bool goes_last = false;
  std::vector<Value> keys;  // If any, the one column must equal one of these. They ascend.
};

// A row group, or a range of the rows of a large one.
struct Morsel {
  const ParquetFileSet::Group* group = nullptr;
  uint32_t first_row = 0;
  uint32_t end_row = 0;
  std::vector<bool> settled;  // For each group of conjuncts, whether statistics prove it for every row.
  std::span<const int64_t> row_ids;  // If any, only these rows are wanted.

  [[nodiscard]] size_t rows() const { return end_row - first_row; }
  // About how many of its pages hold a wanted row, at most.
  [[nodiscard]] double share_read() const;
};

struct ParquetScanPlan {
  ParquetScanPlan(const ParquetFileSet& file_set, ScanRequest scan_request);

  [[nodiscard]] size_t slot_of(ColumnId column) const;
  [[nodiscard]] parquet::Bounds bounds(const ParquetFileSet::Group& group, ColumnId column) const;
  // Whether the morsel is among the first of a scan that may need little, as under a limit or a top-N.
  [[nodiscard]] bool starts_small(size_t morsel) const;

  const ParquetFileSet& files;
  ScanRequest request;
  std::vector<ConjunctGroup> conjunct_groups;
  std::vector<size_t> output_slots;
  // Those of them that are read while the carried columns are, and while they are not.
  std::vector<size_t> eager_slots;
  std::vector<size_t> uncarried_slots;
  std::vector<Morsel> morsels;  // In the order in which to read them.

 private:
  std::unordered_map<ColumnId, size_t> slots_;
};

}  // namespace rabbet
