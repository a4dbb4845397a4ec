#include "io/write/descriptor.h"

#include <poll.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <system_error>
#include <vector>

#include "base/error.h"
#include "base/interrupt.h"

namespace rabbet {

void fail_to_write(const std::string& path, const std::string& reason) {
  throw Error(ErrorKind::kIo, "cannot write " + quote(path) + ": " + reason);
}

void check_written(long result, const std::string& path) {
  if (result < 0) fail_to_write(path, std::generic_category().message(errno));
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

void Descriptor::write(std::span<const std::string_view> pieces, const std::string& path) const {
  std::vector<iovec> all;
  for (const std::string_view piece : pieces) {
    if (!piece.empty()) all.push_back({const_cast<char*>(piece.data()), piece.size()});
  }
  for (std::span left(all); !left.empty();) {
    check_interrupt();
    const ssize_t result =
        writev(number_, left.data(), static_cast<int>(std::min<size_t>(left.size(), IOV_MAX)));
    if (result < 0 && errno == EINTR) continue;
    if (result < 0 && errno == EAGAIN) {  // A pipe whose reader lags.
      constexpr int kPollMillis = 10;
      pollfd waiting = {.fd = number_, .events = POLLOUT};
      poll(&waiting, 1, kPollMillis);
      continue;
    }
    check_written(result, path);
    auto written = static_cast<size_t>(result);
    for (; !left.empty() && written >= left[0].iov_len; left = left.subspan(1)) written -= left[0].iov_len;
    if (written > 0) left[0] = {static_cast<char*>(left[0].iov_base) + written, left[0].iov_len - written};
  }
}

void Descriptor::close(const std::string& path) { check_written(::close(std::exchange(number_, -1)), path); }

}  // namespace rabbet
