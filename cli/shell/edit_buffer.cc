#include "edit_buffer.h"

#include <histedit.h>
#include <termios.h>
#include <unistd.h>
#include <utf8proc.h>

#include <algorithm>
#include <csignal>

#include "../terminal.h"
#include "keyboard.h"
#include "rabbet/error.h"

namespace rabbet::cli {
namespace {

termios first_modes;

extern "C" void restore_and_die(int signal) {
  tcsetattr(STDIN_FILENO, TCSANOW, &first_modes);
  draw(kStopMarkingPastes);
  std::raise(signal);
}

void restore_on_signals() {
  tcgetattr(STDIN_FILENO, &first_modes);
  struct sigaction action = {};
  action.sa_handler = restore_and_die;
  action.sa_flags = SA_RESETHAND;
  for (const int signal : {SIGHUP, SIGQUIT, SIGABRT, SIGTERM}) sigaction(signal, &action, nullptr);
}

std::wstring to_wide(std::string_view text) {
  std::wstring wide;
  while (!text.empty()) {
    int32_t code = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()),
                                         static_cast<utf8proc_ssize_t>(text.size()), &code);
    wide += code > 0 ? static_cast<wchar_t>(code) : L'\ufffd';
    text.remove_prefix(std::max<utf8proc_ssize_t>(length, 1));
  }
  return wide;
}

std::string to_utf8(const wchar_t* begin, const wchar_t* end) {
  std::string text;
  for (; begin != end; ++begin) {
    uint8_t bytes[4];
    text.append(reinterpret_cast<const char*>(bytes), utf8proc_encode_char(*begin, bytes));
  }
  return text;
}

}  // namespace

EditBuffer::EditBuffer()
    : nowhere_(std::fopen("/dev/null", "we")), utf8_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)) {
  restore_on_signals();
  if (nowhere_ != nullptr) {
    editor_ = el_init_fd("rabbet", stdin, nowhere_, nowhere_, STDIN_FILENO, STDERR_FILENO, STDERR_FILENO);
  }
  if (editor_ == nullptr) throw Error(ErrorKind::kIo, "cannot start the line editor");
  el_set(editor_, EL_EDITOR, "emacs");
  // Ctrl-C then comes as a key, in its turn among the others, and line ends come as they were sent.
  el_set(editor_, EL_SETTY, "-d", "-isig", "-icrnl", "-inlcr", nullptr);
}

EditBuffer::~EditBuffer() {
  draw(kStopMarkingPastes);
  el_end(editor_);
  std::fclose(nowhere_);
  if (utf8_ != nullptr) freelocale(utf8_);
}

void EditBuffer::open() {
  el_set(editor_, EL_UNBUFFERED, 1);
  draw(kMarkPastes);
}

void EditBuffer::close() {
  draw(kStopMarkingPastes);
  el_set(editor_, EL_UNBUFFERED, 0);
}

void EditBuffer::suspend() {
  draw(kStopMarkingPastes);
  el_set(editor_, EL_PREP_TERM, 0);
  kill(0, SIGTSTP);
  el_set(editor_, EL_PREP_TERM, 1);
  draw(kMarkPastes);
}

std::string EditBuffer::text() const {
  const LineInfoW& line = *el_wline(editor_);
  return to_utf8(line.buffer, line.lastchar);
}

size_t EditBuffer::cursor() const {
  const LineInfoW& line = *el_wline(editor_);
  return to_utf8(line.buffer, line.cursor).size();
}

void EditBuffer::move_to(size_t position) {
  const auto characters = static_cast<int>(to_wide(text().substr(0, position)).size());
  el_cursor(editor_, characters - el_cursor(editor_, 0));
}

void EditBuffer::insert(std::string_view text) { el_winsertstr(editor_, to_wide(text).c_str()); }

void EditBuffer::replace(size_t begin, size_t end, std::string_view text) {
  // Deleting would overwrite what has been cut, so that is left for the one case that libedit cannot replace.
  const std::string old = this->text();
  const std::wstring before = to_wide(old.substr(0, begin).append(text));
  if (el_wreplacestr(editor_, (before + to_wide(old.substr(end))).c_str()) != 0) {
    make_room();
    move_to(end);
    el_deletestr(editor_, el_cursor(editor_, 0));
  }
  el_cursor(editor_, static_cast<int>(before.size()) - el_cursor(editor_, 0));
}

void EditBuffer::kill_to(size_t position) {
  if (position == cursor()) return;
  apply("em-set-mark");
  move_to(position);
  apply("em-kill-region");
}

// To delete n characters, libedit reads n past the end of the text, and it puts back what was cut only if
// that fits. So its buffer, which never shrinks, is kept at twice the length of any text that it is to work
// on.
void EditBuffer::make_room() {
  const LineInfoW& line = *el_wline(editor_);
  const size_t length = line.lastchar - line.buffer;
  if (2 * length <= room_) return;
  const std::wstring text(line.buffer, length);
  room_ = 4 * length;
  el_wreplacestr(editor_, std::wstring(room_, L' ').c_str());
  el_wreplacestr(editor_, text.c_str());
}

// libedit runs commands only for keys, and unbuffered it returns after each.
void EditBuffer::apply(const char* command) {
  make_room();
  const locale_t usual = uselocale(utf8_);
  el_set(editor_, EL_BIND, "^A", command, nullptr);
  el_wpush(editor_, L"\x01");
  int length = 0;
  el_wgets(editor_, &length);
  uselocale(usual);
}

}  // namespace rabbet::cli
