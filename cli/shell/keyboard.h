#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace rabbet::cli {

// Make the terminal mark what is pasted, and stop that.
inline constexpr std::string_view kMarkPastes = "\x1b[?2004h";
inline constexpr std::string_view kStopMarkingPastes = "\x1b[?2004l";

struct Key {
  enum class Kind : uint8_t {
    kText,     // Typed or pasted.
    kControl,  // One control character or escape sequence.
    kSignal,   // None came, but a signal did, such as the one for a new size.
    kEnd,      // The terminal has gone.
  };

  Kind kind = Kind::kEnd;
  std::string bytes;

  [[nodiscard]] bool is(std::string_view control) const { return kind == Kind::kControl && bytes == control; }
};

// Cuts standard input, which is a terminal in raw mode, into keys. A key that terminals spell in several ways
// gets xterm's spelling.
class Keyboard {
 public:
  Keyboard();

  Key next();

  // Whether another key has already arrived.
  bool has_more() { return has_bytes(1, 0); }
  void forget() { pending_.clear(); }

 private:
  bool receive(int timeout_ms);
  bool has_bytes(size_t count, int timeout_ms);
  std::string take(size_t count);
  Key take_text();
  Key take_escape();
  Key take_paste();

  std::string pending_;
  bool has_ended_ = false;
};

}  // namespace rabbet::cli
