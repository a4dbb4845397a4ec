#pragma once

#include <clocale>
#include <cstdio>
#include <string>
#include <string_view>

struct editline;

namespace rabbet::cli {

// The text being edited, and the terminal's modes, both in libedit's hands. Positions count bytes of UTF-8.
//
// libedit does not draw, as it can neither colour text, nor prompt on later lines, nor scroll a statement
// that is taller than the screen. So it needs no description of the terminal either.
class EditBuffer {
 public:
  EditBuffer();
  EditBuffer(const EditBuffer&) = delete;
  EditBuffer& operator=(const EditBuffer&) = delete;
  ~EditBuffer();

  // Between these two calls the terminal is in raw mode; a signal that kills the program restores it too. The
  // first empties the buffer, and only between them can it be used.
  void open();
  void close();
  // Stops the program as Ctrl-Z would, and returns once it is continued.
  void suspend();

  [[nodiscard]] std::string text() const;
  [[nodiscard]] size_t cursor() const;

  void move_to(size_t position);
  // Both leave the cursor after the new text.
  void insert(std::string_view text);
  void replace(size_t begin, size_t end, std::string_view text);
  // Cuts what lies between the cursor and `position`, for "em-yank" to put back.
  void kill_to(size_t position);
  // `command` is one of those in editline(7).
  void apply(const char* command);

 private:
  void make_room();

  std::FILE* nowhere_;
  locale_t utf8_;  // Tells libedit which characters make a word.
  editline* editor_ = nullptr;
  size_t room_ = 0;  // libedit's buffer holds at least so many characters.
};

}  // namespace rabbet::cli
