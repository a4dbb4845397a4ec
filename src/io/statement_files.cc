#include "io/statement_files.h"

#include "base/interrupt.h"
#include "io/paths.h"
#include "io/pipe.h"

namespace rabbet {

const FileSystem& StatementFiles::home_of(const std::string& path) const {
  return scheme_of(path).empty() ? *local_ : *remote_;
}

FileKind StatementFiles::kind_of(const std::string& path) const {
  check_interrupt();
  const FileKind kind = home_of(path).kind_of(path);
  if (kind != FileKind::kPipe) return kind;
  const std::scoped_lock lock(mutex_);
  pipes_.try_emplace(path);
  return FileKind::kFile;
}

std::vector<FolderEntry> StatementFiles::list(const std::string& folder) const {
  check_interrupt();
  return home_of(folder).list(folder);
}

ByteSourcePtr StatementFiles::open(const std::string& path) const {
  ByteSourcePtr kept = open_to_keep(path);
  return kept ? kept : local_->open(path);
}

ByteSourcePtr StatementFiles::open_to_keep(const std::string& path) const {
  if (const FileSystem& home = home_of(path); &home != local_.get()) return home.open(path);
  const std::scoped_lock lock(mutex_);
  const auto pipe = pipes_.find(path);
  if (pipe == pipes_.end()) return nullptr;
  if (!pipe->second) pipe->second = copy_pipe(path, temp_directory_);
  return pipe->second;
}

}  // namespace rabbet
