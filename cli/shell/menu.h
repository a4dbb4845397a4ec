#pragma once

#include <optional>
#include <span>
#include <vector>

#include "../display_text.h"
#include "completer.h"

namespace rabbet::cli {

// The candidates in columns, on a few lines that fit the terminal. Of many, the page with the selected one.
std::vector<DisplayText> menu_lines(std::span<const Candidate> candidates, std::optional<size_t> selected);

}  // namespace rabbet::cli
