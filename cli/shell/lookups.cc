#include "lookups.h"

#include <algorithm>
#include <filesystem>
#include <future>
#include <thread>

namespace rabbet::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds kPatience(2);

bool lies_within(const fs::path& path, const fs::path& folder) {
  const fs::path inner = fs::canonical(path);
  const fs::path outer = fs::canonical(folder);
  return std::mismatch(outer.begin(), outer.end(), inner.begin(), inner.end()).first == outer.end();
}

Lookups::Names list_folder(const std::string& folder, const std::vector<std::string>& confined_to) {
  const auto allows = [&](const std::string& allowed) { return lies_within(folder, allowed); };
  if (!confined_to.empty() && std::ranges::none_of(confined_to, allows)) return {};
  Lookups::Names names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    std::error_code broken_link;
    names.push_back(entry.path().filename().string() + (entry.is_directory(broken_link) ? "/" : ""));
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace

struct Lookups::Lookup {
  std::shared_future<Names> names;
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::now() + kPatience;

  [[nodiscard]] Names await() const try {
    return names.wait_until(deadline) == std::future_status::ready ? names.get() : Names();
  } catch (const std::exception&) {
    return {};
  }
};

const Lookups::Lookup& Lookups::start(const std::string& key, std::function<Names()> find) {
  if (!lookups_.contains(key)) {
    std::packaged_task<Names()> task(std::move(find));
    lookups_[key] = std::make_shared<Lookup>(task.get_future().share());
    std::thread(std::move(task)).detach();
  }
  return *lookups_[key];
}

Lookups::Names Lookups::names(Connection::NameKind kind) {
  const auto find = [connection = connection_, kind] { return connection.names(kind); };
  return start("names " + std::to_string(static_cast<int>(kind)), find).await();
}

Lookups::Names Lookups::columns(const std::vector<std::string>& tables) {
  std::vector<const Lookup*> started;
  for (const std::string& table : tables) {
    const auto find = [connection = connection_, table] { return connection.column_names(table); };
    started.push_back(&start("columns " + table, find));
  }
  Names all;
  for (const Lookup* lookup : started) std::ranges::move(lookup->await(), std::back_inserter(all));
  return all;
}

Lookups::Names Lookups::entries(const std::string& folder) {
  return start("entries " + folder, [folder, within = confined_to_] { return list_folder(folder, within); })
      .await();
}

void Lookups::forget() {
  if (!lookups_.empty()) connection_.interrupt();
  lookups_.clear();
}

}  // namespace rabbet::cli
