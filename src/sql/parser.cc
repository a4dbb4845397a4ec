#include "sql/parser.h"

#include "sql/grammar.h"

namespace rabbet {
namespace {

template <typename Result>
Result parse_whole(std::string_view text, Result (*parse)(TokenStream&)) {
  TokenStream in(text, 0);
  Result result = parse(in);
  in.expect_end();
  TokenStream(text, in.end_position()).expect_end();
  return result;
}

}  // namespace

std::optional<ast::Statement> ScriptParser::next() {
  while (position_ < script_.size()) {
    TokenStream in(script_, position_);
    position_ = in.end_position();
    if (!in.at(Token::Kind::kEnd)) return ast::parse_statement(in);
  }
  return std::nullopt;
}

std::string_view ScriptParser::rest() {
  Lexer lexer(script_, position_);
  try {
    Token token = lexer.next();
    while (token.kind == Token::Kind::kSymbol && token.text == ";") token = lexer.next();
    position_ = token.span.begin;
  } catch (const Error& fault) {
    position_ = fault.span()->begin;  // `next` reports it.
  }
  return script_.substr(position_);
}

ast::ExprPtr parse_expression(std::string_view text) {
  return parse_whole<ast::ExprPtr>(text, ast::parse_expr);
}

ast::QueryPtr parse_query(std::string_view text) { return parse_whole(text, ast::parse_query); }

ast::TypeName parse_type_name(std::string_view text) { return parse_whole(text, ast::parse_type); }

bool ends_statement(std::string_view text) {
  Lexer lexer(text);
  bool after_semicolon = false;
  while (true) {
    try {
      const Token token = lexer.next();
      if (token.kind == Token::Kind::kEnd) return after_semicolon;
      after_semicolon = token.kind == Token::Kind::kSymbol && token.text == ";";
    } catch (const Error&) {
      // An open quote or comment runs to the end. Other faults are for the parser to report.
      after_semicolon = false;
    }
  }
}

}  // namespace rabbet
