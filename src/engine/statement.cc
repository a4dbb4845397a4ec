// Runs one statement of any kind.
#include "rabbet/statement.h"
#include "base/interrupt.h"

#include "base/ascii.h"
#include "base/overloaded.h"
#include "engine/cells.h"
#include "engine/copy/copy.h"
#include "engine/definitions.h"
#include "engine/explain.h"
#include "engine/inference.h"
#include "engine/insert.h"
#include "engine/result_state.h"
#include "engine/statement_meter.h"
#include "engine/statement_state.h"
#include "engine/statistics.h"
#include "expr/evaluator.h"
#include "function/cast.h"

namespace rabbet {
namespace {

void change_setting(const ast::Set& statement, const StatementContext& context) {
  const bool chooses_files = statement.global || equals_ignoring_case(statement.name.text, "temp_directory");
  if (chooses_files && context.session().confinement()) {
    throw Error(ErrorKind::kInvalidInput,
                "a confined connection cannot change temp_directory or a GLOBAL setting")
        .at(statement.name.span);
  }
  std::optional<std::string> value;
  if (statement.value)
    value = spell(evaluate_constant(bind_constant(*statement.value, context.environment())));
  if (statement.global) keep_setting(statement.name.text, value, context);
  value ? context.session().set(statement.name.text, *value) : context.session().reset(statement.name.text);
}

void run(const Statement::State& statement, const StatementContext& context, Result::State& result) {
  const auto start = [&](Query query, StatementMeter* meter) {
    result.fields = fields_of(query);
    result.query = context.start(std::move(query), meter);
  };
  StatementMeter* meter = result.meter.get();
  std::visit(Overloaded{
                 [&](const ast::QueryStatement& node) {
                   result.wants_total = context.wants_total();
                   start(context.bind_result(*node.query), meter);
                 },
                 [&](const ast::Explain& node) { start(explain(node, context, meter), nullptr); },
                 [&](const ast::CreateTable& node) { result.inserted_rows = create_table(node, context); },
                 [&](const ast::CreateView&) { create_view(statement.syntax, statement.source, context); },
                 [&](const ast::CreateMacro& node) { create_macro(node, statement.source, context); },
                 [&](const ast::Insert& node) { result.inserted_rows = insert(node, context); },
                 [&](const ast::Copy& node) { result.inserted_rows = copy_to(node, context); },
                 [&](const ast::Analyze& node) { analyze(node, context, meter); },
                 [&](const ast::ShowStats& node) { start(show_stats(node, context), meter); },
                 [&](const ast::DropStats& node) { drop_stats(node, context); },
                 [&](const ast::Drop& node) { drop(node, context); },
                 [&](const ast::Set& node) { change_setting(node, context); },
             },
             statement.syntax.node);
}

// A definition outlives the values that its statement was given.
void refuse_parameters_in_definition(const ast::Statement& statement) {
  const auto* table = statement.as<ast::CreateTable>();
  const bool is_definition = statement.as<ast::CreateView>() != nullptr ||
                             statement.as<ast::CreateMacro>() != nullptr ||
                             (table != nullptr && !table->query);
  if (is_definition && !statement.parameters.empty()) {
    throw Error(ErrorKind::kBind, "a view, macro or default cannot hold a parameter").at(statement.span);
  }
}

}  // namespace

Result Statement::execute(const Parameters& parameters, const RunOptions& options) const {
  return state_->source.reporting_errors([&] {
    std::stop_token interruption = state_->session->next_interrupt();
    check_interrupt();  // One that came just before may have been for the call that this is part of.
    refuse_parameters_in_definition(state_->syntax);
    Settings settings = state_->session->settings();
    settings.total = options.total.value_or(settings.total);
    settings.profile = options.profile.value_or(settings.profile);
    std::shared_ptr<StatementMeter> meter = make_statement_meter(*state_, settings);
    const StatementContext context(state_->session, std::move(settings),
                                   parameter_values(state_->syntax.parameters, parameters), meter.get());
    auto result = std::make_unique<Result::State>(state_->source, context.environment().functions);
    result->meter = std::move(meter);
    if (options.watch) {
      result->pulse = std::make_unique<Pulse>(
          [watch = options.watch](double seconds, double done) { return watch({seconds, done}); },
          interruption);
      interruption = result->pulse->token();
    }
    try {
      const Pulse::Scope pulse(result->pulse.get());
      const InterruptScope scope(interruption);
      attempt_until_types_hold(context, [&] {
        result->query.reset();
        run(*state_, context, *result);
        if (result->query) await_settled_types(*result->query, context);
      });
    } catch (const Error&) {
      // There is no result to hold a snapshot, but the reports can still say how far the statement got.
      result->query.reset();
      if (result->meter) result->meter->finish(/*complete=*/false);
      throw;
    }
    if (result->meter && !result->query) result->end_measurement();
    return Result(std::move(result));
  });
}

}  // namespace rabbet
