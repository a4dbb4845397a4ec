#include "catalog/files/file_cache.h"

#include <algorithm>

namespace rabbet {

std::shared_ptr<const void> FileCache::find_any(const std::string& key, uint64_t version) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_key_.find(key);
  if (found == by_key_.end() || found->second->version != version) return nullptr;
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->value;
}

void FileCache::put(std::string key, uint64_t version, std::shared_ptr<const void> value, size_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = by_key_.find(key); found != by_key_.end()) remove(found->second);
  bytes += sizeof(Entry) + key.size();
  entries_.push_front({std::move(key), version, std::move(value), bytes});
  by_key_.emplace(entries_.front().key, entries_.begin());
  bytes_ += bytes;
  while (bytes_ > max_bytes_ && entries_.size() > 1) remove(std::prev(entries_.end()));
}

void FileCache::fit_limit(size_t limit_bytes) {
  constexpr size_t kShareOfLimit = 16;
  const std::scoped_lock lock(mutex_);
  max_bytes_ = std::min(kMaxBytes, limit_bytes / kShareOfLimit);
  while (bytes_ > max_bytes_) remove(std::prev(entries_.end()));
}

void FileCache::remove(Entries::iterator entry) {
  bytes_ -= entry->bytes;
  by_key_.erase(entry->key);
  entries_.erase(entry);
}

}  // namespace rabbet
