#pragma once

namespace rabbet::cli {

class Runner;

// Prompts for statements on the terminal and runs them, until the user leaves.
void run_shell(Runner& runner);

}  // namespace rabbet::cli
