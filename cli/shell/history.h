#pragma once

#include <string>
#include <vector>

namespace rabbet::cli {

// What has been entered, in this shell and in earlier ones.
//
// It is kept in a file that only its owner can read, an entry a line. Shells that run side by side each
// append to it under a lock, and the one that finds it too long drops the older half.
class History {
 public:
  // With an empty folder, nothing is kept.
  explicit History(std::string state_folder);

  // If the file cannot be written, this says so once, and entries last as long as the shell.
  void add(const std::string& entry);

  // From the oldest on.
  [[nodiscard]] const std::vector<std::string>& entries() const { return entries_; }

 private:
  std::string folder_;
  std::vector<std::string> entries_;
};

}  // namespace rabbet::cli
