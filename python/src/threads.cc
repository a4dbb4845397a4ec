#include "threads.h"

#include <unistd.h>

#include <atomic>
#include <exception>
#include <thread>

namespace rabbet::python {
namespace {

// The gate polls, as a lock or a condition variable would be in no state to be used in the child.
constexpr std::chrono::microseconds kPollPeriod{200};

std::atomic<int> threads_inside = 0;
std::atomic<int> closers = 0;
constinit thread_local int depth = 0;  // Of this thread's calls of the library.
constinit thread_local bool is_closer = false;

void enter() {
  while (true) {
    ++threads_inside;
    if (closers == 0 || is_closer) return;
    --threads_inside;
    while (closers > 0) std::this_thread::sleep_for(kPollPeriod);
  }
}

}  // namespace

InLibrary::InLibrary() : saved_(PyGILState_Check() != 0 ? PyEval_SaveThread() : nullptr) {
  if (depth++ == 0) enter();
}

InLibrary::~InLibrary() {
  if (--depth == 0) --threads_inside;
  if (saved_ != nullptr) outlast_exit([this] { PyEval_RestoreThread(saved_); });
}

InPython::InPython() {
  outlast_exit([this] { state_ = PyGILState_Ensure(); });
}

// Inlined in a function that cannot throw, it would lose its cleanup.
[[gnu::noinline]] void outlast_exit(void (*work)(void*), void* argument) {
  struct Sleeper {
    bool is_unwinding = true;
    int exceptions = std::uncaught_exceptions();  // The end of a thread does not count as one.
    ~Sleeper() {
      while (is_unwinding && std::uncaught_exceptions() == exceptions && is_python_exiting()) pause();
    }
  } sleeper;
  work(argument);
  sleeper.is_unwinding = false;
}

SharedObject share(nb::object object) {
  return {object.release().ptr(), [](PyObject* held) {
            if (is_python_exiting()) return;
            const InPython scope;
            outlast_exit([held] { Py_XDECREF(held); });
          }};
}

bool gate::close(std::chrono::milliseconds patience) {
  is_closer = true;
  ++closers;
  if (depth > 0) return false;  // A callback forks, in the middle of a statement.
  const auto deadline = std::chrono::steady_clock::now() + patience;
  PyThreadState* saved = threads_inside > 0 ? PyEval_SaveThread() : nullptr;
  bool is_empty = saved == nullptr;
  for (; !is_empty && std::chrono::steady_clock::now() < deadline; is_empty = threads_inside == 0) {
    std::this_thread::sleep_for(kPollPeriod);
  }
  if (saved != nullptr) PyEval_RestoreThread(saved);
  return is_empty;
}

void gate::open() {
  is_closer = false;
  --closers;
}

void gate::open_in_child() {
  is_closer = false;
  closers = 0;
  threads_inside = depth > 0 ? 1 : 0;
}

void gate::pass() {
  if (closers == 0 || depth != 1) return;
  --threads_inside;
  enter();
}

}  // namespace rabbet::python
