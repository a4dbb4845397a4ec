#include "shell.h"

#include <unistd.h>

#include <cstdio>

#include "../interrupt.h"
#include "../runner.h"
#include "../text.h"
#include "line_editor.h"
#include "rabbet/syntax.h"

namespace rabbet::cli {
namespace {

// Whether Enter runs `text`, or starts another line of it.
bool is_ready(std::string_view text) {
  size_t after_commands = 0;
  for (const SqlToken& token : tokenize(text)) {
    if (token.kind == SqlToken::Kind::kCommand) after_commands = token.end;
  }
  const std::string_view sql = text.substr(after_commands);
  return trimmed(sql).empty() || Script::is_complete(sql);
}

// For a terminal that cannot be drawn on, and so does the editing itself.
std::optional<std::string> read_plainly() {
  std::string text;
  draw(kPrompt);
  for (int c = 0; (c = std::getchar()) != EOF;) {
    text += static_cast<char>(c);
    if (c != '\n') continue;
    if (is_ready(text)) return text;
    draw(kContinuationPrompt);
  }
  draw("\n");
  std::clearerr(stdin);
  return was_interrupted() ? std::optional("") : std::nullopt;
}

}  // namespace

void run_shell(Runner& runner) {
  note_interrupts();
  const Options& options = runner.options();
  report("Rabbet " RABBET_VERSION
         ". End each statement with a semicolon. Enter .help for more, Ctrl-D to leave.");
  std::optional<LineEditor> editor;
  if (can_redraw(STDERR_FILENO)) {
    editor.emplace(History(options.database.state_folder),
                   Completer(runner.connection(), options.confined_to), is_ready);
  }
  while (true) {
    if (editor && was_interrupted()) editor->forget_typed_keys();
    forget_interrupt();
    const std::optional<std::string> text = editor ? editor->read() : read_plainly();
    if (!text) return;
    if (runner.attempt([&] { runner.run(*text); }) == Runner::Outcome::kEnded) return;
    runner.attempt([&] { runner.save_profile(); });
  }
}

}  // namespace rabbet::cli
