// From SQL text to syntax trees. Text that is not SQL throws ErrorKind::kParse, and SQL that Rabbet does not
// run throws kNotSupported. Errors have a span, and the caller adds the text with Error::in_source().
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "sql/ast_statement.h"

namespace rabbet {

// No tree is deeper than this, counting expressions, joins and queries together, so that every later stage
// can recurse. Chains of AND, OR and UNION and the entries of a list take one level, however long they are.
inline constexpr size_t kMaxNestingDepth = 1000;

// Reads statements one at a time, so that those ahead of a faulty one can run. Spans count from the start of
// the script. The script must outlive the parser, but not the trees.
class ScriptParser {
 public:
  explicit ScriptParser(std::string_view script) : script_(script) {}

  // Nothing once only spaces, comments and semicolons are left. Discard the parser if this throws.
  [[nodiscard]] std::optional<ast::Statement> next();

  // The text from the first token of the next statement on, and a way past some of it.
  [[nodiscard]] std::string_view rest();
  void skip(size_t bytes) { position_ += rest().substr(0, bytes).size(); }

 private:
  std::string_view script_;
  size_t position_ = 0;
};

// Each of these takes the whole text.
ast::ExprPtr parse_expression(std::string_view text);
ast::QueryPtr parse_query(std::string_view text);
ast::TypeName parse_type_name(std::string_view text);

// Whether `text` ends with a semicolon outside any quote or comment, as a shell asks before it runs its
// input.
bool ends_statement(std::string_view text);

}  // namespace rabbet
