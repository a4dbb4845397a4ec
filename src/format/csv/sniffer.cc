#include "format/csv/sniffer.h"

#include <algorithm>
#include <tuple>

#include "base/ascii.h"
#include "base/limits.h"
#include "format/csv/separators.h"
#include "format/csv/table_top.h"

namespace rabbet::csv {
namespace {

constexpr size_t kSampleLines = 96;
constexpr size_t kEnoughLines = 4;
constexpr std::string_view kDelimiters = ",;\t|";

// The place after the line that starts at `from`.
size_t next_line(std::string_view text, size_t from) {
  const size_t end = std::min(text.find_first_of("\r\n", from), text.size());
  return end + (text.substr(end).starts_with("\r\n") ? 2 : end < text.size() ? 1 : 0);
}

size_t after_lines(std::string_view text, size_t count) {
  size_t at = 0;
  for (; count > 0 && at < text.size(); --count) at = next_line(text, at);
  return at;
}

// The head as one dialect would have it.
class Trial {
 public:
  Trial(const TextChunk& head, const Dialect& dialect, const Givens& givens, const Spelling& spelling)
      : dialect_(dialect) {
    // Without a whole line, this is the wrong dialect, or else reading will say that the line is too long.
    const size_t whole = head.is_last ? 0 : find_last_line_end(head.text(), dialect);
    const std::string_view text = whole == 0 ? head.text() : head.text().substr(0, whole);
    Grid grid;
    grid.split(text, dialect);
    findings_ = grid.findings();
    std::string storage;
    for (auto line = grid.line_at(0); line; line = grid.line_at(line->first + line->cells)) {
      if (findings_.has_quoted_cells)
        has_quoted_line_breaks_ |= grid.raw(*line).find('\n') != std::string_view::npos;
      if (lines_.size() == kSampleLines || grid.is_comment(*line)) continue;
      SampleLine& sample = lines_.emplace_back();
      sample.begin = grid.offset_of(line->first);
      sample.end = std::min<size_t>(grid.offset_of(line->first + line->cells), text.size());
      // One cell past the limit is enough for a refusal, should this dialect win.
      const size_t cells = std::min<size_t>(line->cells, kMaxColumns + 1);
      for (uint32_t cell = line->first; cell < line->first + cells; ++cell) {
        const Grid::Content content = grid.content(cell, true, storage);
        const std::string_view words = trim_spaces(content.text);
        sample.cells.push_back({std::string(words), kind_of(words, spelling)});
        const bool is_broken = grid.is_broken(cell);
        broken_cells_ += is_broken ? 1 : 0;
        sound_quoted_cells_ += content.is_quoted && !is_broken ? 1 : 0;
      }
      if (lines_.size() == kSampleLines && !findings_.has_quoted_cells) break;
    }
    const size_t above = givens.skipped_lines || givens.header == false ? 0 : count_lines_above_table(lines_);
    lines_.erase(lines_.begin(), lines_.begin() + above);
    const bool has_many_columns =
        std::ranges::any_of(lines_, [](const SampleLine& line) { return line.cells.size() > 1; });
    if (has_many_columns) std::erase_if(lines_, [](const SampleLine& line) { return line.is_blank(); });
  }

  [[nodiscard]] const Dialect& dialect() const { return dialect_; }
  [[nodiscard]] const std::vector<SampleLine>& lines() const { return lines_; }
  [[nodiscard]] bool has_quoted_line_breaks() const { return has_quoted_line_breaks_; }
  [[nodiscard]] bool has_broken_cells() const { return findings_.has_broken_cells; }
  // Several cells start with a quote and none is a quoted cell.
  [[nodiscard]] bool takes_text_for_quotes() const { return broken_cells_ > 1 && sound_quoted_cells_ == 0; }
  [[nodiscard]] size_t width() const { return lines_.empty() ? 0 : lines_.front().cells.size(); }

  // The share of lines that are as wide as the first.
  [[nodiscard]] double evenness() const {
    return share([&](const SampleLine& line) { return line.cells.size() == width(); });
  }

  // The best reading splits most lines, and all alike, into cells that are more often values than words.
  [[nodiscard]] auto merit(const Givens& givens) const {
    const bool splits =
        width() > 1 && share([](const SampleLine& line) { return line.cells.size() > 1; }) >= 0.5;
    const bool has_width = !givens.columns || width() == *givens.columns;
    double values = 0;
    double cells = 1;
    for (const SampleLine& line : lines_) {
      values += std::ranges::count_if(
          line.cells, [](const SampleLine::Cell& cell) { return cell.kind > CellKind::kWord; });
      cells += line.cells.size();
    }
    return splits ? std::tuple(has_width, !has_broken_cells(), evenness() + 1, values / cells, width())
                  : std::tuple(givens.columns == 1 && has_width, false, 0.0, 0.0, size_t{0});
  }

 private:
  template <typename Predicate>
  [[nodiscard]] double share(Predicate predicate) const {
    return static_cast<double>(std::ranges::count_if(lines_, predicate)) / std::max<double>(lines_.size(), 1);
  }

  Dialect dialect_;
  QuoteFindings findings_;
  std::vector<SampleLine> lines_;  // From the top of the table.
  size_t broken_cells_ = 0;
  size_t sound_quoted_cells_ = 0;
  bool has_quoted_line_breaks_ = false;
};

// Standard quoting, unless the text contradicts it and another kind fits.
Trial try_delimiter(const TextChunk& head, char delimiter, const Givens& givens, const Spelling& spelling) {
  const auto attempt = [&](char quote, char escape) {
    return Trial(head, {delimiter, quote, escape == quote ? Dialect::kNone : escape, givens.comment}, givens,
                 spelling);
  };
  const auto holds = [&](std::string_view bytes) {
    return head.text().find(bytes) != std::string_view::npos;
  };
  const char quote = givens.quote.value_or('"');
  Trial standard = attempt(quote, givens.escape.value_or(quote));
  if (standard.has_broken_cells() && !givens.escape && holds(std::string{'\\', quote})) {
    if (Trial escaped = attempt(quote, '\\'); !escaped.has_broken_cells()) return escaped;
  }
  if (givens.quote) return standard;
  if (standard.takes_text_for_quotes()) {
    if (Trial unquoted = attempt(Dialect::kNone, Dialect::kNone); unquoted.evenness() == 1) return unquoted;
  }
  if (standard.evenness() < 1 && holds("'") && !holds("\"")) {
    if (Trial single = attempt('\'', givens.escape.value_or('\''));
        single.evenness() == 1 && !single.has_broken_cells())
      return single;
  }
  return standard;
}

Trial choose_dialect(const TextChunk& head, const Givens& givens, const Spelling& spelling) {
  Trial best = try_delimiter(head, givens.delimiter.value_or(kDelimiters.front()), givens, spelling);
  for (const char delimiter : givens.delimiter ? "" : kDelimiters.substr(1)) {
    if (delimiter == givens.quote || head.text().find(delimiter) == std::string_view::npos) continue;
    if (Trial trial = try_delimiter(head, delimiter, givens, spelling);
        trial.merit(givens) > best.merit(givens))
      best = std::move(trial);
  }
  return best;
}

// A delimiter at the end of every line makes no column.
size_t count_columns(std::span<const SampleLine> lines, size_t cells) {
  const auto is_unused = [&](size_t column) {
    return std::ranges::all_of(lines, [&](const SampleLine& line) {
      return column >= line.cells.size() || line.cells[column].text.empty();
    });
  };
  while (cells > 1 && is_unused(cells - 1)) --cells;
  return cells;
}

}  // namespace

bool is_enough_to_sniff(std::string_view head, const Givens& givens) {
  return after_lines(head, givens.skipped_lines.value_or(0) + kEnoughLines) < head.size();
}

FileLayout sniff(TextChunk head, const Givens& givens, const Spelling& spelling) {
  head = head.after(after_lines(head.text(), givens.skipped_lines.value_or(0)));
  Givens known = givens;
  // Excel reads this line, so programs write it.
  if (const std::string_view text = head.text();
      text.starts_with("sep=") && text.find_first_of("\r\n") == 5 && text[4] > 0) {
    known.delimiter = givens.delimiter.value_or(text[4]);
    head = head.after(next_line(text, 0));
  }
  const Trial trial = choose_dialect(head, known, spelling);
  const std::vector<SampleLine>& lines = trial.lines();
  FileLayout layout = {.shape = {trial.dialect()},
                       .begin = head.offset,
                       .has_quoted_line_breaks = trial.has_quoted_line_breaks()};
  if (lines.empty()) return layout;

  const SampleLine& first = lines.front();
  const bool has_header = givens.header.value_or(starts_with_header(lines));
  const std::string_view top = head.text().substr(0, has_header ? first.end : first.begin);
  if (auto fault = find_invalid_utf8(top, head.offset)) throw std::move(*fault);
  if (has_header) {
    layout.header =
        has_word_above_values(lines) ? FileLayout::Header::kEvident : FileLayout::Header::kAssumed;
    Grid grid;
    grid.split(top.substr(first.begin), trial.dialect());
    if (grid.findings().has_broken_cells) {
      throw TextFault{head.offset + first.begin,
                      "a quote opens a name in the header and does not close at its end",
                      "If quotes are plain text in this file, set quote = ''."};
    }
  }
  layout.begin += top.size();
  const size_t widest = std::ranges::max_element(lines, {}, [](const SampleLine& line) {
                          return line.cells.size();
                        })->cells.size();
  const size_t used = count_columns(lines, widest);
  const size_t cells =
      givens.pad_short_rows || (has_header && used <= first.cells.size()) ? widest : first.cells.size();
  if (cells > kMaxColumns)
    throw TextFault{head.offset + first.begin, too_many_columns("the table"), "", ErrorKind::kNotSupported};
  layout.shape.columns = givens.columns.value_or(has_header ? std::min(used, cells) : cells);
  layout.shape.cells = std::max(cells, layout.shape.columns);
  layout.names.resize(layout.shape.columns);
  for (size_t i = 0; has_header && i < std::min(layout.shape.columns, first.cells.size()); ++i)
    layout.names[i] = first.cells[i].text;
  return layout;
}

}  // namespace rabbet::csv
