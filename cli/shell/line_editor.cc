#include "line_editor.h"

#include <unistd.h>

#include "../interrupt.h"
#include "../text.h"
#include "menu.h"

namespace rabbet::cli {
namespace {

constexpr std::string_view kEnter = "\r", kAltEnter = "\x1b\r", kTab = "\t", kShiftTab = "\x1b[Z";
constexpr std::string_view kUp = "\x1b[A", kDown = "\x1b[B", kHome = "\x1b[H", kEnd = "\x1b[F";
constexpr std::string_view kBackspace = "\x7f";

std::string ctrl(char letter) { return {static_cast<char>(letter - '@')}; }

// The keys that act as they would on a single line.
constexpr std::pair<std::string_view, const char*> kLibeditKeys[] = {
    {"\x1b[D", "ed-prev-char"},           // Left
    {"\x02", "ed-prev-char"},             // Ctrl-B
    {"\x1b[C", "ed-next-char"},           // Right
    {"\x06", "ed-next-char"},             // Ctrl-F
    {"\x1b[1;5D", "ed-prev-word"},        // Ctrl-Left
    {"\x1b[1;3D", "ed-prev-word"},        // Alt-Left
    {"\033b", "ed-prev-word"},            // Alt-B
    {"\x1b[1;5C", "em-next-word"},        // Ctrl-Right
    {"\x1b[1;3C", "em-next-word"},        // Alt-Right
    {"\033f", "em-next-word"},            // Alt-F
    {"\x1b[1;5H", "ed-move-to-beg"},      // Ctrl-Home
    {"\033<", "ed-move-to-beg"},          // Alt-<
    {"\x1b[1;5F", "ed-move-to-end"},      // Ctrl-End
    {"\033>", "ed-move-to-end"},          // Alt->
    {"\x7f", "em-delete-prev-char"},      // Backspace
    {"\x1b[3~", "ed-delete-next-char"},   // Delete
    {"\x04", "ed-delete-next-char"},      // Ctrl-D
    {"\x17", "ed-delete-prev-word"},      // Ctrl-W
    {"\x1b\x7f", "ed-delete-prev-word"},  // Alt-Backspace
    {"\033d", "em-delete-next-word"},     // Alt-D
    {"\x19", "em-yank"},                  // Ctrl-Y
    {"\x14", "ed-transpose-chars"},       // Ctrl-T
    {"\033u", "em-upper-case"},           // Alt-U
    {"\033l", "em-lower-case"},           // Alt-L
};

size_t line_start(std::string_view text, size_t position) { return text.substr(0, position).rfind('\n') + 1; }
size_t line_end(std::string_view text, size_t position) {
  return std::min(text.find('\n', position), text.size());
}

// The place in the line that begins at `start` which is `column` columns in, or else its end.
size_t position_at(std::string_view text, size_t start, size_t column) {
  const size_t end = line_end(text, start);
  std::string_view rest = text.substr(start, end - start);
  for (size_t width = 0; width < column && !rest.empty();) width += take_glyph(rest).width;
  return end - rest.size();
}

// The start that all candidates share but for case, as the first spells it.
std::string shared_start(std::span<const Candidate> candidates) {
  std::string start = candidates.front().text;
  for (const Candidate& candidate : candidates) {
    while (!starts_ignoring_case(candidate.text, start)) start.pop_back();
  }
  return start.substr(0, whole_characters(start));
}

}  // namespace

LineEditor::LineEditor(History history, Completer completer, bool (*is_ready)(std::string_view text))
    : history_(std::move(history)), completer_(std::move(completer)), is_ready_(is_ready) {}

std::optional<std::string> LineEditor::read() {
  entry_ = history_.entries().size();
  drafts_.clear();
  menu_.reset();
  buffer_.open();
  const auto end = [&](std::optional<std::string> input, std::string_view mark = {}) {
    const std::string text = buffer_.text();
    buffer_.close();
    view_.leave(text, mark);
    completer_.forget();
    if (input) history_.add(std::string(trimmed(*input)));
    return input;
  };
  while (true) {
    Key key = next_key(menu_ ? menu_lines(menu_->completions.candidates, menu_->selected)
                             : std::vector<DisplayText>());
    if (key.kind != Key::Kind::kSignal && !key.is(kTab) && !key.is(kShiftTab)) menu_.reset();
    if (key.is(ctrl('R'))) key = search();
    if (key.kind == Key::Kind::kEnd || (key.is(ctrl('D')) && buffer_.text().empty()))
      return end(std::nullopt);
    if (key.is(ctrl('C')) || was_interrupted()) return end("", "^C");
    if (key.is(kEnter) && is_ready_(buffer_.text())) return end(buffer_.text());
    if (key.kind == Key::Kind::kText) buffer_.insert(key.bytes);
    if (key.kind == Key::Kind::kControl) edit(key);
  }
}

Key LineEditor::next_key(std::span<const DisplayText> footer) {
  if (!keyboard_.has_more()) view_.show(buffer_.text(), buffer_.cursor(), footer);
  return keyboard_.next();
}

void LineEditor::edit(const Key& key) {
  for (const auto& [bytes, command] : kLibeditKeys) {
    if (key.is(bytes)) return buffer_.apply(command);
  }
  if (key.is(kEnter) || key.is(kAltEnter)) return buffer_.insert("\n");
  if (key.is(kUp) || key.is(kDown)) return move_vertically(key.is(kUp));
  if (key.is(ctrl('P')) || key.is(ctrl('N'))) return recall(key.is(ctrl('P')));
  if (key.is(ctrl('L'))) return view_.clear_screen();

  const std::string text = buffer_.text();
  const size_t cursor = buffer_.cursor();
  const size_t start = line_start(text, cursor);
  const size_t end = line_end(text, cursor);
  if (key.is(kHome) || key.is(ctrl('A'))) return buffer_.move_to(start);
  if (key.is(kEnd) || key.is(ctrl('E'))) return buffer_.move_to(end);
  if (key.is(ctrl('U'))) return buffer_.kill_to(start);
  if (key.is(ctrl('K'))) return buffer_.kill_to(cursor == end ? std::min(end + 1, text.size()) : end);
  if (key.is(kTab) || key.is(kShiftTab)) {
    const bool indents = !menu_ && start > 0 && trimmed(text.substr(start, cursor - start)).empty();
    return indents ? buffer_.insert("  ") : complete(key.is(kTab));
  }
  if (key.is(ctrl('Z'))) {
    view_.leave(text);
    buffer_.suspend();
  }
}

void LineEditor::move_vertically(bool up) {
  const std::string text = buffer_.text();
  const size_t cursor = buffer_.cursor();
  const size_t start = line_start(text, cursor);
  const size_t end = line_end(text, cursor);
  if (up ? start == 0 : end == text.size()) return recall(up);
  const size_t column = for_display(text.substr(start, cursor - start)).width;
  buffer_.move_to(position_at(text, up ? line_start(text, start - 1) : end + 1, column));
}

void LineEditor::recall(bool older) {
  if (entry_ != (older ? 0 : history_.entries().size())) show_entry(older ? entry_ - 1 : entry_ + 1);
}

void LineEditor::show_entry(size_t entry) {
  const size_t length = (drafts_[entry_] = buffer_.text()).size();
  entry_ = entry;
  buffer_.replace(0, length, drafts_.contains(entry) ? drafts_[entry] : history_.entries()[entry]);
}

// Returns the key that ended the search, which is still to take effect.
Key LineEditor::search() {
  const std::vector<std::string>& entries = history_.entries();
  const size_t first_entry = entry_;
  std::string wanted;
  bool is_found = true;
  const auto find_before = [&](size_t end) {
    for (size_t entry = std::min(end, entries.size()); entry-- > 0;) {
      const size_t position = lower_case(entries[entry]).find(lower_case(wanted));
      if (position == std::string::npos) continue;
      show_entry(entry);
      buffer_.move_to(position);
      return true;
    }
    return false;
  };
  while (true) {
    const size_t width = std::max<size_t>(terminal_size(STDERR_FILENO).columns - 1, 1);
    const DisplayText footer = for_display((is_found ? "search: " : "not found: ") + wanted, width);
    const Key key = next_key({&footer, 1});
    if (key.kind == Key::Kind::kText) {
      wanted += key.bytes;
      is_found = find_before(entry_ + 1);
    } else if (key.is(kBackspace)) {
      if (!wanted.empty()) wanted.pop_back();
      wanted.resize(whole_characters(wanted));
      is_found = find_before(first_entry);
    } else if (key.is(ctrl('R'))) {
      is_found = find_before(entry_);
    } else if (key.kind != Key::Kind::kSignal || was_interrupted()) {
      if (key.is(ctrl('G'))) show_entry(first_entry);
      return key;
    }
  }
}

void LineEditor::complete(bool forward) {
  if (menu_) {
    const std::vector<Candidate>& candidates = menu_->completions.candidates;
    const size_t last = candidates.size() - 1;
    const size_t selected = menu_->selected.value_or(forward ? last : 0);
    menu_->selected = (selected + (forward ? 1 : last)) % candidates.size();
    return buffer_.replace(menu_->completions.begin, buffer_.cursor(), candidates[*menu_->selected].text);
  }
  const size_t cursor = buffer_.cursor();
  Completions completions = completer_.complete(buffer_.text(), cursor);
  if (completions.candidates.empty()) return;
  const bool is_only = completions.candidates.size() == 1;
  const std::string start = shared_start(completions.candidates);
  if (is_only || start.size() > cursor - completions.begin) buffer_.replace(completions.begin, cursor, start);
  if (!is_only) menu_ = {std::move(completions)};
}

}  // namespace rabbet::cli
