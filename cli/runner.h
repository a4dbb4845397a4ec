#pragma once

#include <functional>
#include <optional>
#include <string>

#include "options.h"

namespace rabbet::cli {

// Thrown by .quit.
struct Quit {};

// Runs statements and commands on one connection, and prints what they give.
class Runner {
 public:
  explicit Runner(Options options);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  // Runs what `text` holds until something fails. Throws Error, OutputClosed or Quit.
  void run(const std::string& text, const std::string& origin = {});
  void run_file(const std::string& path);
  void run_standard_input();

  // Calls `work`, and reports what it throws.
  enum class Outcome : uint8_t { kDone, kFailed, kEnded };
  Outcome attempt(const std::function<void()>& work);

  // For a command's own query, on which there is to be no report.
  void read_quietly(const std::string& sql, const Parameters& parameters,
                    const std::function<void(Result&)>& read);

  // Writes the snapshot of the latest statement, if the options ask for that.
  void save_profile();

  [[nodiscard]] Options& options() { return options_; }
  [[nodiscard]] const Connection& connection() const { return connection_; }

 private:
  Connection connect();
  void run_statement(const Statement& statement, std::string_view text);
  void print_reports();

  Options options_;
  std::string reports_;  // They wait until the rows have been printed.
  Connection connection_;
  std::optional<Result> latest_;  // Freed only if another statement follows.
  size_t open_files_ = 0;
};

}  // namespace rabbet::cli
