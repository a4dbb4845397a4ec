// A folder's files are written in a staging folder under bare numbers, which no reader's pattern takes for
// data. `commit` arranges them into a tree there, and then moves that into place: by one rename, unless it is
// merged.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <deque>
#include <optional>
#include <vector>

#include "base/abbreviate.h"
#include "base/error.h"
#include "io/byte_sink.h"
#include "io/local_tree.h"
#include "io/write/staging.h"

namespace rabbet {
namespace {

namespace fs = std::filesystem;

// It is open only while it is written to, so their number knows no limit.
class StagedFile final : public ByteSink {
 public:
  StagedFile(std::string staged, std::string name, const std::string& folder)
      : staged_(std::move(staged)), name_(std::move(name)), folder_(folder) {
    open_for(O_CREAT | O_EXCL).close(folder_);
  }

  void move_into(const fs::path& tree) const {
    const fs::path place = tree / name_;
    fs::create_directories(place.parent_path());
    if (fs::exists(place))
      fail_to_write(folder_, "the file system cannot tell " + quote(name_) + " from another name");
    fs::rename(staged_, place);
  }

 private:
  [[nodiscard]] Descriptor open_for(int flags) const {
    Descriptor file(open(staged_.c_str(), flags | O_WRONLY | O_CLOEXEC, 0666));
    check_written(file.number(), folder_);
    return file;
  }

  void append(std::span<const std::string_view> pieces) override {
    Descriptor file = open_for(O_APPEND);
    file.write(pieces, folder_);
    file.close(folder_);
  }

  std::string staged_;
  std::string name_;
  const std::string& folder_;
};

class LocalFolder final : public Output {
 public:
  LocalFolder(std::string path, ExistingFolder existing)
      : path_(std::move(path)), target_(resolve_target(path_)), existing_(existing) {
    reporting_errors([&] {
      if (fs::exists(target_)) {
        if (!fs::is_directory(target_)) fail_to_write(path_, "it is a file, and not a folder");
        replaces_ = existing != ExistingFolder::kMerge && holds_something();
        // An empty folder stays too: it may be a mount point, or all that the user may write to.
        stays_ = !replaces_;
      }
      if (replaces_) check_replaceable();
      fs::create_directories(target_.parent_path());
      staging_.emplace(stays_ ? target_ : target_.parent_path(), path_);
    });
  }

  ByteSink& add_file(const std::string& name) override {
    for (const fs::path& part : fs::path(name)) {
      RABBET_CHECK(part != ".." && !part.is_absolute());
      if (part.native().size() > NAME_MAX) {
        fail_to_write(path_, "the name " + quote(abbreviate(part.native())) + " is too long");
      }
    }
    return files_.emplace_back(staging_->path() / std::to_string(files_.size()), name, path_);
  }

  void commit() override {
    reporting_errors([&] {
      const fs::path tree = staging_->path() / "tree";
      fs::create_directory(tree);
      for (const StagedFile& file : files_) file.move_into(tree);
      if (replaces_) return exchange(tree);
      // A rename fails if another writer has filled the folder meanwhile.
      if (!stays_ && (existing_ != ExistingFolder::kMerge || !fs::exists(target_)))
        return fs::rename(tree, target_);
      merge(tree);
    });
  }

 private:
  struct Move {
    fs::path from;
    fs::path to;
    bool replaces = false;
  };

  template <typename Work>
  void reporting_errors(const Work& work) const {
    try {
      work();
    } catch (const fs::filesystem_error& error) {
      fail_to_write(path_, error.code().message());
    }
  }

  [[nodiscard]] bool holds_something() const {
    return !std::ranges::all_of(entries_of(target_), Staging::is_staging);
  }

  void check_replaceable() const {
    if (existing_ == ExistingFolder::kRefuse) {
      throw Error(ErrorKind::kIo, "the folder " + quote(path_) + " is not empty")
          .hint("OVERWRITE replaces all that is in it, and APPEND adds to it.");
    }
    const fs::path working = fs::current_path();
    if (std::ranges::mismatch(target_, working).in1 == target_.end()) {
      fail_to_write(path_, "OVERWRITE would remove the working directory");
    }
  }

  // Before old data goes, or a power cut could take both it and the new.
  void synchronise() const { check_written(syncfs(staging_->descriptor().number()), path_); }

  // The old files end up in the staging folder, and go with it.
  void exchange(const fs::path& tree) const {
    fs::permissions(tree, fs::status(target_).permissions());
    synchronise();
    check_written(renameat2(AT_FDCWD, tree.c_str(), AT_FDCWD, target_.c_str(), RENAME_EXCHANGE), path_);
  }

  void merge(const fs::path& tree) const {
    std::vector<Move> moves;
    plan_merge(tree, target_, moves);
    if (std::ranges::any_of(moves, &Move::replaces)) synchronise();
    for (const Move& move : moves) fs::rename(move.from, move.to);
  }

  // Finds what stands in the way before anything has moved.
  void plan_merge(const fs::path& from, const fs::path& to, std::vector<Move>& moves) const {
    check_written(access(to.c_str(), W_OK), to);
    for (const fs::path& entry : entries_of(from)) {
      const fs::path place = to / entry.filename();
      const fs::file_status there = fs::status(place);
      if (!fs::exists(there)) {
        moves.push_back({entry, place});
      } else if (fs::is_directory(entry) != fs::is_directory(there)) {
        fail_to_write(place, fs::is_directory(entry) ? "it is a file, and not a folder" : "it is a folder");
      } else if (fs::is_directory(entry)) {
        plan_merge(entry, place, moves);
      } else if (existing_ == ExistingFolder::kRefuse) {
        fail_to_write(place, "another writer has made it meanwhile");
      } else {
        fs::permissions(entry, there.permissions());
        moves.push_back({entry, place, true});
      }
    }
  }

  std::string path_;
  fs::path target_;
  ExistingFolder existing_;
  bool replaces_ = false;  // The folder that is there goes.
  bool stays_ = false;     // It stays, and takes the new files.
  std::optional<Staging> staging_;
  std::deque<StagedFile> files_;
};

}  // namespace

std::unique_ptr<Output> create_local_folder(const std::string& path, ExistingFolder existing) {
  return std::make_unique<LocalFolder>(path, existing);
}

}  // namespace rabbet
