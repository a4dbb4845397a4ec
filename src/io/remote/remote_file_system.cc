#include "io/remote/remote_file_system.h"

#include <algorithm>
#include <set>

#include "io/paths.h"
#include "io/remote/remote_file.h"
#include "io/remote/s3_store.h"

namespace rabbet {
namespace {

// The folders that S3's keys imply. The path of a folder ends in a slash here.
class Listings {
 public:
  [[nodiscard]] bool knows(const std::string& folder) const {
    return shallow_.contains(folder) || knows_below(folder);
  }
  [[nodiscard]] bool knows_below(const std::string& folder) const {
    return std::ranges::any_of(deep_, [&](const std::string& root) { return folder.starts_with(root); });
  }

  void add(const std::string& folder, bool is_deep, std::vector<S3Store::Entry> entries) {
    (is_deep ? deep_ : shallow_).insert(folder);
    const std::string prefix = S3Path::parse(folder).key;
    for (S3Store::Entry& entry : entries) {
      if (!entry.key.starts_with(prefix)) continue;
      std::string parent = folder;
      std::string_view rest = std::string_view(entry.key).substr(prefix.size());
      for (size_t slash = 0; (slash = rest.find('/')) != std::string_view::npos;
           rest.remove_prefix(slash + 1)) {
        children_[parent].emplace(rest.substr(0, slash), FileKind::kFolder);
        parent += rest.substr(0, slash + 1);
      }
      if (rest.empty()) continue;  // It only marks a folder.
      children_[parent].emplace(rest, FileKind::kFile);
      files_.emplace(parent.append(rest), std::move(entry.identity));
    }
  }

  [[nodiscard]] std::vector<FolderEntry> entries(const std::string& folder) const {
    std::vector<FolderEntry> entries;
    if (const auto found = children_.find(folder); found != children_.end()) {
      for (const auto& [name, kind] : found->second) entries.push_back({name, kind});
    }
    return entries;
  }
  [[nodiscard]] bool has_entries(const std::string& folder) const { return children_.contains(folder); }

  [[nodiscard]] std::optional<Identity> file(const std::string& path) const {
    const auto found = files_.find(path);
    return found == files_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  std::set<std::string> shallow_;
  std::set<std::string> deep_;
  std::map<std::string, std::set<std::pair<std::string, FileKind>>> children_;
  std::map<std::string, Identity> files_;
};

// Throws if it is of no kind that can be read.
bool is_in_s3(const std::string& path) {
  if (path.find('\0') != std::string::npos)
    fail_on_file("open", public_path(path), "a path cannot hold a NUL character");
  const std::string scheme = scheme_of(path);
  if (scheme == "s3" || scheme == "s3a") return true;
  if (is_web_address(path)) return false;
  throw Error(ErrorKind::kNotSupported, "paths that start with " + scheme + ":// cannot be read")
      .hint("Rabbet reads local paths, and those that start with http://, https:// or s3://.");
}

class RemoteFileSystem final : public FileSystem {
 public:
  explicit RemoteFileSystem(RemoteOptions options)
      : client_(std::move(options.client)),
        s3_access_(std::move(options.s3_access)),
        context_{std::make_shared<BlockCache>(std::move(options.pool), options.threads),
                 std::move(options.temp_directory)} {}

  [[nodiscard]] FileKind kind_of(const std::string& path) const override {
    if (!is_in_s3(path)) return FileKind::kFile;
    const std::scoped_lock lock(mutex_);
    if (!path.ends_with('/') && !S3Path::parse(path).key.empty()) {
      const bool is_listed = listings_.knows(path.substr(0, path.rfind('/') + 1));
      if (is_listed ? listings_.file(path).has_value() : !file(path)->is_missing()) return FileKind::kFile;
      load(join_path(path, ""), true);  // A folder is read with all that is below it.
    }
    load(join_path(path, ""), false);
    return listings_.has_entries(join_path(path, "")) ? FileKind::kFolder : FileKind::kMissing;
  }

  [[nodiscard]] std::vector<FolderEntry> list(const std::string& folder) const override {
    if (!is_in_s3(folder)) fail_on_file("list", public_path(folder), "a web server has no listings");
    const std::scoped_lock lock(mutex_);
    load(join_path(folder, ""), false);
    return listings_.entries(join_path(folder, ""));
  }

  void expect_descent(const std::string& folder) const override {
    const std::scoped_lock lock(mutex_);
    if (is_in_s3(folder)) load(join_path(folder, ""), true);
  }

  [[nodiscard]] ByteSourcePtr open(const std::string& path) const override {
    const std::scoped_lock lock(mutex_);
    return file(path);
  }

 private:
  // These three require the lock.
  const std::shared_ptr<S3Store>& store() const {
    if (!store_) store_ = std::make_shared<S3Store>(client_, s3_access_ ? s3_access_() : S3Access());
    return store_;
  }

  void load(const std::string& folder, bool is_deep) const {
    if (is_deep ? listings_.knows_below(folder) : listings_.knows(folder)) return;
    listings_.add(folder, is_deep, store()->list(folder, is_deep));
  }

  std::shared_ptr<const RemoteFile> file(const std::string& path) const {
    if (const auto found = opened_.find(path); found != opened_.end()) return found->second;
    RemoteFile::Send send = [client = client_, path](HttpCall call) {
      call.url = path;
      client->send(std::move(call));
    };
    if (is_in_s3(path)) {
      send = [store = store(), object = S3Path::parse(path)](HttpCall call) {
        store->send(object, {}, std::move(call));
      };
    }
    return opened_[path] =
               std::make_shared<RemoteFile>(path, std::move(send), context_, listings_.file(path));
  }

  std::shared_ptr<HttpClient> client_;
  std::function<S3Access()> s3_access_;
  RemoteContext context_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<S3Store> store_;
  mutable Listings listings_;
  mutable std::map<std::string, std::shared_ptr<const RemoteFile>> opened_;
};

}  // namespace

FileSystemPtr make_remote_file_system(RemoteOptions options) {
  return std::make_shared<RemoteFileSystem>(std::move(options));
}

}  // namespace rabbet
