// What stands in FROM: tables, files, functions, subqueries, joins and samples.
#include <fast_float/fast_float.h>

#include <array>
#include <utility>

#include "base/error.h"
#include "sql/grammar.h"

namespace rabbet::ast {
namespace {

constexpr auto kJoinKinds = std::to_array<std::pair<std::string_view, Join::Kind>>({
    {"JOIN", Join::Kind::kInner},
    {"INNER JOIN", Join::Kind::kInner},
    {"LEFT JOIN", Join::Kind::kLeft},
    {"LEFT OUTER JOIN", Join::Kind::kLeft},
    {"RIGHT JOIN", Join::Kind::kRight},
    {"RIGHT OUTER JOIN", Join::Kind::kRight},
    {"FULL JOIN", Join::Kind::kFull},
    {"FULL OUTER JOIN", Join::Kind::kFull},
    {"SEMI JOIN", Join::Kind::kSemi},
    {"LEFT SEMI JOIN", Join::Kind::kSemi},
    {"ANTI JOIN", Join::Kind::kAnti},
    {"LEFT ANTI JOIN", Join::Kind::kAnti},
});

TableRefPtr share(TableRef table) { return std::make_shared<const TableRef>(std::move(table)); }

TableRef parse_joins(TokenStream& in);

void parse_sample_size(TokenStream& in, Sample& sample) {
  using enum Token::Kind;
  if (!in.at(kInteger) && !in.at(kDecimal) && !in.at(kFloat)) in.fail("a number of rows or a percentage");
  const Token& number = in.take();
  std::string digits = number.text;
  std::erase(digits, '_');
  fast_float::from_chars(digits.data(), digits.data() + digits.size(), sample.size);
  sample.is_percentage = in.accept("%") || in.accept("PERCENT");
  if (!sample.is_percentage) in.accept("ROWS");
  if (sample.size > (sample.is_percentage ? 100 : static_cast<double>(INT64_MAX))) {
    throw Error(ErrorKind::kParse,
                sample.is_percentage ? "a sample cannot be more than 100%" : "the sample is too large")
        .at(number.span);
  }
}

// Every method gives a uniform sample of rows here.
bool accept_sample_method(TokenStream& in) {
  return in.accept("RESERVOIR") || in.accept("BERNOULLI") || in.accept("SYSTEM");
}

TableRef parse_unaliased_table(TokenStream& in) {
  in.accept("LATERAL");
  const SourceSpan start = in.here();
  if (in.at("VALUES (")) {
    in.take();
    Query rows{.body = parse_values(in), .span = in.since(start)};
    return {.node = DerivedTable{std::make_shared<const Query>(std::move(rows))}};
  }
  if (!in.at("(")) return parse_table_or_function(in);
  if (at_query(in, 1)) return {.node = DerivedTable{parse_parenthesized_query(in)}};
  in.take();
  TableRef table = parse_joins(in);
  in.expect(")");
  return table;
}

void parse_alias(TokenStream& in, TableRef& table) {
  if (!in.accept("AS") && !in.at_name()) return;
  table.alias = in.take_label("an alias");
  table.column_aliases = accept_parenthesized_names(in);
}

TableRef parse_table(TokenStream& in) {
  const SourceSpan start = in.here();
  std::optional<Name> prefix_alias;
  if (in.at_label() && in.at(":", 1)) {
    prefix_alias = in.take_label("an alias");
    in.take();
  }
  TableRef table = parse_unaliased_table(in);
  table.span = in.since(start);
  if (prefix_alias) {
    table.alias = *prefix_alias;
  } else {
    parse_alias(in, table);
  }
  if (in.accept("TABLESAMPLE")) table.sample = parse_sample(in);
  return table;
}

std::optional<Join::Kind> accept_join_kind(TokenStream& in) {
  for (const auto& [phrase, kind] : kJoinKinds) {
    if (in.accept(phrase)) return kind;
  }
  return std::nullopt;
}

// All but the left side.
std::optional<Join> accept_join(TokenStream& in) {
  if (in.accept("CROSS JOIN")) return Join{.right = share(parse_table(in))};
  if (in.accept("POSITIONAL JOIN")) {
    return Join{.kind = Join::Kind::kPositional, .right = share(parse_table(in))};
  }
  Join join{.natural = in.accept("NATURAL")};
  join.as_of = !join.natural && in.accept("ASOF");
  const std::optional<Join::Kind> kind = accept_join_kind(in);
  if (!kind && !join.natural && !join.as_of) return std::nullopt;
  if (!kind) in.fail("JOIN");
  join.kind = *kind;
  // `a JOIN b JOIN c ON x ON y` joins b and c first.
  join.right = share(join.natural ? parse_table(in) : parse_joins(in));
  if (join.natural) return join;
  if (in.accept("ON")) {
    join.condition = parse_expr(in);
  } else if (in.at("USING (")) {
    in.take();
    join.using_columns = accept_parenthesized_names(in);
  } else {
    in.fail("ON or USING, unless this is a CROSS JOIN");
  }
  return join;
}

TableRef parse_joins(TokenStream& in) {
  const Nesting nesting(in);
  const SourceSpan start = in.here();
  TableRef table = parse_table(in);
  for (;; in.push_down()) {
    if (std::optional<Join> join = accept_join(in)) {
      join->left = share(std::move(table));
      table = {.node = std::move(*join), .span = in.since(start)};
      continue;
    }
    const bool is_pivot = in.accept("PIVOT");
    if (!is_pivot && !in.accept("UNPIVOT")) return table;
    const TableRefPtr source = share(std::move(table));
    table = {
        .node = is_pivot ? TableRef::Node(parse_pivot_clause(in, source)) : parse_unpivot_clause(in, source),
        .span = in.since(start)};
    parse_alias(in, table);
  }
}

}  // namespace

TableRefPtr parse_from(TokenStream& in) {
  const Nesting nesting(in);
  const SourceSpan start = in.here();
  TableRefPtr tables = parse_joined_table(in);
  for (; accept_separator(in); in.push_down()) {
    Join product{.left = tables, .right = parse_joined_table(in)};
    tables = share({.node = std::move(product), .span = in.since(start)});
  }
  return tables;
}

TableRefPtr parse_joined_table(TokenStream& in) { return share(parse_joins(in)); }

TableRef parse_named_table(TokenStream& in) {
  const SourceSpan start = in.here();
  const bool is_string = in.at(Token::Kind::kString);
  NamedTable table{parse_path(in, "a table, a file or a subquery"), is_string};
  return {.node = std::move(table), .span = in.since(start)};
}

TableRef parse_table_or_function(TokenStream& in) {
  TableRef table = parse_named_table(in);
  if (!in.at("(")) return table;
  TableFunction function{parse_call(in, table.as<NamedTable>()->path, nullptr)};
  // The parser writes some calls, such as date(x), as other expressions.
  if (function.call->as<Call>() == nullptr) {
    throw Error(ErrorKind::kParse, "this is not a table function").at(table.span);
  }
  function.with_ordinality = in.accept("WITH ORDINALITY");
  return {.node = std::move(function)};
}

Values parse_values(TokenStream& in) {
  Values values;
  do {
    const SourceSpan start = in.here();
    values.rows.push_back(parse_parenthesized_exprs(in));
    if (values.rows.back().size() != values.rows.front().size()) {
      throw Error(ErrorKind::kParse, "the rows of VALUES must all be the same length: this one has " +
                                         std::to_string(values.rows.back().size()) + " and the first has " +
                                         std::to_string(values.rows.front().size()))
          .at(in.since(start));
    }
  } while (accept_separator(in));
  return values;
}

// `10%`, `10 ROWS (reservoir, 42)` or `reservoir(10 ROWS) REPEATABLE (42)`.
Sample parse_sample(TokenStream& in) {
  Sample sample{.span = in.here()};
  if (accept_sample_method(in) || in.at("(")) {
    in.expect("(");
    parse_sample_size(in, sample);
    in.expect(")");
  } else {
    parse_sample_size(in, sample);
    if (in.accept("(")) {
      if (!accept_sample_method(in)) in.fail("RESERVOIR, BERNOULLI or SYSTEM");
      if (in.accept(",")) sample.seed = in.take_integer("a seed");
      in.expect(")");
    }
  }
  if (in.accept("REPEATABLE (")) {
    sample.seed = in.take_integer("a seed");
    in.expect(")");
  }
  sample.span = in.since(sample.span);
  return sample;
}

}  // namespace rabbet::ast
