// The databases of this process, and what becomes of them when it forks or exits.
#pragma once

#include <memory>

#include "rabbet/database.h"
#include "threads.h"

namespace rabbet::python {

// What lies behind a Python connection, and lasts while any of its queries does.
struct Link {
  // Requires the GIL.
  static std::shared_ptr<Link> open(DatabaseOptions options, SharedObject progress);

  explicit Link(DatabaseOptions options) : database(std::move(options)), connection(database.connect()) {}

  // Throws unless the database can be used in this process. Requires the GIL.
  void check() const;

  Database database;
  Connection connection;
  SharedObject progress;  // As in Call.
  bool is_lost = false;   // This is a forked child, and a thread that it lacks may hold one of the locks.
};

// How many forks lie between the process that loaded the module and this one.
int fork_generation();

// For os.register_at_fork and atexit.
void before_fork();
void after_fork_in_parent();
void after_fork_in_child();
void before_exit();

}  // namespace rabbet::python
