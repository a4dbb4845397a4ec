// The rabbet program: SQL from the command line, files or standard input, and results on standard output.
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "interrupt.h"
#include "runner.h"
#include "shell/shell.h"
#include "terminal.h"

namespace rabbet::cli {
namespace {

void run_inputs(Runner& runner) {
  const std::vector<Input>& inputs = runner.options().inputs;
  if (inputs.empty() && is_terminal(STDIN_FILENO)) return run_shell(runner);
  if (inputs.empty()) runner.run_standard_input();
  for (const Input& input : inputs) input.is_file ? runner.run_file(input.text) : runner.run(input.text);
}

[[noreturn]] void run_and_exit(Options options) {
  Runner runner(std::move(options));
  const Runner::Outcome ran = runner.attempt([&] { run_inputs(runner); });
  // The profile of a query that ran out of memory, say, is the one most wanted.
  const Runner::Outcome saved = runner.attempt([&] { runner.save_profile(); });
  const bool has_failed = ran == Runner::Outcome::kFailed || saved == Runner::Outcome::kFailed;
  // The system takes memory and threads back faster than destructors would, and no output is buffered.
  std::_Exit(has_failed ? kQueryFailed : kSuccess);
}

}  // namespace
}  // namespace rabbet::cli

int main(int argc, char** argv) {
  using namespace rabbet::cli;
  exit_on_interrupt();
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // A write past `ulimit -f` then fails as one to a full disk does.
  auto parsed = parse_options(argc, argv);
  if (const ExitCode* code = std::get_if<ExitCode>(&parsed)) return *code;
  try {
    run_and_exit(std::get<Options>(std::move(parsed)));
  } catch (const rabbet::Error& error) {
    report(error);  // The database could not be opened.
    return kWrongCall;
  }
}
