#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "io/remote/probe.h"

namespace rabbet {

struct S3Path {
  // Throws ErrorKind::kIo unless it names a bucket.
  static S3Path parse(const std::string& path);

  std::string bucket;
  std::string key;
};

// Where to ask for `path`. Requires a region.
std::string s3_url(const S3Access& access, const S3Path& path);

// S3, or anything that speaks its protocol. Safe to use from any thread.
class S3Store : public std::enable_shared_from_this<S3Store> {
 public:
  S3Store(std::shared_ptr<HttpClient> client, S3Access access);

  // Gives the call its URL and keys. `query` is empty, or encoded and sorted as a signature wants it.
  void send(const S3Path& path, const std::string& query, HttpCall call, bool may_change_region = true);

  struct Entry {
    std::string key;
    Identity identity;
  };
  // The objects whose keys start with that of `folder`, by as many requests as it takes. Unless `is_deep`,
  // those in folders further down give way to one entry for each such folder, which ends in a slash.
  std::vector<Entry> list(const std::string& folder, bool is_deep);

 private:
  std::shared_ptr<HttpClient> client_;
  S3Access access_;
  std::mutex mutex_;
  std::map<std::string, std::string> regions_;  // Of the buckets that have named another.
};

}  // namespace rabbet
