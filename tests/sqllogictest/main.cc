// Runs SQL test files, each under several configurations that must not change an answer.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <filesystem>
#include <set>

#include "runner.h"

namespace rabbet::sqllogictest {
namespace {

struct Options {
  std::vector<std::string> paths;
  std::vector<std::string> configurations = {"default",
                                             "optimizer=off",
                                             "batch_rows=2",
                                             "partitions=4,profile=on,late_materialization=on",
                                             "scheduler=single,late_materialization=off",
                                             "force_spilling=on"};
  bool sqlite = false;
  unsigned timeout_seconds = 60;
};

struct Totals {
  size_t passed = 0;
  size_t failed = 0;
};

// Which record is running, for a signal handler to tell.
char current_place[1024];

extern "C" void report_signal(int signal) {
  for (const std::string_view text :
       {static_cast<const char*>(current_place), signal == SIGALRM ? "hung\n" : "crashed\n"}) {
    if (write(STDOUT_FILENO, text.data(), text.size()) < 0) break;
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

Settings settings_of(const std::string& configuration) {
  Settings settings{.threads = 3, .memory_limit_bytes = size_t{1} << 30};
  settings.print_report = [](std::string_view) {};  // So that reports are written, where they are on.
  std::istringstream assignments(configuration == "default" ? "" : configuration);
  for (std::string name, value;
       std::getline(assignments, name, '=') && std::getline(assignments, value, ',');) {
    settings.set(name, value);
  }
  return settings;
}

std::set<std::string> test_files(const std::vector<std::string>& paths) {
  std::set<std::string> files;
  for (const std::string& path : paths) {
    if (!std::filesystem::is_directory(path)) {
      files.insert(path);
      continue;
    }
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
      if (entry.path().extension() == ".test") files.insert(entry.path());
    }
  }
  return files;
}

// A record passes if it does so in every configuration. Only its first failure is told.
void run_file(const std::string& path, const Options& options, Totals& totals) {
  std::ifstream file(path);
  const std::vector<Record> records = read_records(file);
  std::set<size_t> failed_lines;
  for (const std::string& configuration : options.configurations) {
    Runner runner(settings_of(configuration), options.sqlite ? Dialect::kSqlite : Dialect::kRabbet);
    for (const Record& record : records) {
      std::snprintf(current_place, sizeof(current_place), "%s:%zu: [%s] ", path.c_str(), record.line,
                    configuration.c_str());
      alarm(options.timeout_seconds);
      const auto failure = runner.run(record);
      if (!failure || !failed_lines.insert(record.line).second) continue;
      std::cout << current_place << "failed\n" << record.sql << "\n-> " << *failure << "\n\n" << std::flush;
    }
  }
  totals.failed += failed_lines.size();
  totals.passed += records.size() - failed_lines.size();
}

int run(const Options& options) {
  for (const int signal : {SIGALRM, SIGSEGV, SIGABRT, SIGFPE, SIGILL, SIGBUS}) {
    std::signal(signal, report_signal);
  }
  Totals totals;
  for (const std::string& path : test_files(options.paths)) {
    try {
      run_file(path, options, totals);
    } catch (const std::exception& error) {
      std::cout << path << ":" << error.what() << "\n\n" << std::flush;
      ++totals.failed;
    }
  }
  std::cout << totals.passed << " passed, " << totals.failed << " failed\n";
  return totals.failed == 0 && totals.passed > 0 ? 0 : 1;
}

}  // namespace
}  // namespace rabbet::sqllogictest

int main(int argc, char** argv) {
  rabbet::sqllogictest::Options options;
  CLI::App app("Runs SQL test files, and the .test files below folders.");
  app.add_option("paths", options.paths)->required()->check(CLI::ExistingPath);
  app.add_option("--config", options.configurations, "\"default\", or settings as NAME=VALUE,...; repeatable")
      ->allow_extra_args(false)
      ->capture_default_str();
  app.add_option("--timeout", options.timeout_seconds, "Seconds after which a record has hung")
      ->capture_default_str();
  app.add_flag("--sqlite", options.sqlite, "The files are in SQLite's dialect");
  CLI11_PARSE(app, argc, argv);
  return rabbet::sqllogictest::run(options);
}
