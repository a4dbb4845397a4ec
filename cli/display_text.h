// Text that cannot drive a terminal: control characters, those that reorder text and bytes that are not UTF-8
// become escapes such as \n or \x1b.
#pragma once

#include <string>
#include <string_view>

namespace rabbet::cli {

// Text to show, and the columns that it takes on a terminal.
struct DisplayText {
  std::string text;
  size_t width = 0;
};

// Takes what a reader sees as one character off the front of `text`, which must not be empty.
DisplayText take_glyph(std::string_view& text);

DisplayText for_display(std::string_view text);
// What is wider than `max_width`, which is at least 1, ends in an ellipsis.
DisplayText for_display(std::string_view text, size_t max_width);
// Keeps line breaks and tabs.
std::string lines_for_display(std::string_view text);

// The length of `text` without a last character whose remaining bytes are still to come.
size_t whole_characters(std::string_view text);

}  // namespace rabbet::cli
