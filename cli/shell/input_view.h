#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "../display_text.h"
#include "../terminal.h"

namespace rabbet::cli {

inline constexpr std::string_view kPrompt = "rabbet> ";
inline constexpr std::string_view kContinuationPrompt = "   ...> ";

// Draws the input on standard error: with prompts, in colour, wrapped, and scrolled if it is taller than the
// terminal. Each drawing replaces the one before.
class InputView {
 public:
  InputView();

  // The lines of `footer` go below the text. They are narrower than the terminal, and fewer than it has.
  void show(std::string_view text, size_t cursor, std::span<const DisplayText> footer);
  // Draws all of the text for good, then `mark`, and goes to the next line.
  void leave(std::string_view text, std::string_view mark = {});
  void clear_screen();

 private:
  // Codes that erase the last drawing, and put the cursor where it began.
  std::string erase();

  Palette palette_;
  size_t first_row_ = 0;  // Of the text, at the top of the drawing.
  std::vector<size_t> widths_above_cursor_;
  size_t cursor_column_ = 0;
};

}  // namespace rabbet::cli
