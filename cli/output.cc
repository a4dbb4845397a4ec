#include "output.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "display_text.h"
#include "interrupt.h"
#include "progress.h"
#include "rabbet/error.h"
#include "terminal.h"
#include "text.h"

namespace rabbet::cli {
namespace {

int first_output = -1;  // A copy of the descriptor, while output is redirected.

bool is_redirected() { return first_output >= 0; }

void move_to_output(int descriptor) {
  dup2(descriptor, STDOUT_FILENO);
  close(descriptor);
}

}  // namespace

bool is_closed_output(const std::exception& error) {
  return !is_redirected() &&
         std::string_view(error.what()).ends_with(std::string("\"/dev/stdout\": ") + std::strerror(EPIPE));
}

void write_output(std::string_view text) {
  const ProgressPause pause(text);
  if (write_all(STDOUT_FILENO, text, was_interrupted)) return;
  if (was_interrupted()) throw Error(ErrorKind::kInterrupted, "the query was cancelled");
  if (errno == EPIPE && !is_redirected()) throw OutputClosed();
  throw Error(ErrorKind::kIo, std::string("cannot write the result: ") + std::strerror(errno));
}

void write_data(std::string_view text) {
  is_terminal(STDOUT_FILENO) ? write_output(lines_for_display(text)) : write_output(text);
}

void redirect_output(const std::string& path) {
  if (path.empty()) {
    if (is_redirected()) move_to_output(first_output);
    first_output = -1;
    return;
  }
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file < 0) throw Error(ErrorKind::kIo, "cannot write " + in_quotes(path) + ": " + std::strerror(errno));
  if (!is_redirected()) first_output = dup(STDOUT_FILENO);
  move_to_output(file);
}

}  // namespace rabbet::cli
