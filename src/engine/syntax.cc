#include "rabbet/syntax.h"

#include "engine/boundary.h"
#include "sql/lexer.h"
#include "sql/sql_writer.h"

namespace rabbet {
namespace {

using Kind = SqlToken::Kind;

// Of the many keywords of the dialect, those that Rabbet has a use for and that seldom name a column. Both
// lists have a space on each side of every word.
constexpr std::string_view kKeywords =
    " ALL ANALYZE AND ANTI ANY ARRAY AS ASC ASOF BETWEEN BOTH BY CASE CAST COLUMNS COPY CREATE CROSS CUBE "
    "CURRENT DEFAULT DESC DESCRIBE DISTINCT DROP ELSE END ESCAPE EXCEPT EXCLUDE EXISTS EXPLAIN EXTRACT FALSE "
    "FETCH FILTER FIRST FOLLOWING FOR FROM FULL GLOB GLOBAL GROUP GROUPING GROUPS HAVING IF IGNORE ILIKE IN "
    "INNER INSERT INTERSECT INTERVAL INTO IS JOIN LAMBDA LAST LATERAL LEADING LEFT LIKE LIMIT MACRO "
    "MATERIALIZED NATURAL NOT NULL NULLS OFFSET ON OR ORDER OUTER OVER PARTITION PERCENT PIVOT PRECEDING "
    "QUALIFY RECURSIVE RENAME REPLACE RESET RESPECT RIGHT ROLLUP ROW ROWS SAMPLE SELECT SEMI SET SETS SHOW "
    "SIMILAR STATS STDOUT SUMMARIZE TABLE TABLES TEMP TEMPORARY THEN TO TRAILING TRUE TRY_CAST UNBOUNDED "
    "UNION "
    "UNPIVOT USING VALUES VIEW WHEN WHERE WINDOW WITH WITHIN ";

constexpr std::string_view kTypeNames =
    " BIGINT BLOB BOOLEAN DATE DECIMAL DOUBLE FLOAT HUGEINT INTEGER INTERVAL JSON MAP SMALLINT STRUCT TIME "
    "TIMESTAMP TIMESTAMPTZ TINYINT UBIGINT UINTEGER USMALLINT UTINYINT UUID VARCHAR ";

std::vector<std::string> words_of(std::string_view list) {
  std::vector<std::string> words;
  for (size_t begin = 1; begin < list.size(); begin += words.back().size() + 1) {
    words.emplace_back(list.substr(begin, list.find(' ', begin) - begin));
  }
  return words;
}

bool is_keyword(const Token& word) {
  return word.keyword > KeywordKind::kUnreserved ||
         kKeywords.find(' ' + word.text + ' ') != std::string_view::npos;
}

SqlToken describe(Token token, std::string_view sql) {
  const auto [begin, end] = token.span;
  const auto as_written = [&](Kind kind) {
    return SqlToken{kind, begin, end, std::string(sql.substr(begin, end - begin))};
  };
  switch (token.kind) {
    case Token::Kind::kWord: return as_written(is_keyword(token) ? Kind::kKeyword : Kind::kName);
    case Token::Kind::kQuotedName: return {Kind::kQuotedName, begin, end, std::move(token.text)};
    case Token::Kind::kString:
    case Token::Kind::kBlob: return {Kind::kString, begin, end, std::move(token.text)};
    case Token::Kind::kInteger:
    case Token::Kind::kDecimal:
    case Token::Kind::kFloat: return as_written(Kind::kNumber);
    default: return as_written(Kind::kSymbol);
  }
}

SqlToken describe(const Error& fault, std::string_view sql) {
  const auto [begin, end] = *fault.span();
  const std::string_view text = sql.substr(begin, end - begin);
  if (!fault.message().starts_with("unterminated")) return {Kind::kSymbol, begin, end, std::string(text)};
  const Kind kind = text[0] == '/' ? Kind::kComment : text[0] == '"' ? Kind::kQuotedName : Kind::kString;
  return {.kind = kind, .begin = begin, .end = end, .is_open = true};
}

// An empty one at the end of the text.
SqlToken token_after(size_t position, std::string_view sql) {
  Lexer lexer(sql, position);
  try {
    return describe(lexer.next(), sql);
  } catch (const Error& fault) {
    return describe(fault, sql);
  }
}

std::vector<SqlToken> tokens_of(std::string_view sql) {
  std::vector<SqlToken> tokens;
  bool starts_statement = true;
  for (size_t position = 0; position < sql.size(); position = tokens.back().end) {
    SqlToken token = token_after(position, sql);
    const size_t comment = sql.substr(0, token.begin).find_first_of("-/", position);
    if (comment != std::string_view::npos) tokens.push_back({Kind::kComment, comment, token.begin});
    if (token.begin == token.end) break;
    if (starts_statement && token.kind == Kind::kSymbol && token.text == ".") {
      const std::string_view line = sql.substr(token.begin, sql.find('\n', token.begin) - token.begin);
      token = {Kind::kCommand, token.begin, token.begin + line.size(), std::string(line)};
    }
    starts_statement = token.kind == Kind::kCommand || (token.kind == Kind::kSymbol && token.text == ";");
    tokens.push_back(std::move(token));
  }
  return tokens;
}

}  // namespace

std::vector<SqlToken> tokenize(std::string_view sql) {
  return as_errors([&] { return tokens_of(sql); });
}

std::string spell_name(std::string_view name) {
  return as_errors([&] {
    const SqlToken token = token_after(0, name);
    return token.kind == Kind::kName && token.text == name ? token.text : ast::enclose(name, '"');
  });
}

std::string spell_string(std::string_view text) {
  return as_errors([&] { return ast::enclose(text, '\''); });
}

std::vector<std::string> keywords() {
  return as_errors([] { return words_of(kKeywords); });
}

std::vector<std::string> type_names() {
  return as_errors([] { return words_of(kTypeNames); });
}

}  // namespace rabbet
