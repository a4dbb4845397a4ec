// Local files, read with pread: that beats a mapping from the page cache, and a file that shrinks cannot
// raise a signal.
#include <dirent.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/hash.h"
#include "base/interrupt.h"
#include "io/descriptor.h"

namespace rabbet {
namespace {

// The system would take the path to end there.
const char* checked(const std::string& path) {
  if (path.find('\0') != std::string::npos) fail_on_file("open", path, "a path cannot hold a NUL character");
  return path.c_str();
}

FileKind kind_from(mode_t mode) {
  if (S_ISDIR(mode)) return FileKind::kFolder;
  return S_ISFIFO(mode) ? FileKind::kPipe : FileKind::kFile;
}

// Most file systems give the kind with the name, which saves a call for each file.
FolderEntry describe(DIR* folder, const dirent& entry) {
  FolderEntry described = {entry.d_name, kind_from(DTTOIF(entry.d_type)), entry.d_type == DT_LNK};
  struct stat status = {};
  if (entry.d_type == DT_UNKNOWN && fstatat(dirfd(folder), entry.d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
    described.kind = kind_from(status.st_mode);
    described.is_link = S_ISLNK(status.st_mode);
  }
  if (described.is_link) {
    const bool has_target = fstatat(dirfd(folder), entry.d_name, &status, 0) == 0;
    described.kind = has_target ? kind_from(status.st_mode) : FileKind::kMissing;
  }
  return described;
}

class LocalFile final : public ByteSource {
 public:
  explicit LocalFile(std::string path) : path_(std::move(path)), descriptor_(path_) {
    if (fstat(descriptor_.number(), &status_) != 0 || !S_ISREG(status_.st_mode)) {
      fail_on_file("open", path_, "it is not a regular file");
    }
  }

  [[nodiscard]] const std::string& name() const override { return path_; }
  [[nodiscard]] uint64_t size() const override { return status_.st_size; }
  // A program that copies a file can set its time of modification, but not its time of change.
  [[nodiscard]] uint64_t version() const override {
    return combine_hashes(combine_hashes(status_.st_ino, size()),
                          hash_bytes(&status_.st_ctim, sizeof(status_.st_ctim)));
  }

  void read(uint64_t offset, std::span<std::byte> into) const override {
    constexpr size_t kBytesBetweenChecks = size_t{16} << 20;
    while (!into.empty()) {
      check_interrupt();
      const ssize_t got = pread(descriptor_.number(), into.data(), std::min(into.size(), kBytesBetweenChecks),
                                static_cast<off_t>(offset));
      if (got < 0 && errno == EINTR) continue;
      if (got <= 0) {
        fail_on_file("read", path_,
                     got < 0 ? last_system_error() : "it has become shorter since it was opened");
      }
      offset += got;
      into = into.subspan(got);
    }
  }

 private:
  std::string path_;
  ReadDescriptor descriptor_;
  struct stat status_ = {};
};

class LocalFileSystem final : public FileSystem {
 public:
  [[nodiscard]] FileKind kind_of(const std::string& path) const override {
    struct stat status = {};
    if (stat(checked(path), &status) == 0) return kind_from(status.st_mode);
    if (errno != ENOENT && errno != ENOTDIR) fail_on_file("reach", path, last_system_error());
    return FileKind::kMissing;
  }

  [[nodiscard]] std::vector<FolderEntry> list(const std::string& folder) const override {
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(checked(folder)), closedir);
    if (!stream) fail_on_file("list", folder, last_system_error());
    std::vector<FolderEntry> entries;
    while (true) {
      check_interrupt();
      errno = 0;
      const dirent* entry = readdir(stream.get());  // NOLINT(concurrency-mt-unsafe): the stream is ours.
      if (entry == nullptr) break;
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") entries.push_back(describe(stream.get(), *entry));
    }
    if (errno != 0) fail_on_file("list", folder, last_system_error());
    std::ranges::sort(entries, {}, &FolderEntry::name);
    return entries;
  }

  [[nodiscard]] ByteSourcePtr open(const std::string& path) const override {
    return std::make_shared<LocalFile>(checked(path));
  }
};

}  // namespace

FileSystemPtr make_local_file_system() { return std::make_shared<LocalFileSystem>(); }

}  // namespace rabbet
