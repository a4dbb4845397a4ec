#include "commands.h"

#include <charconv>
#include <cstdlib>

#include "listings.h"
#include "output.h"
#include "runner.h"
#include "terminal.h"
#include "text.h"

namespace rabbet::cli {
namespace {

using enum Command::Takes;

constexpr std::string_view kKeys = R"(
A statement runs when its line ends with a semicolon.

  Tab               Complete a keyword, name or path; again, pick the next
  Up, Down          Move between lines, and past them through the history
  Ctrl-R            Search the history
  Alt-Enter         Start a new line, even in a whole statement
  Ctrl-C            Cancel the query, or drop the input
  Ctrl-D            Leave
)";

Error refusal(std::string_view command, const std::string& accepted, const std::string& given) {
  return {ErrorKind::kInvalidInput,
          std::string(command) + " takes " + accepted + ", not " + in_quotes(given)};
}

void show_help(const std::string& /*argument*/, Runner& /*runner*/) {
  constexpr size_t kUsageWidth = 20;
  std::string text;
  for (const Command& command : commands()) {
    std::string usage = "  " + std::string(command.name) + " " + std::string(command.argument);
    usage.resize(kUsageWidth, ' ');
    text.append(usage).append(command.help).append("\n");
  }
  report(text.append(kKeys));
}

void set_mode(const std::string& name, Runner& runner) {
  Format& format = runner.options().appearance.format;
  if (name.empty()) return report(kFormatNames[static_cast<size_t>(format)]);
  const std::optional<Format> named = format_named(lower_case(name));
  if (!named) throw refusal(".mode", "table, csv, json, jsonl or markdown", name);
  format = *named;
}

void set_max_rows(const std::string& count, Runner& runner) {
  std::optional<size_t>& max_rows = runner.options().appearance.max_rows;
  if (count.empty()) return report(max_rows ? std::to_string(*max_rows) : "off");
  if (lower_case(count) == "off") return max_rows.reset();
  size_t rows = 0;
  const char* end = count.data() + count.size();
  if (std::from_chars(count.data(), end, rows).ptr != end || rows == 0 || rows > kMaxFittedRows) {
    throw refusal(".maxrows", "off or a number from 1 to " + std::to_string(kMaxFittedRows), count);
  }
  max_rows = rows;
}

void set_timer(const std::string& state, Runner& runner) {
  bool& timing = runner.options().timing;
  const std::string word = lower_case(state);
  if (word.empty()) return report(timing ? "on" : "off");
  if (word != "on" && word != "off") throw refusal(".timer", "on or off", state);
  timing = word == "on";
}

void read_script(const std::string& path, Runner& runner) { runner.run_file(expand_home(path)); }

void set_output(const std::string& path, Runner& /*runner*/) {
  redirect_output(path == "stdout" ? "" : expand_home(path));
}

void quit(const std::string& /*argument*/, Runner& /*runner*/) { throw Quit(); }

constexpr Command kCommands[] = {
    {".help", kNothing, "", "Show this", show_help},
    {".tables", kTable, "[PATTERN]", "List the tables and views, or those LIKE the pattern", list_tables},
    {".schema", kTable, "[PATTERN]", "Show their columns, as CREATE statements", list_schemas},
    {".mode", kFormat, "[FORMAT]", "Print results as table, csv, json, jsonl or markdown", set_mode},
    {".maxrows", kRowCount, "[N|off]", "Show N rows of a table; off shows all, and cuts nothing",
     set_max_rows},
    {".timer", kSwitch, "[on|off]", "Print each statement's wall time", set_timer},
    {".read", kFile, "FILE", "Run the statements and commands in a file", read_script},
    {".output", kFile, "[FILE]", "Write results to a file; without one, stop that", set_output},
    {".quit", kNothing, "", "Leave", quit},
    {".exit", kNothing, "", "The same", quit},
};

// The rest of the line is one argument, so it needs no quotes. Those and a semicolon come by habit.
std::string argument_in(std::string_view rest) {
  if (rest.ends_with(';')) rest.remove_suffix(1);
  rest = trimmed(rest);
  const bool is_quoted =
      rest.size() >= 2 && rest.front() == rest.back() && (rest[0] == '\'' || rest[0] == '"');
  return std::string(is_quoted ? rest.substr(1, rest.size() - 2) : rest);
}

}  // namespace

std::span<const Command> commands() { return kCommands; }

const Command* find_command(std::string_view name) {
  const auto matches = [&](const Command& command) { return starts_ignoring_case(command.name, name); };
  return std::ranges::count_if(kCommands, matches) == 1 ? std::ranges::find_if(kCommands, matches) : nullptr;
}

void run_command(std::string_view line, Runner& runner) {
  const std::string_view name = line.substr(0, line.find_first_of(" \t;"));
  const Command* command = find_command(name);
  if (command == nullptr) {
    throw Error(ErrorKind::kInvalidInput, "there is no command " + in_quotes(name)).hint(".help lists them.");
  }
  const std::string full_name(command->name);
  const std::string argument = argument_in(line.substr(name.size()));
  if (command->takes == kNothing && !argument.empty()) throw refusal(full_name, "nothing", argument);
  if (command->argument == "FILE" && argument.empty()) {
    throw Error(ErrorKind::kInvalidInput, full_name + " needs the name of a file");
  }
  if (argument.find('\0') != std::string::npos) {
    throw Error(ErrorKind::kInvalidInput, "the argument of " + full_name + " holds a NUL character");
  }
  // Commands come in the same text as the SQL that is being confined.
  if (command->takes == kFile && !runner.options().confined_to.empty()) {
    throw Error(ErrorKind::kInvalidInput, full_name + " cannot be used under --confine");
  }
  command->run(argument, runner);
}

std::string expand_home(const std::string& path) {
  const char* home = std::getenv("HOME");
  return home != nullptr && path.starts_with("~/") ? home + path.substr(1) : path;
}

}  // namespace rabbet::cli
