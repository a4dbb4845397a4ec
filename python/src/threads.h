// Threads that pass between Python and the library.
//
// No thread holds the GIL while it is in the library, where it may wait for a worker that needs the GIL to
// draw on a Python stream or to let go of a Python buffer.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <memory>
#include <utility>

namespace rabbet::python {

namespace nb = nanobind;

// While it lasts, this thread may use the library, and has not the GIL whether or not it had before.
class InLibrary {
 public:
  InLibrary();
  InLibrary(const InLibrary&) = delete;
  InLibrary& operator=(const InLibrary&) = delete;
  ~InLibrary();

 private:
  PyThreadState* saved_;
};

// While it lasts, this thread has the GIL. It may be one that Python has never seen.
class InPython {
 public:
  InPython();
  InPython(const InPython&) = delete;
  InPython& operator=(const InPython&) = delete;
  ~InPython() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_ = PyGILState_UNLOCKED;
};

inline bool is_python_exiting() { return Py_IsInitialized() == 0; }

// Python ends a thread that asks for the GIL during its exit by unwinding the stack, which the library's
// frames would answer with std::terminate. Within `work` such a thread sleeps instead, until the process
// ends.
void outlast_exit(void (*work)(void*), void* argument);
template <typename Work>
void outlast_exit(Work work) {
  outlast_exit([](void* argument) { (*static_cast<Work*>(argument))(); }, &work);
}

// A Python object that any thread can let go of.
using SharedObject = std::shared_ptr<PyObject>;
SharedObject share(nb::object object);

// Something of the library's that any thread can let go of. During Python's exit it is left to the system.
template <typename T, typename... Arguments>
std::shared_ptr<T> make_in_library(Arguments&&... arguments) {
  return {new T(std::forward<Arguments>(arguments)...), [](T* object) {
            if (is_python_exiting()) return;
            const InLibrary scope;
            delete object;
          }};
}

// Keeps other threads out of the library while the process forks or exits.
namespace gate {

// Returns whether all of them had left or were at `pass` in time.
bool close(std::chrono::milliseconds patience);
void open();
void open_in_child();
// For a thread in the library that is at a point where it may be left behind.
void pass();

}  // namespace gate

}  // namespace rabbet::python
