#include "ruled_table.h"

#include <unistd.h>

#include "formats.h"
#include "output.h"
#include "text.h"

namespace rabbet::cli {

RuledTable::RuledTable(std::span<const ResultColumn> columns)
    : Grid(columns, Palette(STDOUT_FILENO).paint(Style::kFaint, "│")), palette_(STDOUT_FILENO) {
  for (const ResultColumn& column : columns) add_cell(styled(Style::kBold, column.name));
  for (const ResultColumn& column : columns) {
    const bool names_fields = column.type.find("STRUCT") != std::string::npos;
    add_cell(styled(Style::kFaint, names_fields ? column.type : lower_case(column.type)));
  }
  end_header();
}

DisplayText RuledTable::display(std::optional<std::string_view> value) const {
  return value ? for_display(*value) : styled(Style::kFaint, "NULL");
}

DisplayText RuledTable::styled(Style style, std::string_view text) const {
  const DisplayText shown = for_display(text);
  return {palette_.paint(style, shown.text), shown.width};
}

std::string RuledTable::rule(const char* left, const char* middle, const char* right) const {
  std::string line;
  for (const size_t width : widths()) {
    line += line.empty() ? left : middle;
    for (size_t i = 0; i < width + 2; ++i) line += "─";
  }
  return palette_.paint(Style::kFaint, line + right) + "\n";
}

void print_table(Result& result) {
  RuledTable table(result.columns());
  table.add_rows(result);
  table.finish();
  write_output(counted(table.rows(), "row") + "\n");
}

}  // namespace rabbet::cli
