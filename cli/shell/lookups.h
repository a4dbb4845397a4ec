#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "rabbet/connection.h"

namespace rabbet::cli {

// Finds names for completion. Any file can stall, so each lookup runs on a thread of its own, and gives
// nothing if it takes long. It then goes on, and may be done by the next Tab.
class Lookups {
 public:
  using Names = std::vector<std::string>;

  // Folders outside `confined_to`, unless that is empty, count as empty.
  Lookups(Connection connection, std::vector<std::string> confined_to)
      : connection_(std::move(connection)), confined_to_(std::move(confined_to)) {}

  Names names(Connection::NameKind kind);
  // Of all these tables, views or paths.
  Names columns(const std::vector<std::string>& tables);
  // Those of folders end in a slash.
  Names entries(const std::string& folder);

  // Forgets what was found, and interrupts what is under way.
  void forget();

 private:
  struct Lookup;

  const Lookup& start(const std::string& key, std::function<Names()> find);

  Connection connection_;
  std::vector<std::string> confined_to_;
  std::map<std::string, std::shared_ptr<const Lookup>> lookups_;
};

}  // namespace rabbet::cli
