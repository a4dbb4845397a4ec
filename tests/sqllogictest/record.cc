#include "record.h"

#include <algorithm>
#include <span>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace rabbet::sqllogictest {
namespace {

Record parse_record(std::span<const std::string> lines, size_t first_line) {
  const auto refuse = [&](const std::string& problem) {
    return std::runtime_error(std::to_string(first_line) + ": " + problem);
  };
  Record record{.line = first_line};
  const auto take_line = [&](std::string_view start) -> std::optional<std::string> {
    if (lines.size() < 2 || !lines.front().starts_with(start)) return std::nullopt;
    return std::exchange(lines, lines.subspan(1)).front().substr(start.size());
  };
  record.types = take_line("types ");
  record.total = take_line("total ");

  std::string keyword, detail, sort;
  std::istringstream(lines.front()) >> keyword >> detail >> sort >> record.label;
  if ((keyword == "statement" || keyword == "query") && detail == "error") {
    record.kind = Record::Kind::kError;
  } else if (keyword == "query" && !detail.empty()) {
    record.kind = Record::Kind::kQuery;
    record.column_letters = detail;
  } else if (keyword != "statement" || detail != "ok") {
    throw refuse("no record starts with: " + lines.front());
  }
  if (sort == "rowsort" || sort == "valuesort") {
    record.sort = sort == "rowsort" ? Record::Sort::kRows : Record::Sort::kValues;
  } else if (!sort.empty() && sort != "nosort") {
    throw refuse("there is no order " + sort);
  }

  const auto divider = std::ranges::find(lines, "----");
  for (auto line = lines.begin() + 1; line != divider; ++line) {
    record.sql += (record.sql.empty() ? "" : "\n") + *line;
  }
  if (divider != lines.end()) record.expected.assign(divider + 1, lines.end());
  if (record.kind == Record::Kind::kError && record.expected.empty()) {
    throw refuse("an expected error needs ---- and a part of its message");
  }
  return record;
}

}  // namespace

std::vector<Record> read_records(std::istream& file) {
  std::vector<Record> records;
  std::vector<std::string> lines;
  std::string line;
  for (size_t number = 1; file || !lines.empty(); ++number) {
    if (std::getline(file, line) && !line.empty()) {
      // The threshold tells a writer of test files when to hash. A reader sees which was done.
      const bool is_remark = line.starts_with('#') || line.starts_with("hash-threshold");
      if (!lines.empty() || !is_remark) lines.push_back(line);
    } else if (!lines.empty()) {
      records.push_back(parse_record(lines, number - lines.size()));
      lines.clear();
    }
  }
  return records;
}

}  // namespace rabbet::sqllogictest
