// A call of the library from Python, and of Python from within that.
#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "rabbet/error.h"
#include "rabbet/statement.h"
#include "threads.h"

namespace rabbet::python {

// Makes `error` Python's current exception. Its span, if any, refers to `sql`.
void set_error(const Error& error, std::string_view sql = {});
// Throws rabbet.InterfaceError. Requires the GIL.
[[noreturn]] void refuse_use(const char* message);

// One thread's innermost call.
class Call {
 public:
  // `progress` is a function of the seconds so far and the share done, or null.
  explicit Call(SharedObject progress);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  // For RunOptions: runs Python's signal handlers, and shows the progress of a long call.
  static bool watch(const StatementProgress& progress);

  // Has this thread's call, if there is one, raise `error` in place of whatever it gives.
  static void raise_later(nb::python_error error);

  // Ends the display of progress, and throws what is to be raised. Requires the GIL if `needs_python`.
  void finish();
  [[nodiscard]] bool needs_python() const { return has_shown_progress_ || pending_; }

 private:
  [[nodiscard]] double seconds() const;

  Call* outer_;
  SharedObject progress_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  bool has_shown_progress_ = false;
  std::optional<nb::python_error> pending_;
};

// Does `work` in the library, for a thread that has the GIL. An Error leaves as Python's, and refers to
// `sql`.
template <typename Work>
void call(const SharedObject& progress, std::string_view sql, const Work& work) {
  Call scope(progress);
  try {
    const InLibrary inside;
    work();
  } catch (const Error& error) {
    scope.finish();
    set_error(error, sql);
    throw nb::python_error();
  }
  scope.finish();
}

// Throws `error` as an Error that starts with `what`. A KeyboardInterrupt or the like also reaches the
// caller.
[[noreturn]] void fail_in_callback(nb::python_error& error, std::string_view what);

// Does `work` in Python, for any thread that is in the library. `work` is what `what` says.
template <typename Work>
void call_back(std::string_view what, const Work& work) {
  const InPython inside;
  outlast_exit([&] {
    try {
      work();
    } catch (nb::python_error& error) {
      fail_in_callback(error, what);
    }
  });
}

}  // namespace rabbet::python
