#include "rabbet/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>

#include "machine/aws_profile.h"

namespace rabbet {
namespace {

constexpr double kShareOfMemory = 0.8;

struct Limits {
  double cores = 1;
  double bytes = 0;
};

// The positive number that is the file's word at `index`. "max" and -1 stand for no limit.
std::optional<double> read_limit(const std::string& path, int index = 0) {
  std::ifstream file(path);
  double value = 0;
  for (int i = 0; i <= index; ++i) file >> value;
  return file && value > 0 ? std::optional(value) : std::nullopt;
}

// `controllers` is empty under version 2 of cgroups, where one group holds all limits.
void apply_group(const std::string& controllers, const std::string& group, Limits& limits) {
  const bool unified = controllers.empty();
  const std::string folder = "/sys/fs/cgroup/" + controllers + group;
  if (unified || controllers == "memory") {
    const auto bytes = read_limit(folder + (unified ? "/memory.max" : "/memory.limit_in_bytes"));
    limits.bytes = std::min(limits.bytes, bytes.value_or(limits.bytes));
  }
  if (unified || controllers == "cpu" || controllers == "cpu,cpuacct") {
    const auto quota = read_limit(folder + (unified ? "/cpu.max" : "/cpu.cfs_quota_us"));
    if (!quota) return;
    const auto period =
        unified ? read_limit(folder + "/cpu.max", 1) : read_limit(folder + "/cpu.cfs_period_us");
    if (period) limits.cores = std::min(limits.cores, *quota / *period);
  }
}

Limits process_limits() {
  cpu_set_t allowed;
  const bool has_affinity = sched_getaffinity(0, sizeof(allowed), &allowed) == 0;
  Limits limits{
      .cores = static_cast<double>(has_affinity ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN)),
      .bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE)};

  // Each line is "id:controllers:/path". A limit on any group above the process's own binds it too.
  std::ifstream groups("/proc/self/cgroup");
  std::string id, controllers, group;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, group)) {
    for (; group.size() > 1 && group.front() == '/'; group.resize(group.rfind('/'))) {
      apply_group(controllers, group, limits);
    }
    apply_group(controllers, "", limits);
  }
  return limits;
}

// TZ and the link /etc/localtime both name a file below a folder called zoneinfo.
std::string local_time_zone() {
  constexpr std::string_view kFolder = "zoneinfo/";
  std::error_code ignored;
  const char* variable = std::getenv("TZ");
  std::string zone =
      variable != nullptr ? variable : std::filesystem::read_symlink("/etc/localtime", ignored).string();
  if (zone.starts_with(':')) zone.erase(0, 1);
  if (const size_t at = zone.find(kFolder); at != std::string::npos) zone.erase(0, at + kFolder.size());
  const bool is_place =
      zone.find('/') != std::string::npos && zone.front() != '/' && zone.find(',') == std::string::npos;
  const bool is_listed = std::filesystem::is_regular_file("/usr/share/zoneinfo/" + zone, ignored);
  return (is_place || is_listed) && zone != "Etc/UTC" ? zone : "UTC";
}

// The XDG specification has relative paths ignored.
std::string state_folder_for_user() {
  for (const auto& [variable, below] :
       {std::pair("XDG_STATE_HOME", "/rabbet"), {"HOME", "/.local/state/rabbet"}}) {
    if (const char* folder = std::getenv(variable); folder != nullptr && *folder == '/')
      return folder + std::string(below);
  }
  return {};
}

Settings settings_for_machine() {
  const Limits limits = process_limits();
  Settings settings{
      .threads = static_cast<size_t>(std::clamp<double>(std::ceil(limits.cores), 1, Settings::kMaxThreads)),
      .memory_limit_bytes = static_cast<size_t>(limits.bytes * kShareOfMemory),
      .timezone = local_time_zone()};
  if (const char* folder = std::getenv("TMPDIR"); folder != nullptr && *folder != '\0') {
    settings.temp_directory = folder;
  }
  return settings;
}

}  // namespace

DatabaseOptions options_for_machine() {
  return {.settings = settings_for_machine(),
          .state_folder = state_folder_for_user(),
          .s3_access = s3_access_for_user};
}

}  // namespace rabbet
