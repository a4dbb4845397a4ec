#include "io/pipe.h"

#include <fcntl.h>
#include <poll.h>

#include "base/buffer.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "io/descriptor.h"
#include "io/temp_file.h"

namespace rabbet {
namespace {

constexpr size_t kBufferBytes = size_t{1} << 20;
constexpr int kPollMillis = 10;

class PipeCopy final : public ByteSource {
 public:
  PipeCopy(std::string path, const std::string& temp_directory)
      : path_(std::move(path)), file_(temp_directory) {}

  void append(std::span<const std::byte> bytes) {
    file_.append(bytes);
    version_ = combine_hashes(version_, hash_bytes(bytes.data(), bytes.size()));
  }

  [[nodiscard]] const std::string& name() const override { return path_; }
  [[nodiscard]] uint64_t size() const override { return file_.size(); }
  [[nodiscard]] uint64_t version() const override { return version_; }
  void read(uint64_t offset, std::span<std::byte> into) const override { file_.read(offset, into); }

 private:
  std::string path_;
  TempFile file_;
  uint64_t version_ = 0;
};

}  // namespace

ByteSourcePtr copy_pipe(const std::string& path, const std::string& temp_directory) {
  const ReadDescriptor pipe(path);
  auto copy = std::make_shared<PipeCopy>(path, temp_directory);
  const Buffer buffer = Buffer::allocate(kBufferBytes);
  while (true) {
    check_interrupt();
    // A named pipe that has no writer yet reads as ended, but does not poll as ready.
    pollfd waiting = {.fd = pipe.number(), .events = POLLIN};
    if (poll(&waiting, 1, kPollMillis) <= 0) continue;
    const ssize_t got = ::read(pipe.number(), buffer.as(), buffer.size());
    if (got == 0) return copy;
    if (got > 0) {
      copy->append({buffer.as(), static_cast<size_t>(got)});
    } else if (errno != EINTR && errno != EAGAIN) {
      fail_on_file("read", path, last_system_error());
    }
  }
}

}  // namespace rabbet
