#include "base/error.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/ascii.h"
#include "base/url_keys.h"

namespace rabbet {
namespace {

const char* title(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::kParse: return "Syntax error";
    case ErrorKind::kBind: return "Bind error";
    case ErrorKind::kCatalog: return "Catalog error";
    case ErrorKind::kConversion: return "Conversion error";
    case ErrorKind::kOutOfRange: return "Out of range";
    case ErrorKind::kInvalidInput: return "Invalid input";
    case ErrorKind::kNotSupported: return "Not supported";
    case ErrorKind::kIo: return "I/O error";
    case ErrorKind::kCorruptFile: return "Corrupt file";
    case ErrorKind::kOutOfMemory: return "Out of memory";
    case ErrorKind::kInterrupted: return "Interrupted";
    case ErrorKind::kInternal: break;
  }
  return "Internal error";
}

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

size_t count_characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_character);
}

// On a terminal, where a character can take two or none.
size_t count_columns(std::string_view text) {
  size_t columns = 0;
  while (!text.empty()) {
    int32_t code = 0;
    const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
    const auto length = bytes[0] < 0x80 ? 1 : utf8proc_iterate(bytes, std::ssize(text), &code);
    columns += length > 1 ? utf8proc_charwidth(code) : 1;
    text.remove_prefix(std::max<ptrdiff_t>(length, 1));
  }
  return columns;
}

// Edits between two names, ignoring case. Swapping two neighbours is one edit.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> before(b.size() + 1), above(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  const auto same = [&](size_t i, size_t j) { return to_lower(a[i - 1]) == to_lower(b[j - 1]); };
  for (size_t i = 1; i <= a.size(); ++i) {
    before.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) row[j] = std::min(row[j], before[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

Error::Error(ErrorKind kind, std::string message) : kind_(kind), message_(std::move(message)) {
  write_report();
}

Error& Error::at(SourceSpan span) {
  if (!span_) span_ = span;
  return *this;
}

Error& Error::hint(std::string hint) {
  hint_ = std::move(hint);
  write_report();
  return *this;
}

Error& Error::in_source(std::string_view sql, std::string_view origin) {
  constexpr size_t kContextBytes = 60;
  if (!span_ || span_->begin > sql.size() || !excerpt_.empty()) return *this;
  const size_t begin = span_->begin;
  const size_t line_begin = sql.substr(0, begin).rfind('\n') + 1;
  const size_t line_end = std::min(sql.find_first_of("\r\n", begin), sql.size());
  size_t from = begin - std::min(begin - line_begin, kContextBytes);
  size_t to = std::min(line_end, begin + kContextBytes);
  while (from < begin && continues_character(sql[from])) ++from;
  while (to < line_end && continues_character(sql[to])) ++to;

  const std::string place = fmt::format("  {}{}{}:{}: {}", origin, origin.empty() ? "" : ":",
                                        1 + std::count(sql.begin(), sql.begin() + begin, '\n'),
                                        1 + count_characters(sql.substr(line_begin, begin - line_begin)),
                                        from > line_begin ? "..." : "");
  std::string shown =
      without_keys(sql.substr(line_begin, line_end - line_begin)).substr(from - line_begin, to - from);
  std::ranges::replace_if(shown, is_control, ' ');
  const size_t indent = count_columns(place) + count_columns(sql.substr(from, begin - from));
  const size_t marked = count_columns(sql.substr(begin, std::clamp<size_t>(span_->end, begin, to) - begin));
  excerpt_ = fmt::format("{}{}{}\n{}{}", place, shown, to < line_end ? "..." : "", std::string(indent, ' '),
                         std::string(std::max<size_t>(marked, 1), '^'));
  write_report();
  return *this;
}

void Error::write_report() {
  report_ = fmt::format("{}: {}", title(kind_), message_);
  if (!excerpt_.empty()) report_ += "\n" + excerpt_;
  if (!hint_.empty()) report_ += "\n  " + hint_;
}

void fail_assertion(const char* condition, const char* file, int line) {
  throw Error(ErrorKind::kInternal, fmt::format("{} does not hold at {}:{}", condition, file, line))
      .hint("This is a bug in Rabbet. Please report it with the query.");
}

std::string quote(std::string_view name) { return fmt::format("\"{}\"", name); }

std::string suggest_closest(std::string_view name, std::span<const std::string> candidates) {
  constexpr size_t kMaxSuggestions = 3;
  constexpr size_t kMaxNameBytes = 256;  // The distance takes quadratic time.
  if (name.size() > kMaxNameBytes) return {};
  size_t nearest = 1 + name.size() / 3;
  std::vector<std::string_view> found;
  for (const std::string& candidate : candidates) {
    if (candidate.size() > name.size() + nearest) continue;
    const size_t distance = edit_distance(name, candidate);
    if (distance > nearest || distance >= std::max(name.size(), candidate.size())) continue;
    if (distance < nearest) found.clear();
    nearest = distance;
    if (found.size() < kMaxSuggestions && std::ranges::count(found, candidate) == 0) {
      found.emplace_back(candidate);
    }
  }
  std::string names;
  for (const std::string_view candidate : found) names += (names.empty() ? "" : " or ") + quote(candidate);
  return names.empty() ? names : "Did you mean " + names + "?";
}

}  // namespace rabbet
