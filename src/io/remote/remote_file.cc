#include "io/remote/remote_file.h"

#include <algorithm>

#include "base/hash.h"
#include "io/file_system.h"
#include "io/paths.h"

namespace rabbet {
namespace {

constexpr uint64_t kMinMissBytes = 64 << 10;
constexpr const char* kChanged = "it has changed during the query";

// Fills a block from the answer to its request, which may hold more of the file than that.
class BlockFiller {
 public:
  BlockFiller(Block& block, Identity expected) : block_(block), expected_(std::move(expected)) {}

  bool receive(const HttpResponse& response, uint64_t position, std::span<const std::byte> bytes) {
    const ByteRange wanted = block_.range;
    if (position == 0) {
      if (Identity::of(response).contradicts(expected_)) throw Error(ErrorKind::kIo, kChanged);
      body_offset_ = body_offset(response);
      if (body_offset_ > wanted.offset) throw Error(ErrorKind::kIo, "the server sent the wrong part of it");
    }
    const uint64_t offset = body_offset_ + position;
    const uint64_t begin = std::max(offset, wanted.offset);
    const uint64_t end = std::min(offset + bytes.size(), wanted.end());
    if (begin < end)
      std::ranges::copy(bytes.subspan(begin - offset, end - begin),
                        block_.bytes.as() + (begin - wanted.offset));
    is_full_ = end == wanted.end();
    // Breaking off would cost the connection, so an answer that ends here is left to end.
    return offset + bytes.size() <= wanted.end();
  }

  void finish(const HttpResponse& response) {
    std::string problem = response.problem();
    if (problem.empty() && !is_full_) problem = "the server sent less of it than was asked for";
    if (response.status == http::kNotFound || response.status == http::kRangeNotSatisfiable)
      problem = kChanged;
    block_.arrival.complete(std::move(problem));
  }

 private:
  Block& block_;
  Identity expected_;
  uint64_t body_offset_ = 0;
  bool is_full_ = false;
};

// Sorted, with those that touch joined.
std::vector<ByteRange> joined(std::span<const ByteRange> ranges, uint64_t file_size) {
  std::vector<ByteRange> sorted(ranges.begin(), ranges.end());
  std::ranges::sort(sorted, {}, &ByteRange::offset);
  std::vector<ByteRange> runs;
  for (const ByteRange& range : sorted) {
    if (range.size == 0 || range.offset >= file_size) continue;
    if (runs.empty() || runs.back().end() < range.offset) runs.push_back({range.offset, 0});
    runs.back().size = std::max(runs.back().end(), std::min(range.end(), file_size)) - runs.back().offset;
  }
  return runs;
}

// Null if there is nothing to wait for.
EventPtr when_all_arrive(std::vector<BlockPtr> blocks) {
  std::erase_if(blocks, [](const BlockPtr& block) { return block->arrival.is_complete(); });
  if (blocks.empty()) return nullptr;
  const auto all = std::make_shared<Event>();
  const auto left = std::make_shared<std::atomic<size_t>>(blocks.size());
  for (const BlockPtr& block : blocks) {
    block->arrival.event()->then([all, left] {
      if (--*left == 0) all->fire();
    });
  }
  return all;
}

}  // namespace

RemoteFile::RemoteFile(const std::string& path, Send send, RemoteContext context,
                       std::optional<Identity> listed)
    : name_(public_path(path)),
      path_hash_(hash_bytes(path.data(), path.size())),
      send_(std::move(send)),
      context_(std::move(context)),
      number_(context_.blocks->add_file()),
      listed_(std::move(listed)) {
  if (listed_) return;
  probe_ = std::make_shared<Probe>(context_.blocks->pool().shared_from_this(), context_.temp_directory);
  send_(Probe::call(probe_));
}

bool RemoteFile::is_missing() const {
  return probe_ && !probe_->arrival.wait().empty() && probe_->status == http::kNotFound;
}

const Identity& RemoteFile::identity() const {
  if (listed_) return *listed_;
  if (const std::string& problem = probe_->arrival.wait(); !problem.empty()) {
    fail_on_file("read", name_, problem);
  }
  const std::scoped_lock lock(probe_mutex_);
  if (!std::exchange(is_probe_taken_, true)) {
    if (probe_->tail) context_.blocks->adopt(number_, std::move(probe_->tail));
    bytes_ += probe_->received_bytes;
    ++requests_;
  }
  return probe_->identity;
}

// Without a tag, nothing says that the file is still what an earlier statement saw.
uint64_t RemoteFile::version() const {
  const std::string& tag = identity().tag;
  return combine_hashes(combine_hashes(path_hash_, size()),
                        tag.empty() ? opened_at_ : hash_bytes(tag.data(), tag.size()));
}

void RemoteFile::fetch(const BlockPtr& block) const {
  const auto filler = std::make_shared<BlockFiller>(*block, identity());
  bytes_ += block->range.size;
  ++requests_;
  try {
    send_({.range = std::to_string(block->range.offset) + "-" + std::to_string(block->range.end() - 1),
           .owner = block,
           .receive = std::bind_front(&BlockFiller::receive, filler),
           .finish = std::bind_front(&BlockFiller::finish, filler)});
  } catch (const Error& error) {
    block->arrival.complete(error.message());  // Others may already be waiting for it.
  }
}

EventPtr RemoteFile::request(std::span<const ByteRange> ranges) const {
  const uint64_t file_size = size();
  if (whole_copy() != nullptr) return nullptr;
  std::vector<BlockPtr> awaited;
  for (const ByteRange& run : joined(ranges, file_size)) {
    const BlockCache::Blocks blocks = context_.blocks->announce(number_, run);
    for (const BlockPtr& block : blocks.to_fetch) fetch(block);
    awaited.insert(awaited.end(), blocks.all.begin(), blocks.all.end());
  }
  return when_all_arrive(std::move(awaited));
}

BlockPtr RemoteFile::block_at(uint64_t offset, uint64_t size) const {
  const uint64_t ahead = offset == missed_end_ ? 2 * missed_size_ : 0;
  const ByteRange wanted = {offset, std::min(std::max({size, ahead, kMinMissBytes}), this->size() - offset)};
  const BlockCache::Blocks blocks = context_.blocks->demand(number_, wanted);
  for (const BlockPtr& block : blocks.to_fetch) {
    missed_end_ = block->range.end();
    missed_size_ = block->range.size;
    fetch(block);
  }
  return blocks.all.front();
}

void RemoteFile::read(uint64_t offset, std::span<std::byte> into) const {
  if (offset > size() || into.size() > size() - offset)
    fail_on_file("read", name_, "it is shorter than it claims");
  if (const TempFile* copy = whole_copy()) return copy->read(offset, into);
  while (!into.empty()) {
    const BlockPtr block = block_at(offset, into.size());
    if (const std::string& problem = block->arrival.wait(); !problem.empty()) {
      fail_on_file("read", name_, problem);
    }
    const size_t count = std::min<uint64_t>(into.size(), block->range.end() - offset);
    std::copy_n(block->bytes.as() + (offset - block->range.offset), count, into.data());
    offset += count;
    into = into.subspan(count);
  }
}

}  // namespace rabbet
