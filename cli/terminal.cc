#include "terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "display_text.h"

namespace rabbet::cli {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// The terminal's own eight colours, which suit its background.
const char* code_of(Style style) {
  switch (style) {
    case Style::kPlain: break;
    case Style::kBold: return "\x1b[1m";
    case Style::kFaint: return "\x1b[2m";
    case Style::kSelected: return "\x1b[7m";
    case Style::kError: return "\x1b[1;31m";
    case Style::kKeyword: return "\x1b[32m";
    case Style::kString: return "\x1b[33m";
    case Style::kNumber: return "\x1b[36m";
  }
  return "";
}

}  // namespace

bool is_terminal(int descriptor) { return isatty(descriptor) != 0; }

bool can_redraw(int descriptor) {
  return is_terminal(descriptor) && variable("TERM") != "dumb" && variable("TERM") != "emacs";
}

TerminalSize terminal_size(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) return {};
  return {size.ws_col, size.ws_row};
}

Palette::Palette(int descriptor) : has_colour_(can_redraw(descriptor) && variable("NO_COLOR").empty()) {}

std::string Palette::paint(Style style, std::string_view text) const {
  if (!has_colour_ || style == Style::kPlain || text.empty()) return std::string(text);
  return std::string(code_of(style)).append(text).append("\x1b[0m");
}

bool write_all(int descriptor, std::string_view text, bool (*gives_up)()) {
  while (!text.empty()) {
    if (gives_up != nullptr && gives_up()) return false;
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) text.remove_prefix(written);
  }
  return true;
}

void draw(std::string_view text) { write_all(STDERR_FILENO, text); }

void report(std::string_view lines) {
  if (!lines.empty()) draw(lines_for_display(lines) + (lines.ends_with('\n') ? "" : "\n"));
}

void report(const std::exception& error) {
  const std::string lines = lines_for_display(error.what());
  const size_t title = lines.find(':') + 1;
  draw(Palette(STDERR_FILENO).paint(Style::kError, lines.substr(0, title)) + lines.substr(title) + "\n");
}

}  // namespace rabbet::cli
