// The columns of an application's Arrow data.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "vector/arrow/import.h"
#include "vector/arrow/stream.h"

namespace rabbet {

// One that no type matches does not keep the others from being used. It passes for a BLOB until it is read.
class ArrowColumn {
 public:
  ArrowColumn(std::string name, const ArrowSchema& schema);

  [[nodiscard]] const Field& field() const { return field_; }
  // Throws ErrorKind::kNotSupported for such a column.
  [[nodiscard]] const ArrowImporter& importer() const;
  // Throws unless this is what the table was registered with.
  void check_type(const Field& declared) const;
  // About the memory that an array of this column holds.
  [[nodiscard]] size_t bytes_of(const ArrowArray& array) const;

 private:
  Field field_;
  std::shared_ptr<const ArrowImporter> importer_;
  std::string problem_;
};

// Throws ErrorKind::kInvalidInput unless the schema is that of record batches.
std::vector<ArrowColumn> record_columns(const ArrowSchema& schema);

// The next record batch, or null at the end.
ArrowArrayPtr next_records(ArrowStreamReader& reader);

}  // namespace rabbet
