#include "runner.h"

#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <utility>

#include "commands.h"
#include "interrupt.h"
#include "output.h"
#include "output_filter.h"
#include "progress.h"
#include "rabbet/snapshot.h"
#include "terminal.h"
#include "text.h"

namespace rabbet::cli {
namespace {

constexpr size_t kMaxOpenFiles = 32;

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

// `file` is null if it could not be opened.
std::string read_all(std::FILE* file, const std::string& name) {
  std::string text;
  char piece[4096];
  while (file != nullptr && std::feof(file) == 0 && std::ferror(file) == 0 && !was_interrupted()) {
    text.append(piece, std::fread(piece, 1, sizeof(piece), file));
  }
  if (was_interrupted()) throw Error(ErrorKind::kInterrupted, name + " was not read");
  if (file == nullptr || std::ferror(file) != 0) {
    throw Error(ErrorKind::kIo, "cannot read " + name + ": " + std::strerror(errno));
  }
  return text;
}

void write_profile(const Snapshot& snapshot, const std::string& path) {
  const std::string text = path.ends_with(".html") ? to_html(snapshot) : to_json(snapshot);
  const File file(std::fopen(path.c_str(), "wb"), std::fclose);
  if (!file || !write_all(fileno(file.get()), text)) {
    throw Error(ErrorKind::kIo,
                "cannot write the profile to " + in_quotes(path) + ": " + std::strerror(errno));
  }
}

RunOptions watched() {
  return {.watch = [](const StatementProgress& progress) {
    show_statement_progress(progress.done);
    return !was_interrupted();
  }};
}

// Its rows are few, and each is wanted.
bool is_listing(std::string_view statement) {
  return starts_ignoring_case(statement, "DESC") || starts_ignoring_case(statement, "SHOW") ||
         starts_ignoring_case(statement, "SUMMARIZE");
}

}  // namespace

Runner::Runner(Options options) : options_(std::move(options)), connection_(connect()) {}

Connection Runner::connect() {
  DatabaseOptions database = options_.database;
  database.settings.print_report = [this](std::string_view text) { reports_ += text; };
  Connection connection = Database(std::move(database)).connect();
  if (!options_.confined_to.empty()) connection.confine(options_.confined_to);
  return connection;
}

void Runner::run(const std::string& text, const std::string& origin) {
  Script script = connection_.script(text, origin);
  for (std::string_view rest = script.rest(); !rest.empty(); rest = script.rest()) {
    if (was_interrupted()) throw Error(ErrorKind::kInterrupted, "the remaining statements did not run");
    if (!rest.starts_with('.')) {
      run_statement(script.next().value(), rest);
      continue;
    }
    const std::string_view line = trimmed(rest.substr(0, rest.find('\n')));
    script.skip(line.size());
    try {
      run_command(line, *this);
    } catch (Error& error) {
      const bool needs_place = !error.span() && (!origin.empty() || trimmed(text) != line);
      const auto begin = static_cast<uint32_t>(text.size() - rest.size());
      if (needs_place) error.at({begin, static_cast<uint32_t>(begin + line.size())}).in_source(text, origin);
      throw;
    }
  }
}

void Runner::run_file(const std::string& path) {
  if (open_files_ == kMaxOpenFiles) {
    throw Error(ErrorKind::kInvalidInput,
                "files read each other more than " + std::to_string(kMaxOpenFiles) + " deep")
        .hint("Does " + in_quotes(path) + " read itself?");
  }
  const std::string text = read_all(File(std::fopen(path.c_str(), "rb"), std::fclose).get(), in_quotes(path));
  ++open_files_;
  run(text, path);
  --open_files_;
}

void Runner::run_standard_input() { run(read_all(stdin, "standard input")); }

// `text` starts with the statement's first word.
void Runner::run_statement(const Statement& statement, std::string_view text) {
  latest_.reset();
  const auto start = std::chrono::steady_clock::now();
  {
    const ProgressScope progress;
    std::optional<OutputFilter> filter;
    if (starts_ignoring_case(text, "COPY") && is_terminal(STDOUT_FILENO)) filter.emplace();
    Result& result = latest_.emplace(statement.execute({}, watched()));
    Appearance appearance = options_.appearance;
    if (appearance.max_rows && is_listing(text)) appearance.max_rows = kMaxFittedRows;
    if (starts_ignoring_case(text, "EXPLAIN")) {
      print_plan(result, appearance);
    } else if (!result.columns().empty()) {
      print_result(result, appearance);
    }
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  if (const auto total = latest_->total_rows()) report("total: " + std::to_string(*total));
  print_reports();
  if (options_.timing) std::fprintf(stderr, "time: %.4f s\n", elapsed.count());
}

Runner::Outcome Runner::attempt(const std::function<void()>& work) {
  open_files_ = 0;
  try {
    work();
  } catch (const Quit&) {
    return Outcome::kEnded;
  } catch (const OutputClosed&) {
    return Outcome::kEnded;
  } catch (const std::exception& error) {
    if (is_closed_output(error)) return Outcome::kEnded;
    if (was_interrupted())
      draw(can_redraw(STDERR_FILENO) ? kEraseLine : "\n");  // The terminal has echoed ^C.
    print_reports();
    report(error);
    return Outcome::kFailed;
  }
  return Outcome::kDone;
}

void Runner::read_quietly(const std::string& sql, const Parameters& parameters,
                          const std::function<void(Result&)>& read) {
  Result result = connection_.execute(sql, parameters, watched());
  read(result);
  reports_.clear();
}

void Runner::print_reports() { report(std::exchange(reports_, {})); }

void Runner::save_profile() {
  if (options_.profile_path.empty() || !latest_) return;
  if (const auto snapshot = latest_->snapshot()) write_profile(*snapshot, options_.profile_path);
}

}  // namespace rabbet::cli
