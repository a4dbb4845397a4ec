#include "format/text/chunk_reader.h"

#include <algorithm>
#include <cstring>

#include "base/bits.h"
#include "base/pulse.h"
#include "observe/counted_source.h"

namespace rabbet {
namespace {

// Room in front of a block, so that it need not move when the rest of the one before is short.
constexpr size_t kFrontBytes = size_t{4} << 10;
constexpr size_t kBlocksAhead = 16;

ByteSourcePtr counted_in(IoFigures* io, const ByteSourcePtr& source) {
  return io != nullptr ? count_reads(source, *io) : source;
}

}  // namespace

ChunkReader::ChunkReader(ByteSourcePtr source, TextOf text_of, const RecordLayout& layout, size_t block_bytes)
    : source_(std::move(source)),
      text_of_(std::move(text_of)),
      file_(text_of_(source_)),
      layout_(layout),
      block_bytes_(block_bytes),
      rest_offset_(layout.begin) {
  if (file_.is_plain())
    block_count_ = std::max<size_t>(ceil_div(file_.source().size() - layout.begin, block_bytes), 1);
}

bool ChunkReader::has_unclaimed() const { return file_.is_plain() ? claimed_ < block_count_ : !ended_; }

ByteRange ChunkReader::range_of(size_t block) const {
  const uint64_t offset = layout_.begin + block * block_bytes_;
  return {offset, std::min<uint64_t>(block_bytes_, file_.source().size() - offset)};
}

EventPtr ChunkReader::request(IoFigures* io) const {
  if (!file_.is_plain()) return nullptr;
  const ByteSourcePtr source = counted_in(io, source_);
  // Blocks are asked for in groups, which a remote file fetches in one piece.
  if (claimed_ % kBlocksAhead == 0) {
    for (size_t first = claimed_; first < std::min(claimed_ + 3 * kBlocksAhead, block_count_);
         first += kBlocksAhead) {
      const uint64_t begin = range_of(first).offset;
      const ByteRange group = {begin,
                               range_of(std::min(first + kBlocksAhead, block_count_) - 1).end() - begin};
      static_cast<void>(source->request({&group, 1}));
    }
  }
  const ByteRange next = range_of(claimed_);
  return source->request({&next, 1});
}

std::optional<TextChunk> ChunkReader::read(size_t block, IoFigures* io) try {
  size_t size = file_.is_plain() ? range_of(block).size : block_bytes_;
  const Buffer buffer = Buffer::allocate(kFrontBytes + size);
  const std::span room(buffer.as<char>() + kFrontBytes, size);
  if (file_.is_plain()) counted_in(io, source_)->read(range_of(block).offset, std::as_writable_bytes(room));

  await_turn(block);
  std::optional<TextChunk> chunk;
  if (!ended_) {
    if (!file_.is_plain()) size = read_stream(room, io);
    ended_ = file_.is_plain() ? block + 1 == block_count_ : size < block_bytes_;
    chunk = join(buffer, size, ended_);
  }
  const std::scoped_lock lock(mutex_);
  ++turn_;
  turn_changed_.notify_all();
  return chunk;
} catch (...) {
  const std::scoped_lock lock(mutex_);
  if (!failure_) failure_ = std::current_exception();
  turn_changed_.notify_all();
  throw;
}

void ChunkReader::await_turn(size_t block) {
  std::unique_lock lock(mutex_);
  // The task that claimed an earlier block may have been stopped before it came to read it.
  wait_unless_interrupted(turn_changed_, lock, [&] { return turn_ == block || failure_; });
  if (failure_) std::rethrow_exception(failure_);
}

size_t ChunkReader::read_stream(std::span<char> into, IoFigures* io) {
  if (!stream_) {
    stream_ = text_of_(counted_in(io != nullptr ? &streamed_ : nullptr, source_)).stream();
    for (uint64_t left = layout_.begin; left > 0; left -= std::min<uint64_t>(left, into.size())) {
      stream_->read(into.first(std::min<uint64_t>(left, into.size())));
    }
  }
  const size_t size = stream_->read(into);
  if (io != nullptr) {
    *io += std::exchange(streamed_, {});
    io->bytes_decompressed += size;
  }
  return size;
}

std::optional<TextChunk> ChunkReader::join(const Buffer& buffer, size_t size, bool is_last) {
  const size_t total = rest_bytes_ + size;
  // Searching a long record only when it has doubled keeps the work linear.
  if (!is_last && total < std::min(2 * searched_bytes_, layout_.max_record_bytes)) {
    rest_.push_back(buffer.slice(kFrontBytes, size));
    rest_bytes_ = total;
    return std::nullopt;
  }
  const bool fits_in_front = rest_bytes_ <= kFrontBytes;
  const Buffer joined =
      fits_in_front ? buffer.slice(kFrontBytes - rest_bytes_, total) : Buffer::allocate(total);
  if (!fits_in_front) rest_.push_back(buffer.slice(kFrontBytes, size));
  char* out = joined.as<char>();
  for (const Buffer& piece : rest_) out = std::copy_n(piece.as<char>(), piece.size(), out);

  const TextChunk all = {joined, rest_offset_, is_last};
  const size_t whole = is_last ? total : layout_.cut(all.text());
  rest_ = {all.after(whole).bytes};
  rest_bytes_ = searched_bytes_ = total - whole;
  rest_offset_ += whole;
  if (rest_bytes_ >= layout_.max_record_bytes) {
    const TextFault& fault = layout_.too_long;
    throw TextFault{rest_offset_, fault.cause, fault.hint};
  }
  return whole > 0 || is_last ? std::optional(all.first(whole)) : std::nullopt;
}

}  // namespace rabbet
