#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rabbet/syntax.h"

namespace rabbet::cli {

// What is being typed at the cursor, as far as the tokens around it tell. The statement need not parse.
struct CursorContext {
  enum class Wants : uint8_t {
    kNothing,
    kCommand,  // `typed` is its whole line so far.
    kPath,
    kStatement,
    kKeyword,
    kSetting,
    kType,
    kTable,
    kColumn,      // After a table's name and a dot.
    kExpression,  // A column, a function or a keyword.
  };

  Wants wants = Wants::kNothing;
  size_t begin = 0;   // Of the word, with its quote.
  std::string typed;  // Up to the cursor, without its quote.
  bool is_quoted = false;
  bool is_closed = false;  // The closing quote stands at the cursor.
  // The tables, views and local paths whose columns can stand here.
  std::vector<std::string> tables;
  // The names that the statement itself gives to queries, tables and columns.
  std::vector<std::string> queries;
  std::vector<std::string> aliases;
};

CursorContext context_at(std::string_view text, size_t cursor);

}  // namespace rabbet::cli
