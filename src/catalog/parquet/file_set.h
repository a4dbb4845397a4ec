#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "catalog/files/file_set.h"
#include "format/parquet/bounds.h"
#include "format/parquet/column_reader.h"

namespace rabbet {

// Parquet files seen as one list of row groups with one schema. Columns are the table's throughout: a file
// that lacks one reads as NULLs, and one that has a narrower type is cast. Immutable, and shared by threads.
class ParquetFileSet {
 public:
  struct Group {
    size_t file = 0;
    size_t index = 0;  // In its file.
    uint32_t rows = 0;
    uint64_t first_row = 0;  // In the table. Row ids count the same way.
  };

  struct ColumnSize {
    uint64_t stored_bytes = 0;
    uint64_t uncompressed_bytes = 0;
    uint64_t snappy_saved_bytes = 0;  // A measure of how many tags there are to decode.
  };

  using Footer = std::shared_ptr<const parquet::File>;
  // The files have been inspected, and each has a footer.
  ParquetFileSet(FileSet files, std::vector<Footer> footers);

  [[nodiscard]] const FileSet& files() const { return files_; }
  // The table's columns, and then the fields of its structs at any depth, which are read as columns are.
  [[nodiscard]] const std::vector<Field>& schema() const { return schema_; }
  [[nodiscard]] std::optional<size_t> field_column(size_t column, size_t field) const;
  // None is empty.
  [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }
  [[nodiscard]] uint64_t row_count() const {
    return groups_.empty() ? 0 : groups_.back().first_row + groups_.back().rows;
  }

  [[nodiscard]] parquet::Bounds bounds(const Group& group, size_t column) const;
  // Also adds where the column lies to `ranges`, unless that is null.
  ColumnSize size(const Group& group, size_t column, std::vector<ByteRange>* ranges = nullptr) const;
  // The column in the group's file, or null.
  [[nodiscard]] const parquet::SchemaNode* node(const Group& group, size_t column) const;

  // A scan gives its pool. The planner's samples and probes have none: they share a small budget, and their
  // reads count as metadata.
  [[nodiscard]] parquet::RowGroupSource open(const Group& group, MemoryPool* pool) const;
  [[nodiscard]] std::unique_ptr<parquet::ColumnReader> open_column(const Group& group,
                                                                   const parquet::RowGroupSource& source,
                                                                   size_t column,
                                                                   parquet::DictionaryMemo* memo) const;

 private:
  [[nodiscard]] Value constant(const Group& group, size_t column) const;

  FileSet files_;
  std::vector<Footer> footers_;
  std::vector<size_t> parents_;  // For each field, the struct that it is in. They ascend.
  std::vector<Field> schema_;
  std::vector<Group> groups_;
  std::shared_ptr<MemoryPool> planning_pool_;
};

}  // namespace rabbet
