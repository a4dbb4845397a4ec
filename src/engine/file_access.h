#pragma once

#include <functional>
#include <memory>
#include <string>

#include "rabbet/s3_access.h"

namespace rabbet {

class Confinement;
class FileTables;
struct FileContext;

// A database's way to its files, and what it remembers of them. Safe to use from any thread.
class FileAccess {
 public:
  // `data_folder` may be empty. Throws ErrorKind::kIo if it is not, and is not a folder.
  FileAccess(std::string data_folder, std::function<S3Access()> s3_access);
  FileAccess(const FileAccess&) = delete;
  FileAccess& operator=(const FileAccess&) = delete;
  ~FileAccess();

  // Adds the caches to `context`. `confinement` may be null.
  [[nodiscard]] std::shared_ptr<const FileTables> for_statement(
      FileContext context, const std::shared_ptr<const Confinement>& confinement) const;

  // Starts afresh, and never touches the parent's connections or what was cached through them.
  void restart_after_fork();

 private:
  struct State;
  std::unique_ptr<const State> state_;
};

}  // namespace rabbet
