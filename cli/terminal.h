// What a standard stream leads to, and messages on standard error.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

namespace rabbet::cli {

inline constexpr std::string_view kEraseLine = "\r\x1b[K";

bool is_terminal(int descriptor);
// Whether it is one that also understands ANSI escape codes.
bool can_redraw(int descriptor);

struct TerminalSize {
  size_t columns = 80;
  size_t rows = 24;
};
TerminalSize terminal_size(int descriptor);

enum class Style : uint8_t { kPlain, kBold, kFaint, kSelected, kError, kKeyword, kString, kNumber };

// Styles text for a stream, unless that is no terminal or NO_COLOR is set.
class Palette {
 public:
  explicit Palette(int descriptor);
  [[nodiscard]] std::string paint(Style style, std::string_view text) const;

 private:
  bool has_colour_;
};

// Returns false, with errno set, if it fails, and also if `gives_up` says so. Safe in a signal handler.
bool write_all(int descriptor, std::string_view text, bool (*gives_up)() = nullptr);

// Writes `text` to standard error as it is.
void draw(std::string_view text);
// Writes whole lines there. They can quote data, so control characters are escaped.
void report(std::string_view lines);
void report(const std::exception& error);

}  // namespace rabbet::cli
