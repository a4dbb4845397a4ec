#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "io/byte_sink.h"
#include "io/local_tree.h"
#include "io/state_folder.h"
#include "io/write/descriptor.h"

namespace rabbet {
namespace {

namespace fs = std::filesystem;

// Whatever has taken a file's place, it must neither hold up a query nor lead a write elsewhere.
constexpr int kOpenFlags = O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW;
constexpr off_t kMaxFileBytes = off_t{256} << 20;

void make_private_folders(const fs::path& folder) {
  if (mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST) return;
  if (errno != ENOENT || !folder.has_parent_path()) check_written(-1, folder);
  make_private_folders(folder.parent_path());
  if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) check_written(-1, folder);
}

class LocalStateFolder final : public StateFolder {
 public:
  explicit LocalStateFolder(fs::path path) : path_(std::move(path)) {}

  [[nodiscard]] std::string read(const std::string& name) const override {
    const Descriptor file(open((path_ / name).c_str(), O_RDONLY | kOpenFlags));
    struct stat status = {};
    if (!file || fstat(file.number(), &status) != 0 || status.st_size > kMaxFileBytes) return {};
    std::string content(status.st_size, '\0');
    return ::read(file.number(), content.data(), content.size()) == status.st_size ? content : "";
  }

  [[nodiscard]] std::vector<std::string> list(const std::string& folder) const override {
    std::vector<std::string> names;
    std::error_code error;
    for (const fs::path& entry : entries_of(path_ / folder, error)) names.push_back(entry.filename());
    return names;
  }

  void replace(const std::string& name, std::string_view content) override {
    const fs::path path = path_ / name;
    make_private_folders(path.parent_path());
    const std::unique_ptr<Output> output = create_private_file(path);
    output->add_file(name).write(content);
    output->commit();
  }

  void set_bytes(const std::string& name, std::span<const size_t> offsets, char value) override {
    const fs::path path = path_ / name;
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | kOpenFlags, S_IRUSR | S_IWUSR));
    check_written(file.number(), path);
    for (const size_t offset : offsets) {
      check_written(pwrite(file.number(), &value, 1, static_cast<off_t>(offset)), path);
    }
  }

  void remove(const std::string& name) override {
    const fs::path path = path_ / name;
    if (const std::error_code error = remove_tree(path.c_str())) fail_to_write(path, error.message());
  }

 private:
  fs::path path_;
};

}  // namespace

std::unique_ptr<StateFolder> open_state_folder(const std::string& path) {
  return std::make_unique<LocalStateFolder>(path);
}

}  // namespace rabbet
