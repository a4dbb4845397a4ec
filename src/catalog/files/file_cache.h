#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

namespace rabbet {

// What has been learnt about files, for as long as they are unchanged and it is among the most recently used.
// A key starts with a word for its kind of entry, which decides T. Safe to use from any thread.
class FileCache {
 public:
  // Null unless the entry is there, and of this version.
  template <typename T>
  [[nodiscard]] std::shared_ptr<const T> find(const std::string& key, uint64_t version) {
    return std::static_pointer_cast<const T>(find_any(key, version));
  }
  // Replaces any entry of that key. `bytes` is about what `value` holds.
  void put(std::string key, uint64_t version, std::shared_ptr<const void> value, size_t bytes);
  // Keeps it to a small part of a memory limit.
  void fit_limit(size_t limit_bytes);

 private:
  static constexpr size_t kMaxBytes = size_t{128} << 20;

  struct Entry {
    std::string key;
    uint64_t version = 0;
    std::shared_ptr<const void> value;
    size_t bytes = 0;
  };
  using Entries = std::list<Entry>;

  std::shared_ptr<const void> find_any(const std::string& key, uint64_t version);
  void remove(Entries::iterator entry);

  std::mutex mutex_;
  Entries entries_;  // The most recently used first.
  std::unordered_map<std::string_view, Entries::iterator> by_key_;
  size_t bytes_ = 0;
  size_t max_bytes_ = kMaxBytes;
};

}  // namespace rabbet
