#include "options.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <span>

#include "output.h"
#include "progress.h"
#include "rabbet/machine.h"
#include "terminal.h"

namespace rabbet::cli {
namespace {

std::string footer() {
  std::string text =
      "Without -c or -i, SQL comes from standard input. On a terminal, that is a shell: enter .help "
      "there.\n\nSettings:";
  for (const std::string& name : Settings::names()) text += " " + name;
  return text + "\n\nExample:\n  rabbet -c \"SELECT count(*) FROM 'trips/*.parquet'\"";
}

// The help or the version.
ExitCode print_answer(std::string_view text) {
  try {
    write_output(text);
  } catch (const OutputClosed&) {
    return kSuccess;
  } catch (const Error& error) {
    report(error);
    return kQueryFailed;
  }
  return kSuccess;
}

void declare_options(CLI::App& app, Options& options) {
  const auto add = [&](const char* name, const char* value_name, const char* help,
                       const std::function<void(const std::string&)>& apply) {
    // Each applies as it is met, so inputs keep their order and the last value of a setting wins.
    return app.add_option_function<std::string>(name, apply, help)->type_name(value_name)->trigger_on_parse();
  };
  Settings& settings = options.database.settings;

  add("--data", "DIR", "Each data file and subfolder in DIR is a table",
      [&](const std::string& folder) { options.database.data_folder = folder; })
      ->check(CLI::Validator(
          [](const std::string& folder) {
            return folder.starts_with("s3://") ? "" : CLI::ExistingDirectory(folder);
          },
          ""));
  add("-c", "SQL", "Run these statements",
      [&](const std::string& sql) { options.inputs.push_back({false, sql}); });
  add("-i", "FILE", "Run the statements in FILE", [&](const std::string& path) {
    options.inputs.push_back({true, path});
  })->check(CLI::ExistingFile.description(""));
  app.add_flag("--sql", "The input is SQL, which is the default");
  add("--format", "F", "table (the default), csv, json, jsonl or markdown", [&](const std::string& name) {
    const std::optional<Format> format = format_named(name);
    if (!format)
      throw CLI::ValidationError("--format", "takes table, csv, json, jsonl or markdown, not " + name);
    options.appearance.format = *format;
  });
  add("--threads", "N", "By default, the cores that the process may use",
      [&](const std::string& count) { settings.set("threads", count); });
  add("--memory-limit", "SIZE", "Such as 500MB; by default, 80% of what the process may use",
      [&](const std::string& size) { settings.set("memory_limit", size); });
  add("--set", "NAME=VALUE", "The same as SET NAME = VALUE", [&](const std::string& assignment) {
    const size_t equals = assignment.find('=');
    if (equals == std::string::npos) {
      throw CLI::ValidationError("--set", "takes NAME=VALUE, not " + assignment);
    }
    std::string value = CLI::detail::trim_copy(assignment.substr(equals + 1));
    if (value.size() >= 2 && value.front() == '\'' && value.back() == '\'') {
      value = value.substr(1, value.size() - 2);
    }
    settings.set(CLI::detail::trim_copy(assignment.substr(0, equals)), value);
  });
  app.add_flag_callback("--timing", [&] { options.timing = true; }, "Print each statement's wall time");
  app.add_flag_callback(
      "--total", [&] { settings.total = true; },
      "Print how many rows each query would return without its LIMIT and OFFSET");
  add("--instrumentation", "[LIST]", "Report on each statement: operators (if bare), group_predicate, io",
      [&](const std::string& list) { settings.set("instrumentation", list); });
  add("--profile", "FILE", "Write the last statement's snapshot as JSON, or as a page if FILE ends in .html",
      [&](const std::string& path) {
        if (path.empty()) throw CLI::ValidationError("--profile", "takes the name of a file");
        options.profile_path = path;
        settings.profile = true;
      });
  add("--state-dir", "DIR", "Where statistics and history are kept; by default, rabbet under XDG_STATE_HOME",
      [&](const std::string& folder) { options.database.state_folder = folder; });
  add("--confine", "DIR", "SQL reaches only files below DIR, and no network; repeatable",
      [&](const std::string& folder) { options.confined_to.push_back(folder); })
      ->check(CLI::ExistingDirectory.description(""));
  app.set_version_flag("--version", "rabbet " RABBET_VERSION);
}

// The arguments with a value after each --instrumentation, since CLI11 cannot tell an option that is bare
// from one whose value is empty. They are last to first, as CLI11 takes them.
std::vector<std::string> spelled_out(std::span<char* const> arguments, const CLI::App& app) {
  const std::string option = "--instrumentation";
  std::vector<std::string> words;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string word = arguments[i];
    const bool is_last = i + 1 == arguments.size();
    if (word == option && (is_last || arguments[i + 1][0] == '-')) {
      words.insert(words.end(), {option, "operators"});
    } else if (word == option + "=") {
      words.insert(words.end(), {option, ""});
    } else {
      words.push_back(word);
      const CLI::Option* known = app.get_option_no_throw(word);
      if (known != nullptr && known->get_items_expected_min() > 0 && !is_last)
        words.emplace_back(arguments[++i]);
    }
  }
  std::ranges::reverse(words);
  return words;
}

}  // namespace

std::variant<Options, ExitCode> parse_options(int argc, char** argv) {
  Options options{.database = options_for_machine()};
  options.database.show_progress = show_task_progress;
  CLI::App app("Rabbet answers SQL over Parquet, CSV and JSON files.", "rabbet");
  app.footer(footer);
  declare_options(app, options);
  try {
    app.parse(spelled_out({argv + 1, argv + argc}, app));
  } catch (const CLI::ParseError& error) {
    std::ostringstream answer;
    if (app.exit(error, answer, answer) == 0) return print_answer(answer.str());
    report(answer.str());
    return kWrongCall;
  } catch (const Error& error) {
    report(error);
    return kWrongCall;
  }
  return options;
}

}  // namespace rabbet::cli
