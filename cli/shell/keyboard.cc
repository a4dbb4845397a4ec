#include "keyboard.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "../display_text.h"

namespace rabbet::cli {
namespace {

constexpr int kForever = -1;
constexpr int kEscapeMs = 100;  // After so long, an escape is the key of that name and starts no sequence.
constexpr int kRestOfKeyMs = 1000;  // A slow line can split a sequence or a character.

constexpr std::string_view kPasteStart = "\x1b[200~";
constexpr std::string_view kPasteEnd = "\x1b[201~";

constexpr std::pair<std::string_view, std::string_view> kOtherSpellings[] = {
    {"\n", "\r"},          {"\b", "\x7f"},        {"\x1b\n", "\x1b\r"},  {"\x1b\b", "\x1b\x7f"},
    {"\x1b[1~", "\x1b[H"}, {"\x1b[7~", "\x1b[H"}, {"\x1b[4~", "\x1b[F"}, {"\x1b[8~", "\x1b[F"},
};

// Counts changes of the terminal's size, so that one which comes just before the wait for a key is not
// missed.
int resizes = -1;

extern "C" void count_resize(int /*signal*/) { eventfd_write(resizes, 1); }

// False if a signal comes first.
bool await_key() {
  pollfd sources[] = {{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = resizes, .events = POLLIN}};
  poll(sources, 2, kForever);
  eventfd_t count = 0;
  eventfd_read(resizes, &count);
  return sources[0].revents != 0;
}

bool is_control(char c) { return static_cast<uint8_t>(c) < ' ' || c == '\x7f'; }

Key control_key(std::string bytes) {
  if (bytes.size() == 3 && bytes[1] == 'O') bytes[1] = '[';
  for (const auto& [other, usual] : kOtherSpellings) {
    if (bytes == other) bytes = usual;
  }
  return {Key::Kind::kControl, std::move(bytes)};
}

}  // namespace

Keyboard::Keyboard() {
  resizes = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
  struct sigaction action = {};
  action.sa_handler = count_resize;
  action.sa_flags = SA_RESTART;
  sigaction(SIGWINCH, &action, nullptr);
}

Key Keyboard::next() {
  if (pending_.empty() && !(await_key() && receive(0)))
    return {has_ended_ ? Key::Kind::kEnd : Key::Kind::kSignal};
  if (!is_control(pending_[0])) return take_text();
  if (pending_[0] == '\x1b') return take_escape();
  const bool is_crlf = pending_[0] == '\r' && has_bytes(2, 0) && pending_[1] == '\n';
  if (is_crlf) take(1);
  // Where pastes are not marked, a tab in one is known by having text right behind it.
  if (pending_[0] == '\t' && has_bytes(2, 0)) {
    const size_t tabs = pending_.find_first_not_of('\t');
    if (tabs != std::string::npos) return {Key::Kind::kText, take(tabs)};
  }
  return control_key(take(1));
}

bool Keyboard::receive(int timeout_ms) {
  pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
  if (has_ended_ || poll(&input, 1, timeout_ms) <= 0) return false;
  char piece[4096];
  const ssize_t length = read(STDIN_FILENO, piece, sizeof(piece));
  if (length > 0) pending_.append(piece, length);
  has_ended_ = length == 0 || (length < 0 && errno != EINTR && errno != EAGAIN);
  return length > 0;
}

bool Keyboard::has_bytes(size_t count, int timeout_ms) {
  while (pending_.size() < count) {
    if (!receive(timeout_ms)) return false;
  }
  return true;
}

std::string Keyboard::take(size_t count) {
  std::string taken = pending_.substr(0, count);
  pending_.erase(0, count);
  return taken;
}

Key Keyboard::take_text() {
  while (whole_characters(pending_) < pending_.size() && receive(kRestOfKeyMs)) {
  }
  return {Key::Kind::kText, take(std::ranges::find_if(pending_, is_control) - pending_.begin())};
}

Key Keyboard::take_escape() {
  if (!has_bytes(2, kEscapeMs) || pending_[1] == '\x1b' || static_cast<uint8_t>(pending_[1]) >= 0x80) {
    return control_key(take(1));
  }
  size_t length = 2;
  if (pending_[1] == '[' || pending_[1] == 'O') {
    // Digits and punctuation follow, and then one more character. Linux's console has a second bracket.
    while (has_bytes(length + 1, kRestOfKeyMs)) {
      const char c = pending_[length++];
      if ((c < ' ' || c >= '@') && (c != '[' || length != 3)) break;
    }
  }
  std::string sequence = take(length);
  return sequence == kPasteStart ? take_paste() : control_key(std::move(sequence));
}

Key Keyboard::take_paste() {
  size_t end = 0;
  for (size_t searched = 0; (end = pending_.find(kPasteEnd, searched)) == std::string::npos;) {
    if (has_ended_) return {Key::Kind::kEnd};
    searched = pending_.size() - std::min(pending_.size(), kPasteEnd.size());
    receive(kForever);
  }
  const std::string pasted = take(end);
  take(kPasteEnd.size());
  Key key{Key::Kind::kText};
  for (size_t i = 0; i < pasted.size(); ++i) {
    if (pasted.compare(i, 2, "\r\n") != 0) key.bytes += pasted[i] == '\r' ? '\n' : pasted[i];
  }
  return key;
}

}  // namespace rabbet::cli
