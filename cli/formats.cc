#include "formats.h"

#include <unistd.h>

#include "output.h"
#include "terminal.h"

namespace rabbet::cli {

std::optional<Format> format_named(std::string_view name) {
  for (size_t i = 0; i < std::size(kFormatNames); ++i) {
    if (name == kFormatNames[i]) return static_cast<Format>(i);
  }
  return std::nullopt;
}

void print_result(Result& result, const Appearance& appearance) {
  switch (appearance.format) {
    case Format::kTable:
      if (!appearance.max_rows || !is_terminal(STDOUT_FILENO)) return print_table(result);
      return print_fitted_table(result, *appearance.max_rows, terminal_size(STDOUT_FILENO).columns);
    case Format::kMarkdown: return print_markdown(result);
    case Format::kCsv: return result.write_text(TextFormat::kCsv, write_data);
    case Format::kJson: return result.write_text(TextFormat::kJson, write_data);
    case Format::kJsonLines: return result.write_text(TextFormat::kJsonLines, write_data);
  }
}

void print_plan(Result& result, const Appearance& appearance) {
  if (appearance.format != Format::kTable || !is_terminal(STDOUT_FILENO))
    return print_result(result, appearance);
  while (const auto batch = result.next()) {
    const TextColumn lines = batch->text(0);
    for (size_t row = 0; row < batch->size(); ++row) write_data(std::string(*lines[row]) + "\n");
  }
}

}  // namespace rabbet::cli
