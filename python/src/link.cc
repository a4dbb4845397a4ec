#include "link.h"

#include <atomic>
#include <vector>

#include "call.h"

namespace rabbet::python {
namespace {

// A slice of work takes milliseconds, unless it waits for a server or a Python stream.
constexpr std::chrono::milliseconds kPatience{2000};

// The GIL guards it. It is never destroyed, as threads may outlast the process's static objects.
struct Links {
  std::vector<std::weak_ptr<Link>> all;
  std::vector<std::shared_ptr<Link>> lost;
  std::vector<std::shared_ptr<Link>> paused;
  int forks_under_way = 0;
  bool is_quiet = false;
};

Links& links() {
  static auto* const kLinks = new Links();
  return *kLinks;
}

std::atomic<int> generation = 0;

// Returns whether all their threads have stopped.
bool pause_all(std::vector<std::shared_ptr<Link>>& paused, std::chrono::milliseconds patience) {
  std::vector<std::shared_ptr<Link>> alive;
  for (const std::weak_ptr<Link>& weak : links().all) {
    if (std::shared_ptr<Link> link = weak.lock(); link && !link->is_lost) alive.push_back(std::move(link));
  }
  paused.insert(paused.end(), alive.begin(), alive.end());
  const InLibrary inside;
  bool is_quiet = true;
  for (const auto& link : alive)
    is_quiet = link->database.pause(is_quiet ? patience : patience.zero()) && is_quiet;
  return is_quiet;
}

// Workers go first, since a caller may stop while it holds a lock that they need. Until the gate has closed,
// other threads can open more databases.
bool stop_other_threads(std::vector<std::shared_ptr<Link>>& paused) {
  std::vector<std::shared_ptr<Link>> early;
  const bool is_hopeful = pause_all(early, kPatience);
  const bool has_no_callers = gate::close(is_hopeful ? kPatience : kPatience.zero());
  return pause_all(paused, has_no_callers && is_hopeful ? kPatience : kPatience.zero()) && has_no_callers;
}

}  // namespace

std::shared_ptr<Link> Link::open(DatabaseOptions options, SharedObject progress) {
  std::shared_ptr<Link> link;
  call(nullptr, {}, [&] { link = make_in_library<Link>(std::move(options)); });
  link->progress = std::move(progress);
  std::erase_if(links().all, [](const std::weak_ptr<Link>& weak) { return weak.expired(); });
  links().all.push_back(link);
  return link;
}

void Link::check() const {
  if (is_lost) refuse_use("the connection was busy when the process forked; call rabbet.connect() again");
}

int fork_generation() { return generation; }

void before_fork() {
  ++links().forks_under_way;
  links().is_quiet = stop_other_threads(links().paused);
}

void after_fork_in_parent() {
  gate::open();
  if (--links().forks_under_way > 0) return;
  const std::vector<std::shared_ptr<Link>> paused = std::exchange(links().paused, {});
  const InLibrary inside;
  for (const auto& link : paused) link->database.resume();
}

void after_fork_in_child() {
  gate::open_in_child();
  ++generation;
  links().forks_under_way = 0;
  for (const std::shared_ptr<Link>& link : std::exchange(links().paused, {})) {
    if (links().is_quiet) {
      link->database.resume_in_child();
    } else {
      link->is_lost = true;
      links().lost.push_back(link);
    }
  }
}

// Python ends any other thread that wants the GIL from now on, which a library whose stream it is reading may
// not survive. This thread can still run queries, and then does all their work.
void before_exit() { stop_other_threads(links().paused); }

}  // namespace rabbet::python
