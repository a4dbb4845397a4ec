#include "io/confinement.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "io/local_tree.h"
#include "io/paths.h"

namespace rabbet {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const std::string& path) {
  throw Error(ErrorKind::kIo, quote(path) + " is outside the folders that this connection is confined to");
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

// Where `path` leads, or would once it was made. Nothing if that is not certain, or if `..` leads out of a
// folder of which `may_leave` says no.
template <typename MayLeave>
std::optional<fs::path> resolve(const std::string& path, const MayLeave& may_leave) {
  if (!scheme_of(path).empty() || path.find('\0') != std::string::npos) return std::nullopt;
  std::error_code error;
  const fs::path whole = fs::absolute(path, error);
  if (error) return std::nullopt;
  fs::path resolved;
  bool exists = true;
  for (const fs::path& part : whole) {
    if (part.empty() || part == ".") continue;
    if (part == ".." && !may_leave(resolved)) return std::nullopt;
    resolved /= part;
    exists = exists && fs::exists(fs::symlink_status(resolved, error));
    if (!exists && part == "..") return std::nullopt;
    if (!exists) continue;
    resolved = fs::canonical(resolved, error);  // It fails for a link that leads nowhere yet.
    if (error) return std::nullopt;
  }
  return resolved;
}

std::optional<fs::path> resolve(const std::string& path) {
  return resolve(path, [](const fs::path&) { return true; });
}

class ConfinedFiles final : public FileSystem {
 public:
  ConfinedFiles(FileSystemPtr files, ConfinementPtr confinement)
      : files_(std::move(files)), confinement_(std::move(confinement)) {}

  [[nodiscard]] FileKind kind_of(const std::string& path) const override {
    // The name of a table that does not exist is tried as a file, and its error should not be about files.
    const bool is_bare_name = path.find_first_of("/.") == std::string::npos;
    return is_bare_name && !confinement_->allows(path) ? FileKind::kMissing : for_path(path).kind_of(path);
  }
  [[nodiscard]] std::vector<FolderEntry> list(const std::string& folder) const override {
    return for_path(folder).list(folder);
  }
  [[nodiscard]] ByteSourcePtr open(const std::string& path) const override {
    return for_path(path).open(path);
  }

 private:
  [[nodiscard]] const FileSystem& for_path(const std::string& path) const {
    confinement_->check_read(path);
    return *files_;
  }

  FileSystemPtr files_;
  ConfinementPtr confinement_;
};

}  // namespace

Confinement::Confinement(std::span<const std::string> folders, const Confinement* wider) {
  for (const std::string& folder : folders) {
    if (wider != nullptr) wider->check_read(folder);
    std::error_code error;
    const std::optional<fs::path> resolved = resolve(folder);
    if (!resolved || !fs::is_directory(*resolved, error)) {
      throw Error(ErrorKind::kIo, "there is no folder " + quote(folder));
    }
    folders_.push_back(*resolved);
  }
}

bool Confinement::contains(const fs::path& resolved) const {
  return std::ranges::any_of(folders_, [&](const fs::path& folder) { return is_within(resolved, folder); });
}

bool Confinement::allows(const std::string& path) const {
  // A way in through any other folder would show that this exists.
  const auto is_no_secret = [&](const fs::path& place) {
    std::error_code error;
    return contains(place) || is_within(fs::current_path(error), place) ||
           std::ranges::any_of(folders_, [&](const fs::path& folder) { return is_within(folder, place); });
  };
  const std::optional<fs::path> resolved = resolve(path, is_no_secret);
  return resolved && contains(*resolved);
}

void Confinement::check_read(const std::string& path) const {
  if (!allows(path)) refuse(path);
}

void Confinement::check_write(const std::string& path) const {
  check_read(path);
  const fs::path target = resolve(path).value_or(fs::path());
  // What is written is put together beside its target.
  if (!contains(target.parent_path())) {
    throw Error(ErrorKind::kIo, quote(path) + " is a folder that this connection is confined to")
        .hint("Write to a folder inside it.");
  }
  std::error_code error;
  if (!fs::is_directory(target, error)) return;
  for (std::vector<fs::path> folders = {target}; !error && !folders.empty();) {
    const fs::path folder = std::move(folders.back());
    folders.pop_back();
    for (const fs::path& entry : entries_of(folder, error)) {
      if (error) break;
      const fs::file_status status = fs::symlink_status(entry, error);
      if (fs::is_symlink(status)) check_read(entry);
      if (fs::is_directory(status)) folders.push_back(entry);
    }
  }
  if (error) refuse(path);
}

FileSystemPtr confine(FileSystemPtr files, ConfinementPtr confinement) {
  return std::make_shared<ConfinedFiles>(std::move(files), std::move(confinement));
}

}  // namespace rabbet
