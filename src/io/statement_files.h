#pragma once

#include <map>
#include <mutex>

#include "io/file_system.h"

namespace rabbet {

// Every file that one statement can read: local ones, pipes, which look like files, and remote ones. However
// often the statement names a pipe or a remote file, it is opened once.
class StatementFiles final : public FileSystem {
 public:
  StatementFiles(FileSystemPtr local, FileSystemPtr remote, std::string temp_directory)
      : local_(std::move(local)), remote_(std::move(remote)), temp_directory_(std::move(temp_directory)) {}

  [[nodiscard]] FileKind kind_of(const std::string& path) const override;
  [[nodiscard]] std::vector<FolderEntry> list(const std::string& folder) const override;
  void expect_descent(const std::string& folder) const override { home_of(folder).expect_descent(folder); }
  [[nodiscard]] ByteSourcePtr open(const std::string& path) const override;

  // A process may have only so many local files open, so a table opens them as it goes, through `local`.
  // Anything else it has to keep. Gives that, or null for a local file.
  [[nodiscard]] ByteSourcePtr open_to_keep(const std::string& path) const;
  [[nodiscard]] const FileSystemPtr& local() const { return local_; }

 private:
  [[nodiscard]] const FileSystem& home_of(const std::string& path) const;

  FileSystemPtr local_;
  FileSystemPtr remote_;
  std::string temp_directory_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, ByteSourcePtr> pipes_;  // Null until it has been read.
};

}  // namespace rabbet
