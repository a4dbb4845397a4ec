#include "io/temp_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"

namespace rabbet {

TempFile::TempFile(std::string directory) : directory_(std::move(directory)) {
  std::error_code error;
  std::filesystem::create_directories(directory_, error);
  if (error) fail("create", error.value());
  descriptor_ = open(directory_.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor_ >= 0) return;
  // Not every file system has nameless files. There it loses its name while it is still empty.
  std::string path = directory_ + "/rabbet-spill-XXXXXX";
  descriptor_ = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor_ < 0) fail("create", errno);
  unlink(path.c_str());
}

TempFile::~TempFile() { close(descriptor_); }

void TempFile::append(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) fail("write", errno);
    bytes = bytes.subspan(written);
    size_ += written;
  }
}

void TempFile::read(uint64_t offset, std::span<std::byte> out) const {
  while (!out.empty()) {
    const ssize_t got = pread(descriptor_, out.data(), out.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) fail("read", got == 0 ? EIO : errno);
    out = out.subspan(got);
    offset += got;
  }
}

void TempFile::fail(const char* action, int code) const {
  throw Error(ErrorKind::kIo, std::string("cannot ") + action + " a spill file in " + quote(directory_) +
                                  ": " + std::generic_category().message(code))
      .hint("Set temp_directory to a folder with room, or raise memory_limit.");
}

}  // namespace rabbet
