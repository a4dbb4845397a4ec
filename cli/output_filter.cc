#include "output_filter.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "display_text.h"
#include "interrupt.h"
#include "progress.h"
#include "rabbet/error.h"
#include "terminal.h"

namespace rabbet::cli {
namespace {

void relay(int source, int terminal) {
  std::string pending;
  for (bool has_ended = false; !has_ended;) {
    char piece[4096];
    const ssize_t length = read(source, piece, sizeof(piece));
    has_ended = length == 0 || (length < 0 && errno != EINTR);
    if (length > 0) pending.append(piece, length);
    const std::string whole = pending.substr(0, has_ended ? pending.size() : whole_characters(pending));
    const ProgressPause pause(whole);
    write_all(terminal, lines_for_display(whole), was_interrupted);
    pending.erase(0, whole.size());
  }
  close(source);
}

}  // namespace

OutputFilter::OutputFilter() : terminal_(dup(STDOUT_FILENO)) {
  int ends[2];
  if (terminal_ < 0 || pipe(ends) != 0) {
    throw Error(ErrorKind::kIo, std::string("cannot open a pipe: ") + std::strerror(errno));
  }
  relay_ = std::thread(relay, ends[0], terminal_);
  dup2(ends[1], STDOUT_FILENO);
  close(ends[1]);
}

OutputFilter::~OutputFilter() {
  dup2(terminal_, STDOUT_FILENO);  // That closes the pipe, which ends the relay.
  relay_.join();
  close(terminal_);
}

}  // namespace rabbet::cli
