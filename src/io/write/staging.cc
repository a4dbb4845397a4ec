#include "io/write/staging.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <tuple>

#include "io/local_tree.h"

namespace rabbet {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTemplate = ".rabbet-partial-XXXXXX";

Descriptor open_folder(const fs::path& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

// What cannot be removed, such as another user's, stays.
void remove_abandoned(const fs::path& parent) {
  std::error_code error;
  for (const fs::path& entry : entries_of(parent, error)) {
    if (!Staging::is_staging(entry)) continue;
    const Descriptor folder = open_folder(entry);
    if (folder && flock(folder.number(), LOCK_EX | LOCK_NB) == 0) std::ignore = remove_tree(entry.c_str());
  }
}

}  // namespace

Staging::Staging(const fs::path& parent, const std::string& target) {
  remove_abandoned(parent);
  // Until it is locked, another writer may take the new folder for an abandoned one.
  do {
    std::string name = parent / kTemplate;
    check_written(mkdtemp(name.data()) != nullptr ? 0 : -1, target);
    try {
      path_ = name;
      lock_ = open_folder(path_);
      if (!lock_ && errno != ENOENT) check_written(lock_.number(), target);
    } catch (...) {
      std::ignore = remove_tree(name.c_str());
      throw;
    }
    if (lock_) flock(lock_.number(), LOCK_EX);
  } while (!lock_ || !fs::exists(path_));
}

Staging::~Staging() { std::ignore = remove_tree(path_.c_str()); }

bool Staging::is_staging(const fs::path& path) {
  const std::string name = path.filename();
  return name.size() == kTemplate.size() && name.starts_with(kTemplate.substr(0, kTemplate.find('X')));
}

void check_path(const std::string& path) {
  if (path.empty()) fail_to_write(path, "the path is empty");
  if (path.find('\0') != std::string::npos)
    fail_to_write(path.substr(0, path.find('\0')), "a path cannot hold a NUL character");
}

fs::path resolve_target(const std::string& path) {
  check_path(path);
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  if (!error) target = fs::weakly_canonical(target, error);
  // That leaves a link to what is not there yet as it is.
  constexpr int kMaxLinks = 40;
  std::error_code missing;
  for (int links = 0; !error && fs::is_symlink(target, missing); ++links) {
    if (links == kMaxLinks) fail_to_write(path, "its symbolic links form a loop");
    target = target.parent_path() / fs::read_symlink(target, error);
    if (!error) target = fs::weakly_canonical(target, error);
  }
  if (error) fail_to_write(path, error.message());
  return target.has_filename() ? target : target.parent_path();
}

}  // namespace rabbet
