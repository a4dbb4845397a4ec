#include "plan/bind/context.h"

#include "base/interrupt.h"
#include "sql/parser.h"

namespace rabbet::bind {
namespace {

// A derived table takes two levels here, its reference and its query.
constexpr size_t kMaxDepth = 2 * kMaxNestingDepth;
constexpr size_t kMaxExpansions = 100'000;

}  // namespace

DepthGuard::DepthGuard(const Context& context) : statement_(*context.statement) {
  check_interrupt();
  if (statement_.depth >= kMaxDepth) {
    fail(
        "the query is nested too deeply once its views, macros, CTEs and aliases are written out: the limit "
        "is " +
            std::to_string(kMaxDepth) + " levels",
        "Check for a view or macro that refers to itself.");
  }
  ++statement_.depth;
}

void count_expansion(const Context& context) {
  if (++context.statement->expansions > kMaxExpansions) {
    fail("the query uses views, macros and inlined CTEs more than " + std::to_string(kMaxExpansions) +
             " times",
         "A PIVOT that has to find its values counts as 100.");
  }
}

void expand_definition(const std::string& what, SourceSpan site, Context context,
                       const std::function<void(const Context&)>& bind) {
  count_expansion(context);
  if (context.use_site) return bind(context);
  context.use_site = site;
  try {
    bind(context);
  } catch (const Error& error) {
    throw Error(error.kind(), "in " + what + ": " + error.message()).at(site).hint(error.hint());
  }
}

void fail(std::string message, std::string hint) {
  throw Error(ErrorKind::kBind, std::move(message)).hint(std::move(hint));
}

void fail_at(SourceSpan span, std::string message, std::string hint) {
  throw Error(ErrorKind::kBind, std::move(message)).at(span).hint(std::move(hint));
}

void fail_unsupported(std::string message, std::string hint) {
  throw Error(ErrorKind::kNotSupported, std::move(message)).hint(std::move(hint));
}

std::string count_of(size_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

}  // namespace rabbet::bind
