#pragma once

#include <memory>
#include <mutex>

#include "engine/file_access.h"
#include "engine/schema_store.h"
#include "exec/scheduler.h"
#include "exec/spill/contender.h"
#include "rabbet/database.h"

namespace rabbet {

class StatisticsStore;

// What the connections of one database share. Safe to use from any thread.
class Instance {
 public:
  explicit Instance(DatabaseOptions options);

  // Those that the database was given, and where they leave one open, what the statistics store has kept.
  [[nodiscard]] Settings initial_settings() const;
  // `own`, with the database's values of the settings that belong to it.
  [[nodiscard]] Settings with_shared_settings(Settings own) const;
  // Takes over those of them in which `after` differs from `before`.
  void change_shared_settings(const Settings& before, const Settings& after);

  [[nodiscard]] std::shared_ptr<ThreadPool> thread_pool() const;
  // Leaves behind all that belongs to threads which this process does not have.
  void restart_after_fork();
  [[nodiscard]] MemoryPool& pool() const { return *pool_; }
  [[nodiscard]] MemoryPool& table_pool() const { return *table_pool_; }
  [[nodiscard]] const Contender::Count& contenders() const { return contenders_; }
  [[nodiscard]] const FileAccess& files() const { return files_; }
  [[nodiscard]] SchemaStore& schema() { return schema_; }
  [[nodiscard]] const StatisticsStore& statistics() const { return *statistics_; }
  void show_progress(std::string_view task, double done) const {
    if (show_progress_) show_progress_(task, done);
  }

 private:
  const Settings initial_settings_;
  const std::shared_ptr<MemoryPool> pool_;
  const std::shared_ptr<MemoryPool> table_pool_;
  const Contender::Count contenders_ = std::make_shared<std::atomic<size_t>>();
  FileAccess files_;
  SchemaStore schema_;
  const std::shared_ptr<const StatisticsStore> statistics_;
  const std::function<void(std::string_view, double)> show_progress_;

  mutable std::mutex mutex_;  // Guards the rest.
  size_t threads_;
  std::string temp_directory_;
  std::shared_ptr<ThreadPool> thread_pool_;
};

}  // namespace rabbet
