#include "engine/instance.h"

#include <utility>

#include "catalog/statistics/store.h"

namespace rabbet {
namespace {

// The fields of Settings can be assigned directly, which checks nothing.
Settings checked(Settings settings) {
  for (const char* name : {"threads", "batch_rows", "partitions"}) settings.set(name, settings.get(name));
  return settings;
}

}  // namespace

Instance::Instance(DatabaseOptions options)
    : initial_settings_(checked(std::move(options.settings))),
      pool_(MemoryPool::make_root(initial_settings_.memory_limit_bytes)),
      table_pool_(pool_->make_child("a table in memory")),
      files_(std::move(options.data_folder), std::move(options.s3_access)),
      statistics_(std::make_shared<StatisticsStore>(options.state_folder, Settings().get("analyze_columns"))),
      show_progress_(std::move(options.show_progress)),
      threads_(initial_settings_.threads),
      temp_directory_(initial_settings_.temp_directory),
      thread_pool_(make_thread_pool(threads_)) {}

Settings Instance::initial_settings() const {
  Settings settings = initial_settings_;
  if (!settings.analyze_columns) settings.set("analyze_columns", statistics_->analyze_columns());
  return settings;
}

Settings Instance::with_shared_settings(Settings own) const {
  const std::scoped_lock lock(mutex_);
  own.threads = threads_;
  own.memory_limit_bytes = pool_->limit_bytes();
  own.temp_directory = temp_directory_;
  return own;
}

void Instance::change_shared_settings(const Settings& before, const Settings& after) {
  const std::scoped_lock lock(mutex_);
  if (after.memory_limit_bytes != before.memory_limit_bytes) {
    if (const size_t used = table_pool_->used_bytes(); after.memory_limit_bytes < used) {
      throw Error(ErrorKind::kOutOfMemory, "tables in memory already take " + describe_bytes(used))
          .hint("Drop some before lowering memory_limit.");
    }
    pool_->set_limit(after.memory_limit_bytes);
  }
  if (after.threads != before.threads) {
    thread_pool_ = make_thread_pool(after.threads);  // Queries under way keep the old one.
    threads_ = after.threads;
  }
  if (after.temp_directory != before.temp_directory) temp_directory_ = after.temp_directory;
}

void Instance::restart_after_fork() {
  // The old pool is never destroyed, since that would wait for its threads.
  static_cast<void>(new std::shared_ptr<ThreadPool>(std::exchange(thread_pool_, make_thread_pool(threads_))));
  files_.restart_after_fork();
}

std::shared_ptr<ThreadPool> Instance::thread_pool() const {
  const std::scoped_lock lock(mutex_);
  return thread_pool_;
}

}  // namespace rabbet
