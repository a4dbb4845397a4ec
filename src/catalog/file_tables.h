#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/files/file_format.h"
#include "io/statement_files.h"

namespace rabbet {

struct FileOptions;

// Finds the files that the names in one statement stand for. Its tables are UnopenedFiles. Safe to use from
// any thread.
class FileTables {
 public:
  // `data_folder` may be empty.
  FileTables(std::shared_ptr<const StatementFiles> files, std::string data_folder, FileContext context)
      : files_(std::move(files)), data_folder_(std::move(data_folder)), context_(std::move(context)) {}

  // Each of `patterns` is a file, a glob or a folder. If `format` is null, the files decide it.
  [[nodiscard]] TablePtr open(std::span<const std::string> patterns, const FileFormat* format,
                              FileOptions options) const;
  // What `FROM 'name'` reads, or nothing if `name` neither is nor looks like a path.
  [[nodiscard]] std::optional<Relation> open_named(const std::string& name) const;

  // Says that this path, or table of the data folder, may soon be opened. A remote file then starts to.
  void expect(const std::string& name) const;

  // Whether this path, or table of the data folder, is a pipe or a device, whose bytes can be read only once.
  [[nodiscard]] bool is_stream(const std::string& name) const;

  // The tables of the data folder.
  [[nodiscard]] std::vector<std::string> data_names() const;
  [[nodiscard]] bool has_data(std::string_view name) const { return find_data(name).has_value(); }
  [[nodiscard]] std::optional<Relation> open_data(std::string_view name) const;

 private:
  struct DataEntry {
    std::string name;
    std::string path;
  };

  [[nodiscard]] std::vector<DataEntry> data_entries() const;
  [[nodiscard]] std::optional<DataEntry> find_data(std::string_view name) const;

  std::shared_ptr<const StatementFiles> files_;
  std::string data_folder_;
  FileContext context_;
};

}  // namespace rabbet
