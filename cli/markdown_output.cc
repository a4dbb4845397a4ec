// A result as a table in GitHub's Markdown:
//
//   | city | trips |
//   |------|------:|
//   | Oslo |    12 |
#include <cctype>

#include "formats.h"
#include "grid.h"

namespace rabbet::cli {
namespace {

// Whether the character could end the cell, or start emphasis, code, a link, HTML or mathematics.
bool is_markup(std::string_view text, size_t at) {
  if (text[at] != '_') return std::string_view("\\|*`[]<>&~$").find(text[at]) != std::string_view::npos;
  const auto is_in_word = [&](size_t i) {
    return i < text.size() && std::isalnum(static_cast<uint8_t>(text[i])) != 0;
  };
  return !is_in_word(at - 1) || !is_in_word(at + 1);
}

class MarkdownTable final : public Grid {
 public:
  explicit MarkdownTable(std::span<const ResultColumn> columns) : Grid(columns, "|") {
    for (const ResultColumn& column : columns) add_cell(display(column.name));
    end_header();
  }

  [[nodiscard]] DisplayText display(std::optional<std::string_view> value) const override {
    const std::string_view text = value.value_or("NULL");
    std::string escaped;
    for (size_t i = 0; i < text.size(); ++i) {
      if (is_markup(text, i)) escaped += '\\';
      escaped += text[i];
    }
    return for_display(escaped);
  }

 private:
  [[nodiscard]] std::string below_header() const override {
    std::string line = "|";
    for (size_t i = 0; i < columns().size(); ++i) {
      line.append(widths()[i] + 1, '-').append(columns()[i].is_numeric ? ":|" : "-|");
    }
    return line + "\n";
  }

  // Or the next result would be read as more rows of this one.
  [[nodiscard]] std::string below_rows() const override { return "\n"; }
};

}  // namespace

void print_markdown(Result& result) {
  MarkdownTable table(result.columns());
  table.add_rows(result);
  table.finish();
}

}  // namespace rabbet::cli
