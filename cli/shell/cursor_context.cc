#include "cursor_context.h"

#include <algorithm>
#include <optional>

#include "../text.h"

namespace rabbet::cli {
namespace {

using Kind = SqlToken::Kind;
using Wants = CursorContext::Wants;

// The tokens of one statement, without comments. Positions outside it hold nothing.
class Tokens {
 public:
  explicit Tokens(std::vector<SqlToken> tokens) : tokens_(std::move(tokens)) {}

  [[nodiscard]] size_t size() const { return tokens_.size(); }
  [[nodiscard]] const std::string& text(size_t at) const { return tokens_[at].text; }

  [[nodiscard]] bool is(size_t at, Kind kind) const { return at < size() && tokens_[at].kind == kind; }
  [[nodiscard]] bool is_name(size_t at) const { return is(at, Kind::kName) || is(at, Kind::kQuotedName); }
  // `words` are keywords in lower case, or symbols.
  [[nodiscard]] bool is(size_t at, std::initializer_list<std::string_view> words) const {
    return (is(at, Kind::kKeyword) || is(at, Kind::kSymbol)) &&
           std::ranges::count(words, lower_case(text(at))) > 0;
  }

  // Whether a table belongs at each position.
  [[nodiscard]] std::vector<bool> table_places() const {
    std::vector<bool> places(size() + 1);
    std::vector<bool> in_from = {false};  // For each open parenthesis.
    for (size_t at = 0; at < size(); ++at) {
      if (is(at, {"(", "["})) in_from.push_back(false);
      if (is(at, {")", "]"}) && in_from.size() > 1) in_from.pop_back();
      if (is(at, {"from"})) in_from.back() = true;
      if (is(at, {"select", "where", "group", "having", "window", "qualify", "order"}))
        in_from.back() = false;
      places[at + 1] =
          (in_from.back() && is(at, {","})) || is(at, {"from", "join", "into", "table", "view", "describe",
                                                       "summarize", "analyze", "copy", "pivot", "unpivot"});
    }
    return places;
  }

  [[nodiscard]] bool ends_operand(size_t at) const {
    return is_name(at) || is(at, Kind::kString) || is(at, Kind::kNumber) || is(at, {")", "]"}) ||
           (is(at, {"*"}) && is(at - 1, {"select", ",", "."}));
  }

 private:
  std::vector<SqlToken> tokens_;
};

bool ends_statement(const SqlToken& token) {
  return token.kind == Kind::kCommand || (token.kind == Kind::kSymbol && token.text == ";");
}

std::vector<SqlToken> without_comments(std::vector<SqlToken> tokens) {
  std::erase_if(tokens, [](const SqlToken& token) { return token.kind == Kind::kComment; });
  return tokens;
}

Wants wanted_at(const Tokens& tokens, size_t at) {
  if (at == 0) return Wants::kStatement;
  if (tokens.is(0, {"set", "reset"}) && tokens.is(at - 1, {"set", "reset", "global"})) return Wants::kSetting;
  if (tokens.is(at - 1, {"::"})) return Wants::kType;
  if (tokens.is(at - 1, {"."})) return Wants::kColumn;
  if (tokens.table_places()[at]) return Wants::kTable;
  const bool needs_keyword = tokens.ends_operand(at - 1) || tokens.is(at - 1, {"as", "group", "order"});
  return needs_keyword ? Wants::kKeyword : Wants::kExpression;
}

void find_names(const Tokens& tokens, size_t cursor, CursorContext& context) {
  const bool is_qualified = tokens.is(cursor - 1, {"."}) && tokens.is_name(cursor - 2);
  const std::string qualifier = is_qualified ? lower_case(tokens.text(cursor - 2)) : "";
  const std::vector<bool> table_places = tokens.table_places();
  std::optional<std::string> qualified;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (at == cursor || !(tokens.is_name(at) || tokens.is(at, Kind::kString))) continue;
    const std::string& name = tokens.text(at);
    if (tokens.is_name(at) && tokens.is(at + 1, {"as"}) && tokens.is(at + 2, {"("}))
      context.queries.push_back(name);
    if (tokens.is_name(at) && tokens.is(at - 1, {"as"})) context.aliases.push_back(name);
    const bool is_read =
        at >= 2 && table_places[at - 2] && starts_ignoring_case(tokens.text(at - 2), "read_");
    // Tab is no reason to ask a server.
    if (!(table_places[at] || is_read) || tokens.is(at + 1, {"("}) || name.find("://") != std::string::npos)
      continue;
    context.tables.push_back(name);
    size_t alias = at + (is_read ? 2 : 1);
    if (tokens.is(alias, {"as"})) ++alias;
    if (is_qualified && lower_case(tokens.is_name(alias) ? tokens.text(alias) : name) == qualifier)
      qualified = name;
  }
  if (qualified) context.tables = {*qualified};
}

}  // namespace

CursorContext context_at(std::string_view text, size_t cursor) {
  // With one more letter, the word is the last token even if none of it has been typed.
  std::vector<SqlToken> tokens = tokenize(std::string(text.substr(0, cursor)) + 'x');
  const SqlToken word = tokens.back();
  CursorContext context{.begin = word.begin,
                        .typed = std::string(text.substr(word.begin, cursor - word.begin))};
  if (word.kind == Kind::kCommand) context.wants = Wants::kCommand;
  if (word.is_open && (context.typed.starts_with('\'') || context.typed.starts_with('"'))) {
    const char quote = context.typed.front();
    context.typed = context.typed.size() == 1 ? "" : tokenize(context.typed + quote).front().text;
    context.is_quoted = true;
    context.is_closed = text.substr(cursor).starts_with(quote);
    if (word.kind == Kind::kString) context.wants = Wants::kPath;
  }
  if (word.kind != Kind::kName && word.kind != Kind::kKeyword && word.kind != Kind::kQuotedName)
    return context;

  tokens = without_comments(std::move(tokens));
  tokens.erase(tokens.begin(), std::find_if(tokens.rbegin(), tokens.rend(), ends_statement).base());
  tokens.back().kind = Kind::kName;
  const size_t at = tokens.size() - 1;
  const std::vector<SqlToken> after =
      without_comments(tokenize(text.substr(cursor + (context.is_closed ? 1 : 0))));
  tokens.insert(tokens.end(), after.begin(), std::ranges::find_if(after, ends_statement));
  const Tokens statement(std::move(tokens));
  context.wants = wanted_at(statement, at);
  find_names(statement, at, context);
  return context;
}

}  // namespace rabbet::cli
