#include "catalog/file_tables.h"

#include "base/ascii.h"
#include "catalog/files/unopened_files.h"
#include "catalog/parquet_table.h"
#include "io/byte_sink.h"
#include "io/glob.h"
#include "io/paths.h"

namespace rabbet {

TablePtr FileTables::open(std::span<const std::string> patterns, const FileFormat* format,
                          FileOptions options) const {
  return std::make_shared<UnopenedFiles>(files_, find_files(*files_, patterns, format), std::move(options),
                                         context_);
}

std::optional<Relation> FileTables::open_named(const std::string& name) const {
  const FileName file = FileName::of(name);
  if (file.format == nullptr && name.find_first_of("/*") == std::string::npos &&
      files_->kind_of(name) == FileKind::kMissing) {
    return std::nullopt;
  }
  return Relation{.name = file.stem.empty() || is_glob(name) ? public_path(name) : file.stem,
                  .table = open({&name, 1}, nullptr, {})};
}

void FileTables::expect(const std::string& name) const try {
  std::string path = name;
  if (scheme_of(name).empty()) {
    const std::optional<DataEntry> entry = scheme_of(data_folder_).empty() ? std::nullopt : find_data(name);
    if (!entry) return;
    path = entry->path;
  }
  const FileFormat* format = FileName::of(path).format;
  if (is_glob(path) || (format == nullptr && !is_web_address(path))) return;
  const ByteSourcePtr source = files_->open(path);
  // A file that has been listed makes no request of its own accord.
  if (path != name && format == &file_formats().front()) request_footer(*source);
} catch (const Error& error) {
  if (error.kind() == ErrorKind::kInterrupted) throw;  // Any other comes again when the file is needed.
}

bool FileTables::is_stream(const std::string& name) const {
  const std::optional<DataEntry> entry = find_data(name);
  return is_local_stream(entry ? entry->path : name);
}

std::vector<FileTables::DataEntry> FileTables::data_entries() const {
  std::vector<DataEntry> entries;
  if (data_folder_.empty()) return entries;
  for (const FolderEntry& entry : files_->list(data_folder_)) {
    const FileName file = FileName::of(entry.name);
    if (is_bookkeeping(entry) || (entry.kind != FileKind::kFolder && file.format == nullptr)) continue;
    entries.push_back({file.stem, join_path(data_folder_, entry.name)});
  }
  return entries;
}

std::vector<std::string> FileTables::data_names() const {
  std::vector<std::string> names;
  for (DataEntry& entry : data_entries()) names.push_back(std::move(entry.name));
  return names;
}

std::optional<FileTables::DataEntry> FileTables::find_data(std::string_view name) const {
  std::optional<DataEntry> found;
  for (DataEntry& entry : data_entries()) {
    if (!equals_ignoring_case(entry.name, name)) continue;
    if (found) {
      throw Error(ErrorKind::kCatalog,
                  quote(name) + " could be " + quote(found->path) + " or " + quote(entry.path))
          .hint("Rename one, or read it by its path in single quotes.");
    }
    found = std::move(entry);
  }
  return found;
}

// Such a table has only the columns that DESCRIBE shows.
std::optional<Relation> FileTables::open_data(std::string_view name) const {
  const std::optional<DataEntry> entry = find_data(name);
  if (!entry) return std::nullopt;
  return Relation{.name = entry->name, .table = open({&entry->path, 1}, nullptr, {.filename = ""})};
}

}  // namespace rabbet
