#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/memory_pool.h"
#include "io/file_system.h"
#include "io/remote/http.h"

namespace rabbet {

struct RemoteOptions {
  std::shared_ptr<HttpClient> client;
  std::function<S3Access()> s3_access;  // May be empty.
  std::shared_ptr<MemoryPool> pool;
  size_t threads = 1;
  std::string temp_directory;
};

// The files at http://, https:// and s3:// paths, for one statement: each folder is listed once, and each
// file opened once. `open` does not wait, so a file that cannot be read fails when it is first used.
FileSystemPtr make_remote_file_system(RemoteOptions options);

}  // namespace rabbet
