#include "menu.h"

#include <unistd.h>

#include <algorithm>

#include "../terminal.h"

namespace rabbet::cli {

std::vector<DisplayText> menu_lines(std::span<const Candidate> candidates, std::optional<size_t> selected) {
  constexpr size_t kMaxLines = 8;
  constexpr size_t kSpacing = 2;
  const TerminalSize size = terminal_size(STDERR_FILENO);
  const Palette palette(STDERR_FILENO);
  const size_t max_width = std::max<size_t>(size.columns - 1, 1);

  size_t width = 1;
  for (const Candidate& candidate : candidates)
    width = std::max(width, for_display(candidate.label, max_width).width);
  const size_t per_line = (max_width + kSpacing) / (width + kSpacing);
  const size_t per_page = per_line * std::clamp<size_t>(size.rows / 3, 1, kMaxLines);
  const size_t first = selected.value_or(0) / per_page * per_page;
  const size_t end = std::min(first + per_page, candidates.size());

  std::vector<DisplayText> lines;
  for (size_t i = first; i < end; ++i) {
    const size_t start = i % per_line * (width + kSpacing);
    DisplayText& line = start == 0 ? lines.emplace_back() : lines.back();
    const DisplayText label = for_display(candidates[i].label, max_width);
    line.text.append(start - line.width, ' ');
    line.text += palette.paint(i == selected ? Style::kSelected : Style::kPlain, label.text);
    line.width = start + label.width;
  }
  if (end < candidates.size()) {
    const DisplayText more =
        for_display("and " + std::to_string(candidates.size() - end) + " more", max_width);
    lines.push_back({palette.paint(Style::kFaint, more.text), more.width});
  }
  return lines;
}

}  // namespace rabbet::cli
