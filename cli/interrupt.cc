#include "interrupt.h"

#include <atomic>
#include <csignal>
#include <cstdlib>

#include "exit_code.h"
#include "progress.h"

namespace rabbet::cli {
namespace {

std::atomic<bool> interrupted = false;

void handle_interrupts(void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  sigaction(SIGINT, &action, nullptr);
}

}  // namespace

void exit_on_interrupt() {
  // No file needs undoing: tables live in memory, spill files have no name, and COPY shows only whole files.
  handle_interrupts([](int /*signal*/) {
    erase_progress();
    std::_Exit(kInterrupted);
  });
}

void note_interrupts() {
  handle_interrupts([](int /*signal*/) { interrupted = true; });
}

bool was_interrupted() { return interrupted; }
void forget_interrupt() { interrupted = false; }

}  // namespace rabbet::cli
