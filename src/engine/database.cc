// Databases, connections and scripts: the way from text to a Statement.
#include "rabbet/database.h"

#include "base/interrupt.h"
#include "engine/session.h"
#include "engine/statement_state.h"
#include "sql/parser.h"

namespace rabbet {

Database::Database(DatabaseOptions options)
    : instance_(as_errors([&] {
        prepare_for_no_memory();
        return std::make_shared<Instance>(std::move(options));
      })) {}

Connection Database::connect() const {
  return as_errors([&] { return Connection(std::make_shared<Session>(instance_)); });
}

bool Database::pause(std::chrono::milliseconds patience) {
  return pause_threads(*instance_->thread_pool(), patience);
}
void Database::resume() { resume_threads(*instance_->thread_pool()); }
void Database::resume_in_child() {
  as_errors([&] { instance_->restart_after_fork(); });
}

struct Script::State {
  std::shared_ptr<Session> session;
  ScriptText source;
  ScriptParser parser{*source.sql};
};

Script::Script(std::unique_ptr<State> state) : state_(std::move(state)) {}
Script::Script(Script&&) noexcept = default;
Script& Script::operator=(Script&&) noexcept = default;
Script::~Script() = default;

std::optional<Statement> Script::next() {
  return state_->source.reporting_errors([&]() -> std::optional<Statement> {
    auto syntax = state_->parser.next();
    if (!syntax) return std::nullopt;
    return Statement(std::make_shared<Statement::State>(state_->session, state_->source, std::move(*syntax)));
  });
}

std::string_view Script::rest() {
  return as_errors([&] { return state_->parser.rest(); });
}

void Script::skip(size_t bytes) {
  as_errors([&] { state_->parser.skip(bytes); });
}

bool Script::is_complete(std::string_view sql) {
  return as_errors([&] { return ends_statement(sql); });
}

Script Connection::script(std::string sql, std::string origin) const {
  return as_errors([&] {
    ScriptText source{std::make_shared<const std::string>(std::move(sql)), std::move(origin)};
    return Script(std::make_unique<Script::State>(session_, std::move(source)));
  });
}

namespace {

// Parsing all of the text first means that a syntax error anywhere in it changes nothing.
std::vector<Statement> parse_all(Script script) {
  std::vector<Statement> statements;
  while (auto statement = script.next()) statements.push_back(std::move(*statement));
  if (statements.empty()) throw Error(ErrorKind::kInvalidInput, "the text holds no statement");
  return statements;
}

}  // namespace

Statement Connection::prepare(std::string sql) const {
  return as_errors([&] {
    const std::vector<Statement> statements = parse_all(script(std::move(sql)));
    if (statements.size() > 1) {
      throw Error(ErrorKind::kInvalidInput, "only one statement can be prepared at a time")
          .hint("Connection::script takes several.");
    }
    return statements.front();
  });
}

Result Connection::execute(std::string sql, const Parameters& parameters, const RunOptions& options) {
  return as_errors([&] {
    const InterruptScope scope(session_->next_interrupt());
    const std::vector<Statement> statements = parse_all(script(std::move(sql)));
    for (size_t i = 0; i + 1 < statements.size(); ++i) {
      for (Result result = statements[i].execute({}, {.watch = options.watch}); result.next();) {
      }
    }
    return statements.back().execute(parameters, options);
  });
}

void Connection::set(std::string_view name, std::string_view value) {
  as_errors([&] { session_->set(name, value); });
}

Settings Connection::settings() const {
  return as_errors([&] { return session_->settings(); });
}

void Connection::confine(const std::vector<std::string>& folders) {
  as_errors([&] { session_->confine(folders); });
}

void Connection::interrupt() { session_->interrupt(); }

}  // namespace rabbet
