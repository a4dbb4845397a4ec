// A file is written without a name, so that nothing is left of it if the process dies, and is then renamed
// over its target.
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <optional>

#include "base/interrupt.h"
#include "io/byte_sink.h"
#include "io/write/staging.h"

namespace rabbet {
namespace {

constexpr mode_t kNewFileMode = 0666;

// Needs no committing as it is: for pipes and devices.
class SingleFile : public Output, public ByteSink {
 public:
  explicit SingleFile(std::string path, Descriptor file = Descriptor())
      : path_(std::move(path)), file_(std::move(file)) {}

  ByteSink& add_file(const std::string& /*name*/) override { return *this; }
  void commit() override { file_.close(path_); }

 protected:
  void append(std::span<const std::string_view> pieces) override { file_.write(pieces, path_); }

  std::string path_;
  Descriptor file_;
};

class AtomicFile final : public SingleFile {
 public:
  // `replaced` is the file that is there now, if any.
  AtomicFile(const std::string& path, std::filesystem::path target, mode_t mode, const struct stat* replaced)
      : SingleFile(path), target_(std::move(target)), replaces_(replaced != nullptr) {
    file_ = Descriptor(open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
    if (!file_) {  // Not every file system has nameless files.
      staging_.emplace(target_.parent_path(), path_);
      file_ = Descriptor(open(staged_name().c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, mode));
      check_written(file_.number(), path_);
    }
    if (replaces_) inherit_access(*replaced);
  }

  void commit() override {
    // Or a power cut could take both the old file and the new.
    if (replaces_) check_written(fdatasync(file_.number()), path_);
    if (!staging_) {
      if (link_as(target_) == 0) return;
      staging_.emplace(target_.parent_path(), path_);  // A link replaces nothing, but a rename does.
      check_written(link_as(staged_name()), path_);
    }
    file_.close(path_);
    check_written(std::rename(staged_name().c_str(), target_.c_str()), path_);
  }

 private:
  void append(std::span<const std::string_view> pieces) override {
    SingleFile::append(pieces);
    // The disk works meanwhile, which leaves little for `commit` to wait for.
    constexpr uint64_t kWriteBehindBytes = 8 << 20;
    if (replaces_ && size() - handed_to_disk_ >= kWriteBehindBytes) {
      sync_file_range(file_.number(), static_cast<off_t>(handed_to_disk_),
                      static_cast<off_t>(size() - handed_to_disk_), SYNC_FILE_RANGE_WRITE);
      handed_to_disk_ = size();
    }
  }

  // Only root can give a file away. Where even the group cannot stay, its rights do not pass to another.
  void inherit_access(const struct stat& old) const {
    const bool keeps_group = fchown(file_.number(), old.st_uid, old.st_gid) == 0 ||
                             fchown(file_.number(), static_cast<uid_t>(-1), old.st_gid) == 0;
    fchmod(file_.number(), old.st_mode & (S_IRWXU | (keeps_group ? S_IRWXG : 0) | S_IRWXO));
  }

  [[nodiscard]] std::filesystem::path staged_name() const { return staging_->path() / "file"; }

  [[nodiscard]] int link_as(const std::filesystem::path& name) const {
    const std::string handle = "/proc/self/fd/" + std::to_string(file_.number());
    return linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW);
  }

  std::filesystem::path target_;
  bool replaces_;
  uint64_t handed_to_disk_ = 0;
  std::optional<Staging> staging_;
};

// These may lead to a regular file, which the shell has opened and goes on writing to.
std::optional<int> standard_stream(const std::string& path) {
  if (path == "/dev/stdout") return STDOUT_FILENO;
  return path == "/dev/stderr" ? std::optional(STDERR_FILENO) : std::nullopt;
}

// Waits for a named pipe to have a reader. Neither that nor a write blocks, so both can be interrupted.
int open_stream(const std::string& path) {
  constexpr int kPauseMillis = 10;
  std::error_code missing;
  const bool is_pipe = std::filesystem::is_fifo(path, missing);
  for (;; poll(nullptr, 0, kPauseMillis)) {
    check_interrupt();
    const int number = open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK);
    if (number >= 0 || errno != ENXIO || !is_pipe) return number;
  }
}

}  // namespace

bool is_local_stream(const std::string& path) {
  std::error_code missing;
  return standard_stream(path) || std::filesystem::is_other(path, missing);
}

std::unique_ptr<Output> create_local_file(const std::string& path) {
  check_path(path);
  if (is_local_stream(path)) {
    const std::optional<int> standard = standard_stream(path);
    Descriptor stream(standard ? fcntl(*standard, F_DUPFD_CLOEXEC, 0) : open_stream(path));
    check_written(stream.number(), path);
    return std::make_unique<SingleFile>(path, std::move(stream));
  }
  struct stat existing = {};
  const int result = stat(path.c_str(), &existing);
  if (path.ends_with('/') || S_ISDIR(existing.st_mode)) fail_to_write(path, "that is the name of a folder");
  if (result != 0 && errno == ENOENT)
    return std::make_unique<AtomicFile>(path, resolve_target(path), kNewFileMode, nullptr);
  check_written(result, path);
  check_written(access(path.c_str(), W_OK), path);  // A rename would take no notice of a read-only file.
  return std::make_unique<AtomicFile>(path, resolve_target(path), kNewFileMode, &existing);
}

std::unique_ptr<Output> create_private_file(const std::string& path) {
  return std::make_unique<AtomicFile>(path, path, S_IRUSR | S_IWUSR, nullptr);
}

}  // namespace rabbet
