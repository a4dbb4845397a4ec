#include "history.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "../terminal.h"
#include "../text.h"

namespace rabbet::cli {
namespace {

constexpr size_t kMaxFileBytes = 1 << 20;
constexpr size_t kMaxLineBytes = kMaxFileBytes / 8;  // One large paste must not push all else out.

std::string to_line(const std::string& entry) {
  std::string line;
  for (const char c : entry) {
    if (c == '\n' || c == '\\') line += '\\';
    line += c == '\n' ? 'n' : c;
  }
  return line + "\n";
}

std::vector<std::string> from_lines(const std::string& lines) {
  std::vector<std::string> entries;
  std::string entry;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines[i] == '\n') {
      if (!entry.empty()) entries.push_back(entry);
      entry.clear();
    } else if (lines[i] == '\\' && lines[i + 1] != '\n') {
      ++i;
      entry += lines[i] == 'n' ? '\n' : lines[i];
    } else {
      entry += lines[i];
    }
  }
  return entries;
}

std::string path_in(const std::string& folder) { return folder + "/history"; }

// The file, locked. Calls that fail leave the reason in errno.
class HistoryFile {
 public:
  // A link could lead to any file of the user's, which is not ours to overwrite.
  HistoryFile(const std::string& folder, int flags)
      : descriptor_(open(path_in(folder).c_str(), flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, kPrivate)) {}
  HistoryFile(const HistoryFile&) = delete;
  HistoryFile& operator=(const HistoryFile&) = delete;
  ~HistoryFile() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  bool lock() {
    if (descriptor_ < 0 || flock(descriptor_, LOCK_EX) != 0) return false;
    size_ = lseek(descriptor_, 0, SEEK_END);
    return size_ >= 0;
  }

  // The whole lines among its last bytes.
  [[nodiscard]] std::string last_lines(size_t max_bytes) const {
    std::string text(std::min<size_t>(size_, max_bytes), '\0');
    const off_t start = size_ - static_cast<off_t>(text.size());
    text.resize(std::max<ssize_t>(pread(descriptor_, text.data(), text.size(), start), 0));
    return start == 0 ? text : text.substr(text.find('\n') + 1);
  }

  // Rewrites it in place, since another shell may be waiting for the lock of this very file.
  [[nodiscard]] bool append(const std::string& line) const {
    if (fchmod(descriptor_, kPrivate) != 0) return false;
    if (size_ + line.size() <= kMaxFileBytes) return write_all(descriptor_, line);
    const std::string kept = last_lines(kMaxFileBytes / 2) + line;
    return lseek(descriptor_, 0, SEEK_SET) == 0 && write_all(descriptor_, kept) &&
           ftruncate(descriptor_, static_cast<off_t>(kept.size())) == 0;
  }

 private:
  static constexpr mode_t kPrivate = S_IRUSR | S_IWUSR;

  int descriptor_;
  off_t size_ = 0;
};

// A failure shows when the file is opened.
void make_private_folders(const std::string& folder) {
  for (size_t end = 0; end != std::string::npos;) {
    end = folder.find('/', end + 1);
    mkdir(folder.substr(0, end).c_str(), S_IRWXU);
  }
}

}  // namespace

History::History(std::string state_folder) : folder_(std::move(state_folder)) {
  if (folder_.empty()) return;
  HistoryFile file(folder_, O_RDONLY);
  if (file.lock()) entries_ = from_lines(file.last_lines(kMaxFileBytes));
}

void History::add(const std::string& entry) {
  if (entry.empty() || (!entries_.empty() && entry == entries_.back())) return;
  entries_.push_back(entry);
  const std::string line = to_line(entry);
  if (folder_.empty() || line.size() > kMaxLineBytes) return;
  make_private_folders(folder_);
  HistoryFile file(folder_, O_RDWR | O_CREAT);
  if (file.lock() && file.append(line)) return;
  const std::string reason = std::strerror(errno);
  report("The history cannot be kept in " + in_quotes(path_in(folder_)) + ": " + reason);
  folder_.clear();
}

}  // namespace rabbet::cli
