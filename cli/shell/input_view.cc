#include "input_view.h"

#include <unistd.h>

#include <algorithm>

#include "rabbet/syntax.h"

namespace rabbet::cli {
namespace {

constexpr size_t kTabWidth = 4;

Style style_of(SqlToken::Kind kind) {
  switch (kind) {
    case SqlToken::Kind::kKeyword: return Style::kKeyword;
    case SqlToken::Kind::kString: return Style::kString;
    case SqlToken::Kind::kNumber: return Style::kNumber;
    case SqlToken::Kind::kComment: return Style::kFaint;
    default: return Style::kPlain;
  }
}

// The text, cut into the rows of a terminal.
class WrappedText {
 public:
  WrappedText(std::string_view text, size_t cursor, size_t max_width, const Palette& palette)
      : text_(text), cursor_(cursor), max_width_(max_width), palette_(palette) {
    start_line(Style::kBold, kPrompt);
    for (const SqlToken& token : tokenize(text)) {
      add_up_to(token.begin, Style::kPlain);
      add_up_to(token.end, style_of(token.kind));
    }
    add_up_to(text.size(), Style::kPlain);
    note_cursor();
  }

  std::vector<DisplayText> rows;
  size_t cursor_row = 0;
  size_t cursor_column = 0;

 private:
  void start_line(Style style, std::string_view prompt) {
    rows.push_back({palette_.paint(style, prompt), prompt.size()});
  }

  // The last place that is noted stays.
  void note_cursor() {
    if (position_ > cursor_) return;
    cursor_row = rows.size() - 1;
    cursor_column = rows.back().width;
  }

  void add_up_to(size_t end, Style style) {
    std::string run;
    const auto end_run = [&] {
      rows.back().text += palette_.paint(style, run);
      run.clear();
    };
    for (std::string_view rest = text_.substr(position_, end - position_); !rest.empty();) {
      const char first = rest.front();
      DisplayText glyph = take_glyph(rest);
      if (first == '\n') {
        note_cursor();
        end_run();
        start_line(Style::kFaint, kContinuationPrompt);
      } else {
        if (first == '\t') {
          glyph.width = kTabWidth - rows.back().width % kTabWidth;
          glyph.text.assign(glyph.width, ' ');
        }
        if (rows.back().width + glyph.width > max_width_) {
          end_run();
          rows.emplace_back();
        }
        note_cursor();
        run += glyph.text;
        rows.back().width += glyph.width;
      }
      position_ = end - rest.size();
    }
    end_run();
  }

  std::string_view text_;
  size_t cursor_;
  size_t max_width_;
  const Palette& palette_;
  size_t position_ = 0;
};

std::string move(size_t count, char direction) {
  return count == 0 ? "" : "\x1b[" + std::to_string(count) + direction;
}

}  // namespace

InputView::InputView() : palette_(STDERR_FILENO) {}

void InputView::show(std::string_view text, size_t cursor, std::span<const DisplayText> footer) {
  const TerminalSize size = terminal_size(STDERR_FILENO);
  // The last column is for the cursor alone, so the terminal never wraps a row itself.
  const WrappedText wrapped(text, cursor, size.columns - 1, palette_);
  const size_t height = std::min(wrapped.rows.size(), std::max(size.rows, footer.size() + 1) - footer.size());
  first_row_ = std::min({first_row_, wrapped.cursor_row, wrapped.rows.size() - height});
  if (wrapped.cursor_row >= first_row_ + height) first_row_ = wrapped.cursor_row + 1 - height;

  std::string codes = erase();
  for (size_t row = first_row_; row < first_row_ + height; ++row) {
    codes += (row == first_row_ ? "" : "\r\n") + wrapped.rows[row].text;
    if (row < wrapped.cursor_row) widths_above_cursor_.push_back(wrapped.rows[row].width);
  }
  for (const DisplayText& line : footer) codes += "\r\n" + line.text;
  cursor_column_ = wrapped.cursor_column;
  const size_t rows_below_cursor = height + footer.size() - widths_above_cursor_.size() - 1;
  draw(codes + "\r" + move(rows_below_cursor, 'A') + move(cursor_column_, 'C'));
}

void InputView::leave(std::string_view text, std::string_view mark) {
  // Lines that the terminal wraps can be copied from it whole.
  const WrappedText whole(text, 0, std::string::npos, palette_);
  std::string codes = erase();
  for (const DisplayText& row : whole.rows) codes += (&row == whole.rows.data() ? "" : "\r\n") + row.text;
  draw(codes.append(mark) + "\r\n");
  first_row_ = 0;
}

void InputView::clear_screen() { draw(erase() + "\x1b[H\x1b[2J"); }

std::string InputView::erase() {
  // A terminal that has become narrower has wrapped the rows anew.
  const size_t columns = terminal_size(STDERR_FILENO).columns;
  size_t rows = cursor_column_ / columns;
  for (const size_t width : widths_above_cursor_)
    rows += (std::max<size_t>(width, 1) + columns - 1) / columns;
  widths_above_cursor_.clear();
  cursor_column_ = 0;
  return "\r" + move(rows, 'A') + "\x1b[J";
}

}  // namespace rabbet::cli
