#include "runner.h"

#include <algorithm>
#include <boost/hash2/md5.hpp>

namespace rabbet::sqllogictest {
namespace {

using Lines = std::vector<std::string>;
using Row = std::vector<std::string>;

std::string spell_cell(std::optional<std::string_view> text, char letter) {
  if (!text) return "NULL";
  if (text->empty()) return "(empty)";
  if (letter == 'F' && (text == "-0.0" || text == "-nan")) text->remove_prefix(1);
  if (text->find_first_of("\t\n\r") == std::string_view::npos) return std::string(*text);
  std::string cell;
  for (const char c : *text) {
    cell += c == '\t' ? "\\t" : c == '\n' ? "\\n" : c == '\r' ? "\\r" : std::string_view(&c, 1);
  }
  return cell;
}

std::vector<Row> read_rows(Result& result, std::string_view letters) {
  std::vector<Row> rows;
  while (const auto batch = result.next()) {
    const size_t first = rows.size();
    rows.resize(first + batch->size());
    for (size_t column = 0; column < result.columns().size(); ++column) {
      const TextColumn text = batch->text(column);
      for (size_t row = 0; row < batch->size(); ++row) {
        rows[first + row].push_back(spell_cell(text[row], letters[column]));
      }
    }
  }
  return rows;
}

Lines line_for_each_row(const std::vector<Row>& rows) {
  Lines lines;
  for (const Row& row : rows) {
    std::string& line = lines.emplace_back();
    for (const std::string& cell : row) line += (line.empty() ? "" : "\t") + cell;
  }
  return lines;
}

std::string types_of(const Result& result) {
  Row types;
  for (const ResultColumn& column : result.columns()) types.push_back(column.type);
  return line_for_each_row({types}).front();
}

Lines line_for_each_value(const std::vector<Row>& rows) {
  Lines lines;
  for (const Row& row : rows) lines.insert(lines.end(), row.begin(), row.end());
  return lines;
}

std::string hash_line(const Lines& values) {
  boost::hash2::md5_128 md5;
  for (const std::string& value : values) md5.update((value + "\n").data(), value.size() + 1);
  return std::to_string(values.size()) + " values hashing to " + to_string(md5.result());
}

std::string describe_difference(const Lines& expected, const Lines& actual) {
  constexpr size_t kShownLines = 6;
  const size_t first = std::ranges::mismatch(expected, actual).in1 - expected.begin();
  const auto excerpt = [&](const std::string& title, const Lines& lines) {
    std::string text = title + " (" + std::to_string(lines.size()) + " lines):";
    for (size_t i = first; i < std::min(lines.size(), first + kShownLines); ++i) text += "\n  " + lines[i];
    return text;
  };
  return "the answer differs from line " + std::to_string(first + 1) + " on\n" +
         excerpt("expected", expected) + "\n" + excerpt("got", actual);
}

std::string without_keys(std::string sql) {
  constexpr std::string_view kKey = " PRIMARY KEY";
  for (size_t at = 0; (at = sql.find(kKey, at)) != std::string::npos;) sql.erase(at, kKey.size());
  return sql;
}

bool mentions_all(const Error& error, const Lines& parts) {
  // The report also quotes the SQL, in which a part could be found by accident.
  const std::string report = Error(error.kind(), error.message()).hint(error.hint()).what();
  return std::ranges::all_of(parts,
                             [&](const std::string& part) { return report.find(part) != std::string::npos; });
}

}  // namespace

Runner::Runner(Settings settings, Dialect dialect)
    : dialect_(dialect), connection_(Database({.settings = std::move(settings)}).connect()) {
  if (dialect == Dialect::kSqlite) connection_.set("integer_division", "true");
}

std::optional<std::string> Runner::run(const Record& record) {
  const bool is_sqlite = dialect_ == Dialect::kSqlite;
  if (is_sqlite && record.sql.starts_with("CREATE INDEX")) return std::nullopt;
  try {
    Result result = connection_.execute(is_sqlite ? without_keys(record.sql) : record.sql);
    if (record.kind == Record::Kind::kQuery) return check_answer(record, result);
    while (result.next()) {
    }
  } catch (const Error& error) {
    if (record.kind != Record::Kind::kError || error.kind() == ErrorKind::kInternal) return error.what();
    if (mentions_all(error, record.expected)) return std::nullopt;
    return "expected an error with: " + record.expected.front() + "\n" + error.what();
  }
  if (record.kind == Record::Kind::kError) {
    return "succeeded, but expected an error with: " + record.expected.front();
  }
  return std::nullopt;
}

std::optional<std::string> Runner::check_answer(const Record& record, Result& result) {
  if (result.columns().size() != record.column_letters.size()) {
    return "expected " + std::to_string(record.column_letters.size()) + " columns, got " +
           std::to_string(result.columns().size());
  }
  std::vector<Row> rows = read_rows(result, record.column_letters);
  if (record.types && record.types != types_of(result)) {
    return "the types differ\nexpected " + *record.types + "\ngot " + types_of(result);
  }
  if (record.total && connection_.settings().total) {
    const std::optional<uint64_t> count = result.total_rows();
    const std::string total = count ? std::to_string(*count) : "none";
    if (record.total != total) return "the total differs\nexpected " + *record.total + "\ngot " + total;
  }
  if (record.sort == Record::Sort::kRows) std::ranges::sort(rows);
  const bool by_value = dialect_ == Dialect::kSqlite || record.sort == Record::Sort::kValues;
  Lines actual = by_value ? line_for_each_value(rows) : line_for_each_row(rows);
  Lines expected = record.expected;
  if (record.sort == Record::Sort::kValues || (record.sort == Record::Sort::kRows && !by_value)) {
    std::ranges::sort(actual);
    std::ranges::sort(expected);
  }

  if (!record.label.empty()) {
    const auto [earlier, is_first] = labelled_answers_.emplace(record.label, actual);
    if (earlier->second != actual) {
      return "against its label, " + describe_difference(earlier->second, actual);
    }
    if (!is_first && expected.empty()) return std::nullopt;
  }
  if (expected.size() == 1 && expected.front().find(" values hashing to ") != std::string::npos) {
    actual = {hash_line(by_value ? actual : line_for_each_value(rows))};
  }
  if (actual != expected) return describe_difference(expected, actual);
  return std::nullopt;
}

}  // namespace rabbet::sqllogictest
