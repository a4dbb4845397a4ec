#include "io/local_tree.h"

#include <dirent.h>
#include <ftw.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <string_view>

namespace rabbet {

namespace fs = std::filesystem;

std::vector<fs::path> entries_of(const fs::path& folder, std::error_code& error) {
  std::vector<fs::path> paths;
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(folder.c_str()), closedir);
  while (stream) {
    errno = 0;
    const dirent* entry = readdir(stream.get());  // NOLINT(concurrency-mt-unsafe): the stream is ours.
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") paths.push_back(folder / name);
  }
  error.assign(errno, std::generic_category());
  return paths;
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> paths = entries_of(folder, error);
  if (error) throw fs::filesystem_error("cannot list", folder, error);
  return paths;
}

std::error_code remove_tree(const char* path) noexcept {
  constexpr int kMaxOpenFolders = 16;
  const auto remove = [](const char* entry, const struct stat*, int, FTW*) {
    std::remove(entry);
    return 0;
  };
  nftw(path, remove, kMaxOpenFolders, FTW_DEPTH | FTW_PHYS);  // NOLINT(concurrency-mt-unsafe): no FTW_CHDIR.
  // If something is left, this says why.
  if (std::remove(path) == 0 || errno == ENOENT) return {};
  return {errno, std::generic_category()};
}

}  // namespace rabbet
