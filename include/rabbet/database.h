// The way into Rabbet:
//
//   rabbet::Database database({.data_folder = "warehouse"});
//   rabbet::Result result = database.connect().execute("SELECT count(*) FROM trips");
//   const int64_t trips = result.next()->cell(0, 0).as<int64_t>();
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "rabbet/connection.h"
#include "rabbet/s3_access.h"
#include "rabbet/settings.h"

namespace rabbet {

class Instance;

struct DatabaseOptions {
  // If not empty, each data file and each subfolder in this folder is a table, opened on first use.
  std::string data_folder;
  // What every connection starts with, and what RESET goes back to.
  Settings settings;
  // Where statistics are kept between runs. It is made when first needed. If empty, they stay in memory.
  std::string state_folder;
  // If set, is told what share of a long task such as ANALYZE is done, and 1 when it ends, also by an error.
  // One call at a time for each task, on any thread.
  std::function<void(std::string_view task, double done)> show_progress;
  // Called by each statement that reads an s3:// path. If empty, requests go to Amazon unsigned.
  std::function<S3Access()> s3_access;
};

// Tables, views and macros, with the threads and the memory budget that all connections share. Safe to use
// from any thread. Copies are the same database, which lasts as long as anything that came from it.
class Database {
 public:
  // Throws Error if the folder cannot be read or a setting is out of range.
  explicit Database(DatabaseOptions options = {});

  [[nodiscard]] Connection connect() const;

  // For a process that forks. `pause` makes the database's own threads leave all work to its callers, and
  // says whether they did so in time. If they did, and each other thread is outside the library or within a
  // RunOptions::watch, the child can go on after `resume_in_child`. It must neither read nor destroy a Result
  // whose query had not been closed.
  bool pause(std::chrono::milliseconds patience);
  void resume();
  void resume_in_child();

 private:
  std::shared_ptr<Instance> instance_;
};

}  // namespace rabbet
