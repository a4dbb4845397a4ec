#pragma once

#include <map>
#include <vector>

#include "base/buffer.h"
#include "io/byte_source.h"

namespace rabbet::parquet {

// Holds what has been read of one part of a file, so that no byte is read twice. Of a local file that is the
// last read, which may have run ahead. Of a remote one it is the ranges that were wanted, which arrive
// together. Use from one thread at a time.
class ChunkBytes {
 public:
  // `pool` may be null.
  ChunkBytes(ByteSourcePtr source, MemoryPool* pool)
      : source_(std::move(source)), pool_(pool), is_remote_(source_->is_remote()) {}

  [[nodiscard]] bool is_remote() const { return is_remote_; }

  // Calls `has_all` until it is satisfied, and returns null; or returns an event to wait for before calling
  // this again. It may be dissatisfied only if `want` has been.
  template <typename HasAll>
  EventPtr await(const HasAll& has_all) {
    while (true) {
      if (EventPtr arrival = collect()) return arrival;
      if (has_all()) return nullptr;
    }
  }
  // Whether `range` can be read without waiting. If not, it is fetched, with what follows up to `ahead_end`.
  bool want(ByteRange range, uint64_t ahead_end = 0);

  // Waits for any bytes that are missing. The caller may know the first ones. A read of a local file goes on
  // to `ahead_end`.
  Buffer read(ByteRange range, uint64_t ahead_end = 0, const Buffer& known = {});
  // As many of the range's first bytes as are at hand in one piece.
  [[nodiscard]] Buffer peek(ByteRange range) const;
  void forget_before(uint64_t offset);

 private:
  EventPtr collect();
  // Calls `visit(part, bytes)` for consecutive parts of `range`, with an empty buffer for one that is
  // missing.
  template <typename Visit>
  void for_each_part(ByteRange range, const Visit& visit) const;

  ByteSourcePtr source_;
  MemoryPool* pool_;
  bool is_remote_;
  std::map<uint64_t, Buffer> blocks_;  // By where they end. They do not overlap.
  std::vector<ByteRange> wanted_;
  std::vector<std::pair<ByteRange, Buffer>> awaited_;
};

}  // namespace rabbet::parquet
