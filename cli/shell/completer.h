#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lookups.h"

namespace rabbet::cli {

struct Candidate {
  std::string label;  // For a menu.
  std::string text;   // As it goes into the input: with its quotes, and perhaps a space or a parenthesis.
};

// What could replace the text from `begin` to the cursor, the likeliest first.
struct Completions {
  size_t begin = 0;
  std::vector<Candidate> candidates;
};

// Completes keywords, commands, names and paths.
class Completer {
 public:
  Completer(Connection connection, std::vector<std::string> confined_to)
      : lookups_(std::move(connection), std::move(confined_to)) {}

  Completions complete(std::string_view text, size_t cursor);

  // To be called before any statement runs, which may change the names.
  void forget() { lookups_.forget(); }

 private:
  Lookups lookups_;
};

}  // namespace rabbet::cli
