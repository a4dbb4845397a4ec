#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>

#include "io/remote/probe.h"

namespace rabbet {

// What the remote files of one statement share.
struct RemoteContext {
  std::shared_ptr<BlockCache> blocks;
  std::string temp_directory;
};

// A file on a server. A request fetches just the ranges that it names. A read that none has covered fetches
// more, and more again while such reads follow one another. Every answer is checked against the first, so a
// file that changes is an error.
class RemoteFile final : public ByteSource {
 public:
  // Gives a call its URL, and sends it.
  using Send = std::function<void(HttpCall)>;
  struct Traffic {
    uint64_t bytes = 0;
    uint64_t requests = 0;
  };

  // Does not wait. If no listing has given the file's identity, this starts the request that does.
  RemoteFile(const std::string& path, Send send, RemoteContext context, std::optional<Identity> listed);

  // Whether the server says that there is no such file.
  [[nodiscard]] bool is_missing() const;
  void expect_another_scan() const { context_.blocks->retain(number_); }
  // What has been asked of the server since the last call.
  Traffic take_traffic() const { return {bytes_.exchange(0), requests_.exchange(0)}; }

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] uint64_t size() const override { return *identity().size; }
  [[nodiscard]] uint64_t version() const override;
  [[nodiscard]] bool is_remote() const override { return true; }
  [[nodiscard]] EventPtr request(std::span<const ByteRange> ranges) const override;
  void read(uint64_t offset, std::span<std::byte> into) const override;

 private:
  [[nodiscard]] const Identity& identity() const;
  // Requires that the identity is known.
  [[nodiscard]] const TempFile* whole_copy() const { return probe_ ? probe_->copy.get() : nullptr; }
  void fetch(const BlockPtr& block) const;
  [[nodiscard]] BlockPtr block_at(uint64_t offset, uint64_t size) const;

  std::string name_;
  uint64_t path_hash_;
  Send send_;
  RemoteContext context_;
  size_t number_;  // In the cache.
  std::optional<Identity> listed_;
  std::shared_ptr<Probe> probe_;  // Null if it is listed.
  uint64_t opened_at_ = std::chrono::steady_clock::now().time_since_epoch().count();
  mutable std::mutex probe_mutex_;
  mutable bool is_probe_taken_ = false;
  // The last block that a read had to fetch.
  mutable std::atomic<uint64_t> missed_end_ = 0;
  mutable std::atomic<uint64_t> missed_size_ = 0;
  mutable std::atomic<uint64_t> bytes_ = 0;
  mutable std::atomic<uint64_t> requests_ = 0;
};

}  // namespace rabbet
