#include "sql/token_stream.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "base/ascii.h"
#include "base/error.h"
#include "base/memory_pool.h"
#include "sql/parser.h"

namespace rabbet {
namespace {

using Kind = Token::Kind;

constexpr size_t kMaxStatementBytes = size_t{16} << 20;
constexpr size_t kMaxParameters = 65535;
constexpr size_t kMaxQuotedBytes = 40;
// Any shorter word is a near miss of some keyword.
constexpr size_t kShortestMisspelling = 3;

bool is_symbol(const Token& token, std::string_view symbol) {
  return token.kind == Kind::kSymbol && token.text == symbol;
}

std::string_view first_word(std::string_view phrase) { return phrase.substr(0, phrase.find(' ')); }

std::optional<uint64_t> to_integer(std::string digits) {
  std::erase(digits, '_');
  uint64_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto result = std::from_chars(digits.data(), end, value);
  return result.ec == std::errc() && result.ptr == end ? std::optional(value) : std::nullopt;
}

// Tokens take many times the memory of their text, so a statement that may be too long is measured first.
void check_length(std::string_view sql, size_t position) {
  if (sql.size() - position <= kMaxStatementBytes) return;
  Lexer lexer(sql, position);
  const Token first = lexer.next();
  const size_t limit = first.span.begin + kMaxStatementBytes;
  if (limit >= sql.size()) return;
  if (sql.find(';', first.span.begin) <= limit) {
    for (Token token = first; token.span.begin <= limit; token = lexer.next()) {
      if (is_symbol(token, ";")) return;
    }
  }
  throw Error(ErrorKind::kParse,
              "the statement is longer than the limit of " + describe_bytes(kMaxStatementBytes))
      .at(first.span)
      .hint("Put long lists of values in a file, and read that as a table.");
}

}  // namespace

TokenStream::TokenStream(std::string_view sql, size_t position) : sql_(sql) {
  check_length(sql, position);
  Lexer lexer(sql, position);
  std::vector<size_t> open;
  do {
    Token& token = tokens_.emplace_back(lexer.next());
    if (is_symbol(token, ";")) token.kind = Kind::kEnd;
    if (is_symbol(token, "(")) open.push_back(tokens_.size() - 1);
    if (is_symbol(token, ")") && !open.empty()) {
      closing_parentheses_.emplace(open.back(), tokens_.size() - 1);
      open.pop_back();
    }
  } while (tokens_.back().kind != Kind::kEnd);
}

const Token& TokenStream::peek(size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& TokenStream::take() {
  RABBET_CHECK(!at(Kind::kEnd));
  missed_phrases_.clear();
  return tokens_[next_++];
}

size_t TokenStream::match(std::string_view phrase, size_t ahead) const {
  for (size_t count = 1;; ++count) {
    const Token& token = peek(ahead + count - 1);
    if ((token.kind != Kind::kWord && token.kind != Kind::kSymbol) || !phrase.starts_with(token.text)) {
      return 0;
    }
    if (phrase.size() == token.text.size()) return count;
    if (phrase[token.text.size()] != ' ') return 0;
    phrase.remove_prefix(token.text.size() + 1);
  }
}

bool TokenStream::at_any(std::initializer_list<std::string_view> phrases, size_t ahead) const {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return at(phrase, ahead); });
}

bool TokenStream::accept(std::string_view phrase) {
  const size_t count = match(phrase, 0);
  if (count == 0) missed_phrases_.push_back(phrase);
  for (size_t i = 0; i < count; ++i) take();
  return count > 0;
}

void TokenStream::expect(std::string_view phrase) {
  if (!accept(phrase)) fail(is_letter(phrase.front()) ? std::string(phrase) : quote(phrase));
}

void TokenStream::expect_end() const {
  if (!at(Kind::kEnd)) fail("");
}

size_t TokenStream::after_parentheses(size_t ahead) const {
  const auto closing = closing_parentheses_.find(next_ + ahead);
  return (closing == closing_parentheses_.end() ? tokens_.size() : closing->second + 1) - next_;
}

bool TokenStream::at_name(size_t ahead) const {
  return at(Kind::kQuotedName, ahead) ||
         (at(Kind::kWord, ahead) && peek(ahead).keyword <= KeywordKind::kUnreserved);
}

bool TokenStream::at_label(size_t ahead) const {
  return at(Kind::kWord, ahead) || at(Kind::kQuotedName, ahead) || at(Kind::kString, ahead);
}

ast::Name TokenStream::take_name(std::string_view what) {
  if (!at_name() && !at(Kind::kString)) fail(what);
  return take_label(what);
}

ast::Name TokenStream::take_label(std::string_view what) {
  if (!at_label()) fail(what);
  const Token& token = take();
  return {token.kind == Kind::kWord ? std::string(spelling(token)) : token.text, token.span};
}

uint64_t TokenStream::take_integer(std::string_view what) {
  if (!at(Kind::kInteger)) fail(what);
  const Token& token = take();
  const std::optional<uint64_t> value = to_integer(token.text);
  if (!value || *value > INT64_MAX) throw Error(ErrorKind::kParse, "the number is too large").at(token.span);
  return *value;
}

ast::Parameter TokenStream::take_parameter() {
  const Token& token = take();
  const bool named = !token.text.empty() && !is_digit(token.text.front());
  if (!parameters_.empty() && named == named_parameters_.empty()) {
    throw Error(ErrorKind::kParse, "a statement cannot mix named and numbered parameters").at(token.span);
  }
  const size_t index = named ? name_parameter(token) : number_parameter(token);
  return {index, parameters_[index]};
}

size_t TokenStream::number_parameter(const Token& token) {
  const uint64_t number = token.text.empty() ? parameters_.size() + 1 : to_integer(token.text).value_or(0);
  if (number < 1 || number > kMaxParameters) {
    throw Error(ErrorKind::kParse, "parameters are numbered from 1 to " + std::to_string(kMaxParameters))
        .at(token.span);
  }
  while (parameters_.size() < number) parameters_.push_back(std::to_string(parameters_.size() + 1));
  return number - 1;
}

size_t TokenStream::name_parameter(const Token& token) {
  const auto [entry, is_new] = named_parameters_.emplace(to_lower(token.text), parameters_.size());
  if (is_new) parameters_.push_back(entry->first);
  return entry->second;
}

SourceSpan TokenStream::since(SourceSpan start) const {
  return {start.begin, next_ == 0 ? start.begin : std::max(start.begin, tokens_[next_ - 1].span.end)};
}

std::string_view TokenStream::spelling(const Token& token) const {
  return sql_.substr(token.span.begin, token.span.end - token.span.begin);
}

void TokenStream::fail(std::string_view expected) const {
  std::string message = "unexpected ";
  SourceSpan span = here();
  if (at(Kind::kEnd)) {
    message += "end of the statement";
    if (next_ > 0) span = tokens_[next_ - 1].span;
  } else if (spelling(peek()).size() > kMaxQuotedBytes) {
    message += "text";
  } else {
    message += quote(at(Kind::kQuotedName) ? peek().text : spelling(peek()));
  }
  if (!expected.empty()) message += ": expected " + std::string(expected);
  throw Error(ErrorKind::kParse, std::move(message)).at(span).hint(likely_fix(expected));
}

void TokenStream::refuse(std::string_view feature, std::string_view hint) const {
  throw Error(ErrorKind::kNotSupported, std::string(feature) + " is not supported")
      .at(here())
      .hint(std::string(hint));
}

std::string TokenStream::likely_fix(std::string_view expected) const {
  const Token& token = peek();
  const auto was_missed = [&](std::string_view phrase) {
    return std::ranges::count(missed_phrases_, phrase) > 0;
  };
  for (const std::string_view phrase : missed_phrases_) {
    if (token.kind == Kind::kWord && first_word(phrase) == token.text) {
      return "Did you mean " + quote(phrase) + "?";
    }
  }
  if (std::string fix = misspelled_keyword(token); !fix.empty()) return fix;
  // A misspelled keyword is often taken for an alias, so that the error shows a token later.
  if (std::string fix = next_ > 0 ? misspelled_keyword(tokens_[next_ - 1]) : ""; !fix.empty()) return fix;
  if (at(Kind::kEnd)) return was_missed(")") ? "A parenthesis is still open." : "";
  if (next_ > 0 && tokens_[next_ - 1].text == "TOP") {
    return "Write LIMIT n at the end of the query in place of TOP n.";
  }
  if (!expected.starts_with("a") &&
      at_any({"FROM", "JOIN", "WHERE", "GROUP BY", "HAVING", "QUALIFY", "ORDER BY"})) {
    return was_missed(")")
               ? "Is a closing parenthesis missing?"
               : "Clauses come once each, in the order SELECT, FROM and JOIN, WHERE, GROUP BY, HAVING, "
                 "QUALIFY, ORDER BY, LIMIT.";
  }
  if (expected.empty() && at_any({"SELECT", "WITH", "CREATE"})) return "Is a semicolon missing before it?";
  if (expected.empty() && at(")")) return "No parenthesis is open here.";
  if (token.keyword > KeywordKind::kUnreserved) {
    return token.text + " is a keyword. As a name it needs double quotes: " + quote(spelling(token)) + ".";
  }
  return was_missed(",") && token.kind != Kind::kSymbol ? "Is a comma or an operator missing before it?" : "";
}

std::string TokenStream::misspelled_keyword(const Token& token) const {
  if (token.kind != Kind::kWord || token.keyword != KeywordKind::kNone ||
      token.text.size() < kShortestMisspelling) {
    return "";
  }
  std::vector<std::string> keywords;
  for (const std::string_view phrase : missed_phrases_) {
    if (is_letter(phrase.front()) && std::ranges::count(keywords, first_word(phrase)) == 0) {
      keywords.emplace_back(first_word(phrase));
    }
  }
  return suggest_closest(token.text, keywords);
}

void TokenStream::check_depth(size_t depth) const {
  if (depth <= kMaxNestingDepth) return;
  throw Error(ErrorKind::kParse,
              "the statement is nested more than " + std::to_string(kMaxNestingDepth) + " levels deep")
      .at(here())
      .hint("Each operator or join of a chain counts as a level, except for AND, OR and UNION.");
}

Nesting::Nesting(TokenStream& in) : in_(in), outer_deepest_(in.deepest_) {
  in_.check_depth(in_.depth_ + 1);
  in_.deepest_ = ++in_.depth_;
}

Nesting::~Nesting() {
  --in_.depth_;
  in_.deepest_ = std::max(in_.deepest_, outer_deepest_);
}

}  // namespace rabbet
