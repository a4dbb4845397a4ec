// The ways to print a result. Each reads it to its end.
#pragma once

#include <optional>
#include <string_view>

#include "rabbet/result.h"

namespace rabbet::cli {

enum class Format : uint8_t { kTable, kCsv, kJson, kJsonLines, kMarkdown };
inline constexpr std::string_view kFormatNames[] = {"table", "csv", "json", "jsonl", "markdown"};

std::optional<Format> format_named(std::string_view name);

// The most rows that a table can be asked to hold back.
inline constexpr size_t kMaxFittedRows = 10'000;

struct Appearance {
  Format format = Format::kTable;
  // On a terminal, a table is cut to its width and to so many rows. Without a number, nothing is left out.
  std::optional<size_t> max_rows = 40;
};

void print_result(Result& result, const Appearance& appearance);
// For EXPLAIN, whose rows are lines of text. On a terminal they get no frame, and none is cut.
void print_plan(Result& result, const Appearance& appearance);

// These two write as they go.
void print_table(Result& result);
void print_markdown(Result& result);
void print_fitted_table(Result& result, size_t max_rows, size_t max_width);

}  // namespace rabbet::cli
