// One line on standard error that shows how far a statement has got, if that is a terminal:
//
//    42% ████████████░░░░░░░░░░░░░░░░░░ 12 s left
//
// Safe to use from any thread.
#pragma once

#include <string_view>

namespace rabbet::cli {

// The line is drawn only while one of these lasts, and is erased in the end.
class ProgressScope {
 public:
  ProgressScope();
  ProgressScope(const ProgressScope&) = delete;
  ProgressScope& operator=(const ProgressScope&) = delete;
  ~ProgressScope();
};

// It shows once the statement has printed nothing for half a second. `done` is from 0 to 1.
void show_statement_progress(double done);
// For DatabaseOptions::show_progress. A task has a name, and shows at once.
void show_task_progress(std::string_view task, double done);

// Keeps the line out of the way while `text` is written to standard output.
class ProgressPause {
 public:
  explicit ProgressPause(std::string_view text);
  ProgressPause(const ProgressPause&) = delete;
  ProgressPause& operator=(const ProgressPause&) = delete;
  ~ProgressPause();

 private:
  std::string_view text_;
};

// Safe in a signal handler.
void erase_progress();

}  // namespace rabbet::cli
