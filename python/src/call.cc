#include "call.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <string>

namespace rabbet::python {
namespace {

constexpr double kSecondsBeforeProgress = 0.5;

constinit thread_local Call* current_call = nullptr;

// No other runs signal handlers, and so no other need queue for the GIL.
bool is_main_thread() { return syscall(SYS_gettid) == getpid(); }

// A message can quote bytes of a damaged file.
nb::object text_of(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

nb::object errors_module() { return nb::module_::import_("rabbet._errors"); }

}  // namespace

void set_error(const Error& error, std::string_view sql) {
  const std::optional<SourceSpan> span = error.span();
  const nb::object raised = errors_module().attr("from_library")(
      static_cast<int>(error.kind()), text_of(error.what()), text_of(error.message()), text_of(error.hint()),
      nb::bytes(sql.data(), sql.size()),
      span ? nb::object(nb::make_tuple(span->begin, span->end)) : nb::none());
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
}

void refuse_use(const char* message) {
  PyErr_SetString(nb::object(errors_module().attr("InterfaceError")).ptr(), message);
  throw nb::python_error();
}

Call::Call(SharedObject progress)
    : outer_(std::exchange(current_call, this)), progress_(std::move(progress)) {}

Call::~Call() { current_call = outer_; }

double Call::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
}

bool Call::watch(const StatementProgress& progress) {
  gate::pass();
  Call& call = *current_call;
  const bool shows = call.progress_ && call.seconds() >= kSecondsBeforeProgress;
  if (!call.pending_ && !is_python_exiting() && (shows || is_main_thread())) {
    const InPython inside;
    outlast_exit([&] {
      try {
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        call.has_shown_progress_ |= shows;
        constexpr double kNotYetDone = 0.999;
        if (shows) nb::handle(call.progress_.get())(call.seconds(), std::min(progress.done, kNotYetDone));
      } catch (nb::python_error& error) {
        call.pending_.emplace(std::move(error));
      }
    });
  }
  return !call.pending_;
}

void Call::raise_later(nb::python_error error) {
  if (current_call != nullptr && !current_call->pending_) current_call->pending_.emplace(std::move(error));
}

void Call::finish() {
  std::optional<nb::python_error> pending = std::move(pending_);
  pending_.reset();
  if (std::exchange(has_shown_progress_, false)) nb::handle(progress_.get())(seconds(), 1.0);
  if (pending) throw *std::move(pending);
}

void fail_in_callback(nb::python_error& error, std::string_view what) {
  const std::string message = std::string(what) + " failed: " + nb::repr(error.value()).c_str();
  if (error.matches(PyExc_Exception)) throw Error(ErrorKind::kInvalidInput, message);
  Call::raise_later(std::move(error));
  throw Error(ErrorKind::kInterrupted, message);
}

}  // namespace rabbet::python
