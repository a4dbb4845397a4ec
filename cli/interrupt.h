// What Ctrl-C does.
#pragma once

namespace rabbet::cli {

// It ends the program with kInterrupted.
void exit_on_interrupt();

// It is only noted, and makes a system call that waits fail with EINTR.
void note_interrupts();
bool was_interrupted();
void forget_interrupt();

}  // namespace rabbet::cli
