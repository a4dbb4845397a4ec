#include "display_text.h"

#include <utf8proc.h>

#include <algorithm>
#include <bit>
#include <cstdio>

namespace rabbet::cli {
namespace {

bool drives_terminal(int32_t code_point) {
  const utf8proc_property_t& property = *utf8proc_get_property(code_point);
  switch (property.bidi_class) {
    case UTF8PROC_BIDI_CLASS_LRE:
    case UTF8PROC_BIDI_CLASS_RLE:
    case UTF8PROC_BIDI_CLASS_LRO:
    case UTF8PROC_BIDI_CLASS_RLO:
    case UTF8PROC_BIDI_CLASS_LRI:
    case UTF8PROC_BIDI_CLASS_RLI:
    case UTF8PROC_BIDI_CLASS_FSI:
    case UTF8PROC_BIDI_CLASS_PDF:
    case UTF8PROC_BIDI_CLASS_PDI: return true;
    default:
      return property.category == UTF8PROC_CATEGORY_CC || property.category == UTF8PROC_CATEGORY_ZL ||
             property.category == UTF8PROC_CATEGORY_ZP;
  }
}

std::string escape(uint32_t code) {
  if (code == '\n') return "\\n";
  if (code == '\r') return "\\r";
  if (code == '\t') return "\\t";
  char text[sizeof("\\uffffffff")];
  std::snprintf(text, sizeof(text), code <= 0xFF ? "\\x%02x" : "\\u%04x", code);
  return text;
}

bool is_plain_ascii(char c) { return c >= ' ' && c <= '~'; }

struct Character {
  int32_t code = 0;  // The first byte, if that starts no character.
  size_t bytes = 1;
  bool is_safe = false;
};

Character first_character(std::string_view text) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  int32_t code = 0;
  const auto length = utf8proc_iterate(bytes, static_cast<utf8proc_ssize_t>(text.size()), &code);
  if (length < 0) return {.code = bytes[0]};
  return {code, static_cast<size_t>(length), !drives_terminal(code)};
}

}  // namespace

DisplayText take_glyph(std::string_view& text) {
  const Character first = first_character(text);
  if (!first.is_safe) {
    text.remove_prefix(first.bytes);
    const std::string escaped = escape(first.code);
    return {escaped, escaped.size()};
  }
  // A cluster, such as a letter with its accents or a joined emoji, is as wide as its first character.
  size_t width = utf8proc_charwidth(first.code);
  size_t bytes = first.bytes;
  for (int32_t previous = first.code, state = 0; bytes < text.size();) {
    const Character next = first_character(text.substr(bytes));
    if (!next.is_safe || utf8proc_grapheme_break_stateful(previous, next.code, &state)) break;
    const bool is_flag =
        utf8proc_get_property(next.code)->boundclass == UTF8PROC_BOUNDCLASS_REGIONAL_INDICATOR;
    if (is_flag) width = 2;
    previous = next.code;
    bytes += next.bytes;
  }
  DisplayText glyph{std::string(text.substr(0, bytes)), width};
  text.remove_prefix(bytes);
  return glyph;
}

DisplayText for_display(std::string_view text) { return for_display(text, std::string::npos); }

DisplayText for_display(std::string_view text, size_t max_width) {
  if (text.size() <= max_width && std::ranges::all_of(text, is_plain_ascii)) {
    return {std::string(text), text.size()};
  }
  DisplayText shown;
  size_t cut_bytes = 0;  // Of the longest start that leaves room for the ellipsis.
  size_t cut_width = 0;
  while (!text.empty()) {
    const DisplayText glyph = take_glyph(text);
    shown.text += glyph.text;
    shown.width += glyph.width;
    if (shown.width > max_width) return {shown.text.substr(0, cut_bytes) + "…", cut_width + 1};
    if (shown.width < max_width) {
      cut_bytes = shown.text.size();
      cut_width = shown.width;
    }
  }
  return shown;
}

std::string lines_for_display(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const size_t length = std::min(text.find_first_of("\n\t"), text.size());
    shown.append(for_display(text.substr(0, length)).text).append(text.substr(length, 1));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return shown;
}

size_t whole_characters(std::string_view text) {
  for (size_t back = 1; back <= std::min<size_t>(text.size(), 3); ++back) {
    const size_t length = std::countl_one(static_cast<uint8_t>(text[text.size() - back]));
    if (length != 1) return length > back && length <= 4 ? text.size() - back : text.size();
  }
  return text.size();
}

}  // namespace rabbet::cli
