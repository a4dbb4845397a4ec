#include "catalog/files/path_columns.h"

#include <simdutf.h>

#include <algorithm>
#include <map>

#include "base/ascii.h"
#include "function/cast.h"
#include "io/paths.h"

namespace rabbet {
namespace {

constexpr std::string_view kNullPartition = "__HIVE_DEFAULT_PARTITION__";

bool is_utf8(std::string_view text) { return simdutf::validate_utf8(text.data(), text.size()); }

// A path may hold any bytes, which text may not.
std::string as_text(std::string_view path) {
  return is_utf8(path) ? std::string(path) : percent_encode(path, "/=% ");
}

std::string unescape(std::string_view escaped) {
  std::string text = percent_decode(escaped);
  return is_utf8(text) ? text : as_text(escaped);
}

struct Partition {
  std::string name;
  std::vector<std::optional<std::string>> texts;  // Escaped. For each file whose path has this key.
};

// By name in lower case, which is also their order in DuckDB. Of two equal keys in a path, the last counts.
std::map<std::string, Partition> find_partitions(std::span<const FileSet::File> files) {
  std::map<std::string, Partition> partitions;
  for (size_t file = 0; file < files.size(); ++file) {
    std::string_view path = files[file].path;
    for (size_t slash = 0; (slash = path.find('/')) != std::string_view::npos;
         path.remove_prefix(slash + 1)) {
      const std::string_view folder = path.substr(0, slash);
      const size_t sign = folder.find('=');
      if (sign == 0 || sign == std::string_view::npos) continue;
      const std::string name = unescape(folder.substr(0, sign));
      Partition& partition = partitions.try_emplace(to_lower(name), name).first->second;
      partition.texts.resize(files.size());
      partition.texts[file] = folder.substr(sign + 1);
    }
  }
  return partitions;
}

// Some writers spell NULL as "NULL" or as nothing, which only in a column of text could be a value.
// With a letter escaped, no spelling means NULL.
Vector texts_of(const Partition& partition, bool is_text) {
  std::vector<Value> texts;
  for (const std::optional<std::string>& text : partition.texts) {
    const bool is_null = !text || text == kNullPartition || (!is_text && (text == "NULL" || text == ""));
    texts.push_back(is_null ? Value(TypeId::kVarchar) : Value::text(unescape(*text)));
  }
  return Vector::from_values(TypeId::kVarchar, texts);
}

// Whether the values of that type would be spelled as these texts are, so that 042 is not taken for 42.
bool are_spellings_of(const Vector& texts, const Type& type) {
  const Vector spellings = spell(cast_vector(texts, type, /*is_try=*/true));
  bool has_value = false;
  for (size_t row = 0; row < texts.size(); ++row) {
    if (texts.is_null(row)) continue;
    if (spellings.is_null(row)) return false;
    const std::string spelling = spellings.value(row).as_text();
    const std::string text = texts.value(row).as_text();
    // A fraction of a second may be padded.
    const bool is_padded = type.is_timestamp() && text.starts_with(spelling) &&
                           text.find_first_not_of(".0", spelling.size()) == std::string::npos;
    if (text != spelling && !is_padded) return false;
    has_value = true;
  }
  return has_value;
}

Type choose_type(const Partition& partition, const FileOptions& options) {
  for (const Field& field : options.hive_types) {
    if (equals_ignoring_case(field.name, partition.name)) return field.type;
  }
  if (!options.infers_hive_types) return TypeId::kVarchar;
  const Vector texts = texts_of(partition, false);
  for (const TypeId type : {TypeId::kBigInt, TypeId::kDate, TypeId::kTimestamp}) {
    if (are_spellings_of(texts, type)) return type;
  }
  return TypeId::kVarchar;
}

Field add_partition(const Partition& partition, std::span<FileSet::File> files, const FileOptions& options) {
  const Type type = choose_type(partition, options);
  const Vector texts = texts_of(partition, type.is_text() || type.id() == TypeId::kBlob);
  const Vector values = cast_vector(texts, type, /*is_try=*/true);
  for (size_t file = 0; file < files.size(); ++file) {
    if (values.is_null(file) && !texts.is_null(file)) {
      throw Error(ErrorKind::kConversion, "the partition " + quote(partition.name) + " of " +
                                              quote(files[file].path) + " is not a " + type.name());
    }
    files[file].path_values.push_back(values.value(file));
  }
  return {partition.name, type};
}

std::vector<Field> add_partitions(std::span<FileSet::File> files, const FileOptions& options) {
  std::vector<Field> fields;
  const std::map<std::string, Partition> partitions = find_partitions(files);
  for (const Field& field : options.hive_types) {
    if (partitions.contains(to_lower(field.name))) continue;
    throw Error(ErrorKind::kBind,
                "hive_types names " + quote(field.name) + ", but no folder is named for that");
  }
  for (const auto& [key, partition] : partitions) {
    const auto file_where = [&](bool has_key) {
      return std::ranges::find(partition.texts, has_key, &std::optional<std::string>::has_value) -
             partition.texts.begin();
    };
    if (file_where(false) == std::ssize(files)) {
      fields.push_back(add_partition(partition, files, options));
    } else if (options.hive_partitioning == true) {
      throw Error(ErrorKind::kInvalidInput, quote(files[file_where(true)].path) + " has the partition " +
                                                quote(partition.name) + ", but " +
                                                quote(files[file_where(false)].path) + " has not");
    }
  }
  return fields;
}

}  // namespace

FileSet::PathColumns read_path_columns(std::span<FileSet::File> files, const FileOptions& options) {
  FileSet::PathColumns columns;
  if (options.hive_partitioning != false) columns.fields = add_partitions(files, options);
  columns.partitions = columns.fields.size();
  if (options.filename.empty()) return columns;
  columns.fields.push_back({options.filename, TypeId::kVarchar});
  columns.last_is_implicit = !options.shows_filename;
  for (FileSet::File& file : files) file.path_values.push_back(Value::text(as_text(file.path)));
  return columns;
}

}  // namespace rabbet
