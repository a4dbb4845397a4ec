// The input is a script. It may fail in any way but an internal error.
#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/ascii.h"
#include "fuzz/harness.h"
#include "fuzz/targets.h"
#include "sql/parser.h"

namespace rabbet::fuzz {
namespace {

// A few bytes of these can rightly take a gigabyte or a thousand threads, so such a script is only parsed.
bool may_ask_for_much(std::string_view sql) {
  const std::string text = to_lower(sql);
  const auto holds = [&](std::string_view word) { return text.find(word) != std::string::npos; };
  constexpr std::array kSettings = {"threads", "memory_limit"};
  constexpr std::array kBuilders = {"repeat", "pad", "range", "generate_series", "resize", "bar", "to_base"};
  if (std::ranges::any_of(kSettings, holds)) return true;
  constexpr int kLongNumber = 5;
  const auto is_digit_at = [](char c, bool) { return is_digit(c) || c == '_'; };
  return std::ranges::any_of(kBuilders, holds) &&
         !std::ranges::search_n(text, kLongNumber, true, is_digit_at).empty();
}

// Queries may be endless, so they are stopped. One that does not stop is a finding of libFuzzer's.
class Watchdog {
 public:
  void watch(std::optional<Connection> connection) {
    const std::scoped_lock lock(mutex_);
    connection_ = std::move(connection);
    start_ = std::chrono::steady_clock::now();
  }

 private:
  void run(const std::stop_token& stop) {
    constexpr std::chrono::milliseconds kPatience(100);
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
      stopped_.wait_for(lock, stop, kPatience / 2, [] { return false; });
      if (connection_ && std::chrono::steady_clock::now() - start_ > kPatience) connection_->interrupt();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any stopped_;
  std::optional<Connection> connection_;
  std::chrono::steady_clock::time_point start_;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

void require_user_error(const Error& error) {
  if (error.kind() == ErrorKind::kInternal) throw Finding(error.what());
}

// Whether there is a statement to run. COPY would leave files behind for the next input.
bool parse(std::string_view sql) {
  bool has_statement = false;
  try {
    for (ScriptParser parser(sql); const std::optional<ast::Statement> statement = parser.next();) {
      if (statement->as<ast::Copy>() != nullptr) return false;
      has_statement = true;
    }
  } catch (Error& error) {
    require_user_error(error.in_source(sql, ""));
    return false;
  }
  return has_statement;
}

}  // namespace

void check_sql(std::string_view input) {
  static_cast<void>(Script::is_complete(input));
  if (!parse(input) || may_ask_for_much(input)) return;

  static Watchdog watchdog;
  Connection connection = connect();
  connection.confine({});
  watchdog.watch(connection);
  for (Script script = connection.script(std::string(input));
       const std::optional<Statement> statement = script.next();) {
    try {
      Result result = statement->execute();
      if (!result.columns().empty()) result.write_text(TextFormat::kCsv, [](std::string_view) {});
    } catch (const Error& error) {
      require_user_error(error);
    }
  }
  watchdog.watch(std::nullopt);
}

}  // namespace rabbet::fuzz
