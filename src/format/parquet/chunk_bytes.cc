#include "format/parquet/chunk_bytes.h"

#include <algorithm>
#include <cstring>

namespace rabbet::parquet {
namespace {

ByteRange between(uint64_t begin, uint64_t end) { return {begin, end - begin}; }

std::vector<ByteRange> unite(std::vector<ByteRange> ranges) {
  std::ranges::sort(ranges, {}, &ByteRange::offset);
  std::vector<ByteRange> united;
  for (const ByteRange& range : ranges) {
    if (united.empty() || united.back().end() < range.offset) {
      united.push_back(range);
    } else {
      united.back() = between(united.back().offset, std::max(united.back().end(), range.end()));
    }
  }
  return united;
}

// Of a large page only what was read past it is kept, so that its memory goes as soon as it is decompressed.
Buffer worth_keeping(const Buffer& block, size_t wanted_bytes, MemoryPool* pool) {
  constexpr size_t kLargePageBytes = size_t{1} << 20;
  constexpr size_t kMaxCopiedBytes = size_t{64} << 10;
  const size_t ahead_bytes = block.size() - wanted_bytes;
  if (wanted_bytes < kLargePageBytes || ahead_bytes > kMaxCopiedBytes) return block;
  if (ahead_bytes == 0) return {};
  Buffer ahead = Buffer::allocate(ahead_bytes, pool);
  std::memcpy(ahead.as(), block.as() + wanted_bytes, ahead_bytes);
  return ahead;
}

}  // namespace

Buffer ChunkBytes::peek(ByteRange range) const {
  const auto found = blocks_.upper_bound(range.offset);
  if (found == blocks_.end()) return {};
  const auto& [end, block] = *found;
  const uint64_t begin = end - block.size();
  if (begin > range.offset) return {};
  return block.slice(range.offset - begin, std::min(range.end(), end) - range.offset);
}

template <typename Visit>
void ChunkBytes::for_each_part(ByteRange range, const Visit& visit) const {
  while (range.size > 0) {
    const Buffer held = peek(range);
    uint64_t end = held ? range.offset + held.size() : range.end();
    if (const auto next = blocks_.upper_bound(range.offset); !held && next != blocks_.end()) {
      end = std::min(end, next->first - next->second.size());
    }
    visit(between(range.offset, end), held);
    range = between(end, range.end());
  }
}

bool ChunkBytes::want(ByteRange range, uint64_t ahead_end) {
  if (!is_remote_) return true;
  const size_t before = wanted_.size();
  const auto note_missing = [&](ByteRange part, const Buffer& held) {
    if (!held) wanted_.push_back(part);
  };
  for_each_part(range, note_missing);
  if (wanted_.size() == before) return true;
  if (ahead_end > range.end()) for_each_part(between(range.end(), ahead_end), note_missing);
  return false;
}

// Room is made before the bytes are asked for, so that those on their way count against the memory limit.
EventPtr ChunkBytes::collect() {
  if (wanted_.empty()) return nullptr;
  if (awaited_.empty()) {
    wanted_ = unite(std::move(wanted_));
    for (const ByteRange& range : wanted_) awaited_.emplace_back(range, Buffer::allocate(range.size, pool_));
  }
  if (EventPtr arrival = source_->request(wanted_)) return arrival;
  for (auto& [range, block] : awaited_) {
    source_->read(range.offset, {block.as(), block.size()});
    blocks_.emplace(range.end(), std::move(block));
  }
  wanted_.clear();
  awaited_.clear();
  return nullptr;
}

Buffer ChunkBytes::read(ByteRange range, uint64_t ahead_end, const Buffer& known) {
  if (known && known.size() == range.size) return known;
  if (Buffer held = peek(range); held && held.size() == range.size) return held;

  const uint64_t end = is_remote_ ? range.end() : std::max(range.end(), ahead_end);
  const Buffer block = Buffer::allocate(end - range.offset, pool_);
  if (known) std::memcpy(block.as(), known.as(), known.size());
  for_each_part(between(range.offset + known.size(), end), [&](ByteRange part, const Buffer& held) {
    std::byte* into = block.as() + (part.offset - range.offset);
    if (held) {
      std::memcpy(into, held.as(), held.size());
    } else {
      source_->read(part.offset, {into, part.size});
    }
  });
  // Going back for a page must not lose what has been read ahead.
  if (!is_remote_ && block.size() > 0 && (blocks_.empty() || blocks_.begin()->first <= end)) {
    blocks_.clear();
    if (Buffer kept = worth_keeping(block, range.size, pool_)) blocks_.emplace(end, std::move(kept));
  }
  return block.slice(0, range.size);
}

void ChunkBytes::forget_before(uint64_t offset) {
  blocks_.erase(blocks_.begin(), blocks_.upper_bound(offset));
}

}  // namespace rabbet::parquet
