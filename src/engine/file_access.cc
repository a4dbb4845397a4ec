#include "engine/file_access.h"

#include "catalog/file_tables.h"
#include "io/confinement.h"
#include "io/paths.h"
#include "io/remote/remote_file_system.h"

namespace rabbet {

struct FileAccess::State {
  std::string data_folder;
  std::function<S3Access()> s3_access;
  FileSystemPtr local = make_local_file_system();
  std::shared_ptr<FileCache> cache = std::make_shared<FileCache>();
  std::shared_ptr<HttpClient> client = make_http_client();
};

FileAccess::FileAccess(std::string data_folder, std::function<S3Access()> s3_access)
    : state_(std::make_unique<State>(std::move(data_folder), std::move(s3_access))) {
  const std::string& folder = state_->data_folder;
  if (!folder.empty() && scheme_of(folder).empty() && state_->local->kind_of(folder) != FileKind::kFolder) {
    throw Error(ErrorKind::kIo, "there is no folder " + quote(folder));
  }
}

FileAccess::~FileAccess() { state_->client->stop(); }

void FileAccess::restart_after_fork() {
  auto fresh = std::make_unique<State>(state_->data_folder, state_->s3_access);
  [[maybe_unused]] const State* abandoned = state_.release();
  state_ = std::move(fresh);
}

std::shared_ptr<const FileTables> FileAccess::for_statement(FileContext context,
                                                            const ConfinementPtr& confinement) const {
  context.cache = std::make_shared<FileCache>();
  context.lasting_cache = state_->cache;
  state_->cache->fit_limit(context.pool->limit_bytes());
  FileSystemPtr remote = make_remote_file_system({.client = state_->client,
                                                  .s3_access = state_->s3_access,
                                                  .pool = context.pool,
                                                  .threads = context.workers->threads(),
                                                  .temp_directory = context.temp_directory});
  const auto allowed = [&](FileSystemPtr all) {
    return confinement ? confine(std::move(all), confinement) : all;
  };
  auto files = std::make_shared<StatementFiles>(allowed(state_->local), allowed(std::move(remote)),
                                                context.temp_directory);
  return std::make_shared<FileTables>(std::move(files), state_->data_folder, std::move(context));
}

}  // namespace rabbet
