#include "catalog/parquet/file_set.h"

#include <algorithm>

#include "base/ascii.h"
#include "catalog/files/widen.h"
#include "function/cast.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

using parquet::ColumnReader;
using parquet::RowSet;

// The planner goes without a sample whose pages are larger, or claim to be.
constexpr size_t kPlanningBytes = size_t{256} << 20;

class ConstantColumn final : public ColumnReader {
 public:
  explicit ConstantColumn(const Value& value) : single_(Vector::from_values(value.type(), {&value, 1})) {}

  void prepare(RowSet /*rows*/, parquet::Decompressor& /*decompressor*/) override {}
  Vector read(RowSet rows) override { return Vector::constant(single_, rows.size()); }

 private:
  Vector single_;
};

class WidenedColumn final : public ColumnReader {
 public:
  WidenedColumn(std::unique_ptr<ColumnReader> stored, Type type, std::string path)
      : stored_(std::move(stored)), type_(std::move(type)), path_(std::move(path)) {}

  EventPtr request(RowSet rows) override { return stored_->request(rows); }
  void prepare(RowSet rows, parquet::Decompressor& decompressor) override {
    stored_->prepare(rows, decompressor);
  }
  Vector read(RowSet rows) override {
    const Vector stored = flatten(stored_->read(rows));
    if (const std::optional<Value> number = find_rounded(stored, type_)) {
      throw Error(ErrorKind::kInvalidInput, "the number " + spell(*number) + " in " + quote(path_) +
                                                " would be rounded, as another file has floats in its place")
          .hint("Read the files apart, cast the column, and combine them with UNION ALL BY NAME.");
    }
    return cast_vector(stored, type_);
  }
  void release(uint32_t end_row) override { stored_->release(end_row); }

 private:
  std::unique_ptr<ColumnReader> stored_;
  Type type_;
  std::string path_;
};

bool is_always_null(const parquet::SchemaNode& node, const parquet::File& file) {
  return node.children.empty() &&
         file.schema().leaves[node.first_leaf].annotation.kind == parquet::Annotation::Kind::kNull;
}

// A writer that met only NULLs, or only empty lists, did not know their type. It gives way to any other.
Type declared_type(const parquet::SchemaNode& node, const parquet::File& file) {
  if (node.type.id() == TypeId::kList) return Type::list(declared_type(node.children.front(), file));
  if (node.type.id() != TypeId::kStruct) return is_always_null(node, file) ? Type() : node.type;
  std::vector<Field> fields(node.type.fields().begin(), node.type.fields().end());
  for (size_t i = 0; i < fields.size(); ++i) fields[i].type = declared_type(node.children[i], file);
  return Type::structure(std::move(fields));
}

}  // namespace

ParquetFileSet::ParquetFileSet(FileSet files, std::vector<Footer> footers)
    : files_(std::move(files)),
      footers_(std::move(footers)),
      planning_pool_(MemoryPool::make_root(kPlanningBytes)) {
  std::vector<std::vector<Field>> stored(footers_.size());
  for (size_t file = 0; file < footers_.size(); ++file) {
    const parquet::File& footer = *footers_[file];
    for (size_t index = 0; index < footer.row_groups().size(); ++index) {
      const uint32_t rows = footer.row_groups()[index].rows;
      if (rows > 0) groups_.push_back({file, index, rows, row_count()});
    }
    stored[file].reserve(footer.schema().columns.size());
    for (const parquet::SchemaNode& node : footer.schema().columns) {
      stored[file].push_back({node.name, declared_type(node, footer)});
    }
  }
  files_.unite(stored);

  schema_ = files_.schema();
  for (size_t column = 0; column < schema_.size(); ++column) {
    const Type type = schema_[column].type;
    if (type.id() != TypeId::kStruct) continue;
    schema_.insert(schema_.end(), type.fields().begin(), type.fields().end());
    parents_.insert(parents_.end(), type.fields().size(), column);
  }
}

std::optional<size_t> ParquetFileSet::field_column(size_t column, size_t field) const {
  if (schema_[column].type.id() != TypeId::kStruct) return std::nullopt;
  return files_.schema().size() + (std::ranges::lower_bound(parents_, column) - parents_.begin()) + field;
}

const parquet::SchemaNode* ParquetFileSet::node(const Group& group, size_t column) const {
  const parquet::File& footer = *footers_[group.file];
  const parquet::SchemaNode* found = nullptr;
  if (const size_t columns = files_.schema().size(); column < columns) {
    if (const std::optional<size_t> position = files_.position(group.file, column)) {
      found = &footer.schema().columns[*position];
    }
  } else if (const parquet::SchemaNode* parent = node(group, parents_[column - columns])) {
    const std::span<const Field> fields = parent->type.fields();
    const auto field = std::ranges::find_if(
        fields, [&](const Field& each) { return equals_ignoring_case(each.name, schema_[column].name); });
    if (field != fields.end()) found = &parent->children[field - fields.begin()];
  }
  return found == nullptr || is_always_null(*found, footer) ? nullptr : found;
}

Value ParquetFileSet::constant(const Group& group, size_t column) const {
  return files_.is_path_column(column) ? files_.constant(group.file, column) : Value(schema_[column].type);
}

parquet::Bounds ParquetFileSet::bounds(const Group& group, size_t column) const {
  const parquet::SchemaNode* stored = node(group, column);
  if (stored == nullptr) {
    const Value value = constant(group, column);
    if (value.is_null()) return {.null_count = group.rows, .rows = group.rows};
    return {.min = value, .max = value, .are_values = true, .null_count = 0, .rows = group.rows};
  }
  if (stored->type.is_nested()) return {.rows = group.rows};
  parquet::Bounds bounds = parquet::read_bounds(*footers_[group.file], group.index, stored->first_leaf);
  const Type& type = schema_[column].type;
  if (stored->type == type) return bounds;
  for (std::optional<Value>* bound : {&bounds.min, &bounds.max}) {
    if (*bound && find_rounded(Vector::constant(**bound, 1), type)) bound->reset();
    if (*bound) *bound = cast_value(**bound, type, /*is_try=*/true);
    if (*bound && (*bound)->is_null()) bound->reset();
  }
  bounds.are_values &= bounds.min && bounds.max;
  return bounds;
}

ParquetFileSet::ColumnSize ParquetFileSet::size(const Group& group, size_t column,
                                                std::vector<ByteRange>* ranges) const {
  const parquet::SchemaNode* stored = node(group, column);
  if (stored == nullptr) return {};
  ColumnSize size;
  for (size_t leaf = stored->first_leaf; leaf < stored->end_leaf; ++leaf) {
    const parquet::ColumnChunk chunk = footers_[group.file]->chunk(group.index, leaf);
    size.stored_bytes += chunk.bytes.size;
    size.uncompressed_bytes += chunk.uncompressed_bytes;
    if (chunk.codec == parquet::Codec::kSnappy) {
      size.snappy_saved_bytes +=
          chunk.uncompressed_bytes - std::min(chunk.uncompressed_bytes, chunk.bytes.size);
    }
    if (ranges != nullptr) ranges->push_back(chunk.bytes);
  }
  return size;
}

parquet::RowGroupSource ParquetFileSet::open(const Group& group, MemoryPool* pool) const {
  ByteSourcePtr bytes = pool != nullptr ? files_.open(group.file) : files_.open_for_planning(group.file);
  return {footers_[group.file].get(), std::move(bytes), group.index,
          pool != nullptr ? pool : planning_pool_.get()};
}

std::unique_ptr<ColumnReader> ParquetFileSet::open_column(const Group& group,
                                                          const parquet::RowGroupSource& source,
                                                          size_t column,
                                                          parquet::DictionaryMemo* memo) const {
  const Type& type = schema_[column].type;
  const parquet::SchemaNode* stored = node(group, column);
  if (stored == nullptr) return std::make_unique<ConstantColumn>(constant(group, column));
  std::unique_ptr<ColumnReader> reader = stored->type.is_nested()
                                             ? parquet::open_nested_column(source, *stored)
                                             : parquet::open_flat_column(source, stored->first_leaf, memo);
  if (stored->type == type) return reader;
  return std::make_unique<WidenedColumn>(std::move(reader), type, files_.path(group.file));
}

}  // namespace rabbet
