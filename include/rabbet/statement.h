#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "rabbet/cell.h"
#include "rabbet/result.h"

namespace rabbet {

struct StatementProgress {
  double elapsed_seconds = 0;
  // An estimate from 0 to 1. It starts again with each pass of a statement that takes several.
  double done = 0;
};

// For one run of a statement.
struct RunOptions {
  // In place of the connection's settings of these names.
  std::optional<bool> total;
  std::optional<bool> profile;
  // If set, is called every 50 ms on the thread that is inside `execute` or is reading the result. By
  // returning false or throwing, it makes this statement alone fail with ErrorKind::kInterrupted.
  std::function<bool(const StatementProgress&)> watch;
};

// A prepared statement. Immutable and cheap to copy: any number of threads may run it at once. Each run sees
// the tables and settings that its connection has at that moment.
class Statement {
 public:
  struct State;
  explicit Statement(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  // Throws Error. A statement that fails changes nothing.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Result execute(const Parameters& parameters = {}, const RunOptions& options = {}) const;

 private:
  std::shared_ptr<const State> state_;
};

// Statements separated by semicolons. Each is parsed only when it is asked for, so those before a syntax
// error can run. Use from one thread at a time.
class Script {
 public:
  struct State;
  explicit Script(std::unique_ptr<State> state);
  Script(Script&&) noexcept;
  Script& operator=(Script&&) noexcept;
  ~Script();

  // Nothing at the end. Throws ErrorKind::kParse; discard the script then.
  std::optional<Statement> next();

  // The text from the start of the next statement on. A shell looks there for commands of its own, and skips
  // them. It lasts as long as the script.
  [[nodiscard]] std::string_view rest();
  void skip(size_t bytes);

  // Whether `sql` ends with a semicolon outside any quote or comment, as a shell asks before it runs its
  // input.
  static bool is_complete(std::string_view sql);

 private:
  std::unique_ptr<State> state_;
};

}  // namespace rabbet
