#include "catalog/arrow/columns.h"

#include <span>

#include "base/error.h"

namespace rabbet {

ArrowColumn::ArrowColumn(std::string name, const ArrowSchema& schema)
    : field_{std::move(name), TypeId::kBlob} {
  try {
    importer_ = std::make_shared<ArrowImporter>(schema);
    field_.type = importer_->format().type;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kNotSupported) throw;
    problem_ = error.message();
  }
}

const ArrowImporter& ArrowColumn::importer() const {
  if (importer_) return *importer_;
  throw Error(ErrorKind::kNotSupported, "column " + quote(field_.name) + " cannot be read: " + problem_)
      .hint("Convert it before registering the table, or leave it out of the query.");
}

void ArrowColumn::check_type(const Field& declared) const {
  if (importer().format().type == declared.type) return;
  throw Error(ErrorKind::kInvalidInput, "column " + quote(declared.name) + " was registered as " +
                                            declared.type.name() + ", but now comes as " +
                                            field_.type.name());
}

size_t ArrowColumn::bytes_of(const ArrowArray& array) const {
  return importer_ ? importer_->format().bytes_of(array) : array.length * sizeof(Int128);
}

std::vector<ArrowColumn> record_columns(const ArrowSchema& schema) {
  if (std::string_view(schema.format) != "+s" || schema.n_children == 0) {
    throw Error(ErrorKind::kInvalidInput,
                "an Arrow stream must give record batches with at least one column");
  }
  std::vector<ArrowColumn> columns;
  for (const ArrowSchema* child : std::span(schema.children, schema.n_children)) {
    columns.emplace_back(child->name != nullptr ? child->name : "", *child);
  }
  return columns;
}

ArrowArrayPtr next_records(ArrowStreamReader& reader) {
  ArrowArrayPtr records = reader.next();
  if (!records) return nullptr;
  if (records->n_children != reader.schema().n_children) {
    throw Error(ErrorKind::kInvalidInput, "a record batch does not have the columns of its Arrow stream");
  }
  const auto* valid = records->null_count != 0 ? static_cast<const uint8_t*>(records->buffers[0]) : nullptr;
  for (int64_t bit = records->offset; valid != nullptr && bit < records->offset + records->length; ++bit) {
    if (((valid[bit / 8] >> (bit % 8)) & 1) != 0) continue;
    throw Error(ErrorKind::kInvalidInput, "an Arrow stream holds a NULL in place of a whole row");
  }
  return records;
}

}  // namespace rabbet
