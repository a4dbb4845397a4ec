#include "function/temporal/time_zone.h"

#include <algorithm>
#include <chrono>
#include <vector>

#include "base/calendar.h"
#include "base/error.h"
#include "function/cast/text_cursor.h"
#include "function/temporal/timestamp.h"

// libstdc++ asks this where the time zone rules are. Its own answer is a folder of the toolchain. The
// system's rules are kept up to date, and other programs follow them. Without them it uses a built-in copy.
namespace __gnu_cxx {
const char* zoneinfo_dir_override() { return "/usr/share/zoneinfo"; }
}  // namespace __gnu_cxx

namespace rabbet {
namespace {

// From 2100 on, every zone follows a rule that repeats with the calendar. One era of it stands for all.
constexpr int64_t kRepeatsFrom = days_from_civil(2100, 1, 1) * kMicrosPerDay;
constexpr int64_t kMicrosPerEra = kDaysPerEra * kMicrosPerDay;
constexpr int64_t kBeforeAllChanges = days_from_civil(1800, 1, 1) * kMicrosPerDay;

// The times at which a zone's offset changes, with an index that finds the latest in a step or two.
class Changes {
 public:
  // In ascending order, all within the table's years.
  void add(int64_t time) {
    if (slot_of(time) >= earlier_.size()) {
      earlier_.resize(slot_of(time) + 1, static_cast<uint16_t>(times_.size() - 1));
    }
    times_.insert(times_.end() - 1, time);
  }

  // How many have happened by `time`.
  [[nodiscard]] size_t count_by(int64_t time) const {
    if (time >= kRepeatsFrom + kMicrosPerEra) time = kRepeatsFrom + (time - kRepeatsFrom) % kMicrosPerEra;
    const size_t slot = slot_of(std::max(time, kBeforeAllChanges));
    if (slot >= earlier_.size()) return times_.size() - 1;
    size_t count = earlier_[slot];
    count += static_cast<size_t>(times_[count] <= time);  // Usually all it takes, and free of branches.
    while (times_[count] <= time) ++count;
    return count;
  }

 private:
  // A slot spans about a hundred days.
  static size_t slot_of(int64_t time) { return static_cast<size_t>(time - kBeforeAllChanges) >> 43; }

  std::vector<int64_t> times_ = {kInfiniteTimestamp};
  std::vector<uint16_t> earlier_;  // For each slot, how many changes came before it.
};

std::optional<int64_t> parse_fixed_offset(std::string_view name) {
  TextCursor cursor(name);
  if (!cursor.take_word("UTC") && !cursor.take_word("GMT")) return std::nullopt;
  if (cursor.done()) return 0;
  const bool west = cursor.take('-');
  if (!west && !cursor.take('+')) return std::nullopt;
  const auto hours = cursor.take_number(2);
  cursor.take(':');
  const int64_t minutes = cursor.take_number(2, 2).value_or(0);
  if (!hours || *hours > 23 || minutes > 59 || !cursor.done()) return std::nullopt;
  return (*hours * kMicrosPerHour + minutes * kMicrosPerMinute) * (west ? -1 : 1);
}

std::vector<std::string> zone_names() {
  std::vector<std::string> names;
  for (const auto& zone : std::chrono::get_tzdb().zones) names.emplace_back(zone.name());
  for (const auto& link : std::chrono::get_tzdb().links) names.emplace_back(link.name());
  return names;
}

[[noreturn]] void throw_unknown_zone(std::string_view name) {
  const std::string suggestion = suggest_closest(name, zone_names());
  throw Error(ErrorKind::kInvalidInput, "unknown time zone " + quote(name))
      .hint(suggestion.empty() ? "Name a zone such as 'America/New_York' or 'UTC+05:30'." : suggestion);
}

}  // namespace

struct TimeZone::Rules {
  std::string name;
  std::vector<int64_t> offsets;  // Before the first change, and after each.
  Changes change_instants;
  Changes change_locals;  // As the clocks show just after each change.

  void load_changes() {
    const std::chrono::time_zone& zone = *std::chrono::locate_zone(name);
    for (int64_t instant = kBeforeAllChanges;;) {
      const auto period =
          zone.get_info(std::chrono::sys_seconds(std::chrono::seconds(instant / kMicrosPerSecond)));
      offsets.push_back(period.offset.count() * kMicrosPerSecond);
      if (offsets.size() > 1) {
        change_instants.add(instant);
        change_locals.add(instant + offsets.back());
      }
      const int64_t end_seconds = period.end.time_since_epoch().count();
      if (end_seconds > (kRepeatsFrom + kMicrosPerEra) / kMicrosPerSecond) return;
      RABBET_CHECK(end_seconds * kMicrosPerSecond > instant);
      instant = end_seconds * kMicrosPerSecond;
    }
  }
};

std::optional<TimeZone> TimeZone::find(std::string_view name) {
  TimeZone zone;
  if (equals_ignoring_case(name, "UTC")) return zone;
  if (const auto offset = parse_fixed_offset(name)) {
    zone.rules_ = std::make_shared<Rules>(Rules{.name = to_upper(name), .offsets = {*offset}});
    return zone;
  }
  for (const std::string& known : zone_names()) {
    if (!equals_ignoring_case(name, known)) continue;
    Rules rules{.name = known};
    rules.load_changes();
    zone.rules_ = std::make_shared<Rules>(std::move(rules));
    return zone;
  }
  return std::nullopt;
}

TimeZone TimeZone::named(std::string_view name) {
  if (auto zone = find(name)) return *std::move(zone);
  throw_unknown_zone(name);
}

std::string_view TimeZone::name() const { return is_utc() ? "UTC" : std::string_view(rules_->name); }

int64_t TimeZone::offset_at(int64_t instant) const {
  return is_utc() ? 0 : rules_->offsets[rules_->change_instants.count_by(instant)];
}

int64_t TimeZone::offset_of_local(int64_t local) const {
  return is_utc() ? 0 : rules_->offsets[rules_->change_locals.count_by(local)];
}

int64_t TimeZone::to_local(int64_t instant) const {
  return is_finite_timestamp(instant) ? checked_timestamp(Int128{instant} + offset_at(instant)) : instant;
}

int64_t TimeZone::to_instant(int64_t local) const {
  return is_finite_timestamp(local) ? checked_timestamp(Int128{local} - offset_of_local(local)) : local;
}

const TimeZone* TimeZoneCache::find(std::string_view name) {
  std::string key = to_lower(name);
  const std::scoped_lock lock(mutex_);
  if (const auto known = zones_.find(key); known != zones_.end()) return &known->second;
  auto zone = TimeZone::find(name);
  return zone ? &zones_.emplace(std::move(key), *std::move(zone)).first->second : nullptr;
}

const TimeZone& TimeZoneCache::named(std::string_view name) {
  if (const TimeZone* zone = find(name)) return *zone;
  throw_unknown_zone(name);
}

}  // namespace rabbet
