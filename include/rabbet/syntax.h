// What an editor needs to know about SQL text that is still being typed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rabbet {

struct SqlToken {
  enum class Kind : uint8_t {
    kKeyword,
    kName,
    kQuotedName,
    kString,
    kNumber,
    kSymbol,   // Also a parameter, and whatever is not SQL.
    kComment,  // Or several, with the spaces after them.
    kCommand,  // From a dot where a statement would start to the end of its line. A shell runs those.
  };

  Kind kind = Kind::kSymbol;
  size_t begin = 0;  // In bytes.
  size_t end = 0;
  std::string text;      // Without its quotes. Empty for a comment, and where `is_open`.
  bool is_open = false;  // A quote or comment that the text does not close.
};

// Takes any text of less than 4 GiB, and leaves out only the spaces.
std::vector<SqlToken> tokenize(std::string_view sql);

// `name`, in double quotes unless it means the same without.
std::string spell_name(std::string_view name);
std::string spell_string(std::string_view text);

// The words of Rabbet's statements, and the usual names of its types, in upper case.
std::vector<std::string> keywords();
std::vector<std::string> type_names();

}  // namespace rabbet
