#pragma once

#include <map>
#include <optional>
#include <string>

#include "completer.h"
#include "edit_buffer.h"
#include "history.h"
#include "input_view.h"
#include "keyboard.h"

namespace rabbet::cli {

// Says what each key does to the input, which may have many lines. Standard input and standard error must be
// the terminal.
class LineEditor {
 public:
  // `is_ready` says whether Enter ends the input, or starts another line of it.
  LineEditor(History history, Completer completer, bool (*is_ready)(std::string_view text));

  // The next input: empty if it was dropped, and nothing if the user leaves.
  std::optional<std::string> read();
  // Drops what was typed ahead of the prompt.
  void forget_typed_keys() { keyboard_.forget(); }

 private:
  // Completions on show, of which `selected` stands in the text.
  struct Menu {
    Completions completions;
    std::optional<size_t> selected;
  };

  Key next_key(std::span<const DisplayText> footer);
  void edit(const Key& key);
  void move_vertically(bool up);
  void recall(bool older);
  void show_entry(size_t entry);
  Key search();
  void complete(bool forward);

  History history_;
  Completer completer_;
  bool (*is_ready_)(std::string_view text);
  Keyboard keyboard_;
  EditBuffer buffer_;
  InputView view_;

  // These last for one input.
  size_t entry_ = 0;                      // Of the history, in the buffer. One past its end for a new one.
  std::map<size_t, std::string> drafts_;  // The entries that were left for another, as they stood then.
  std::optional<Menu> menu_;
};

}  // namespace rabbet::cli
