#include "progress.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <mutex>
#include <string>

#include "display_text.h"
#include "terminal.h"

namespace rabbet::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kDelay(500);
constexpr size_t kMaxBarWidth = 40;
constexpr size_t kMaxTimeWidth = sizeof("59 min 59 s so far");

struct Watched {
  bool is_watched = false;
  bool shares_screen = false;  // Standard output may end up on the same terminal.
  bool has_task = false;
  Clock::time_point start;  // Of the statement's present pass, or of its task.
  double done = 0;
  Clock::time_point hidden_until;
  size_t drawn_hash = 0;
};

std::mutex mutex;  // Guards `statement`, and drawing.
Watched statement;
std::atomic<bool> is_drawn = false;

std::string spell_duration(double exact_seconds) {
  constexpr int kMinute = 60, kHour = 60 * kMinute, kDay = 24 * kHour;
  if (exact_seconds > kDay) return "over a day";
  const auto seconds = static_cast<int>(std::ceil(exact_seconds));
  if (seconds < kMinute) return std::to_string(seconds) + " s";
  if (seconds < kHour)
    return std::to_string(seconds / kMinute) + " min " + std::to_string(seconds % kMinute) + " s";
  return std::to_string(seconds / kHour) + " h " + std::to_string(seconds % kHour / kMinute) + " min";
}

// Where there is nothing to go by, the time spent at least shows that the statement is alive.
std::string spell_time(double done) {
  const double elapsed = std::chrono::duration<double>(Clock::now() - statement.start).count();
  if (done <= 0 || done >= 1) return spell_duration(std::floor(elapsed)) + " so far";
  return spell_duration(elapsed * (1 - done) / done) + " left";
}

bool is_in_background() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

void draw_line(const std::string& label, double done) {
  if (is_in_background()) return;
  const size_t max_width = std::max<size_t>(terminal_size(STDERR_FILENO).columns - 1, 1);
  const int percent = std::clamp(static_cast<int>(100 * done), 0, 99);
  std::string line = label + (percent < 10 ? " " : "") + std::to_string(percent) + "% ";
  const size_t taken = std::min(for_display(line).width + kMaxTimeWidth, max_width);
  const size_t width = std::min(kMaxBarWidth, max_width - taken);
  for (size_t i = 0; i < width; ++i) line += i < width * percent / 100 ? "█" : "░";
  line = for_display(line + " " + spell_time(done), max_width).text;

  const size_t hash = std::hash<std::string>()(line);
  if (is_drawn.exchange(true) && hash == statement.drawn_hash) return;
  statement.drawn_hash = hash;
  draw("\r" + line + "\x1b[K");
}

// A pipe may lead to a pager.
bool output_can_reach_screen() {
  struct stat output = {};
  return is_terminal(STDOUT_FILENO) || (fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode));
}

}  // namespace

ProgressScope::ProgressScope() {
  if (!can_redraw(STDERR_FILENO)) return;
  const std::scoped_lock lock(mutex);
  const Clock::time_point now = Clock::now();
  statement = {.is_watched = true,
               .shares_screen = output_can_reach_screen(),
               .start = now,
               .hidden_until = now + kDelay};
}

ProgressScope::~ProgressScope() {
  const std::scoped_lock lock(mutex);
  statement = {};
  erase_progress();
}

void show_statement_progress(double done) {
  const std::scoped_lock lock(mutex);
  if (!statement.is_watched || statement.has_task) return;
  const Clock::time_point now = Clock::now();
  const bool is_new_pass = done < statement.done / 2;
  if (is_new_pass) statement.start = now;
  statement.done = done;
  if (now >= statement.hidden_until) draw_line(" ", done);
}

void show_task_progress(std::string_view task, double done) {
  const std::scoped_lock lock(mutex);
  if (!statement.is_watched) return;
  if (!statement.has_task) statement.start = Clock::now();
  statement.has_task = done < 1;
  statement.has_task ? draw_line(std::string(task) + ": ", done) : erase_progress();
}

ProgressPause::ProgressPause(std::string_view text) : text_(text) {
  const std::scoped_lock lock(mutex);
  if (!statement.shares_screen || text_.empty()) return;
  statement.hidden_until = Clock::time_point::max();
  erase_progress();
}

// In the middle of a line it stays away, as it would overwrite that.
ProgressPause::~ProgressPause() {
  const std::scoped_lock lock(mutex);
  if (statement.shares_screen && text_.ends_with('\n')) statement.hidden_until = Clock::now() + kDelay;
}

void erase_progress() {
  if (is_drawn.exchange(false)) draw(kEraseLine);
}

}  // namespace rabbet::cli
