#include "format/parquet/pages.h"

#include <algorithm>
#include <cstring>

#include "base/bits.h"
#include "format/parquet/limits.h"

namespace rabbet::parquet {
namespace {

constexpr size_t kUsualHeaderBytes = 256;
constexpr size_t kMaxHeaderBytes = size_t{16} << 20;
// Up to here one read beats a read for each page: whichever are wanted, and where most are.
constexpr size_t kSmallBytes = size_t{8} << 10;
constexpr size_t kSmallRemoteBytes = size_t{32} << 10;
constexpr size_t kSmallReadAheadBytes = size_t{2} << 20;
constexpr size_t kSmallShareOfLimit = 1024;
constexpr size_t kMaxLocalAheadBytes = size_t{384} << 10;
// A page above this must also fit the size that the footer gives for its chunk.
constexpr size_t kUnquestionedPageBytes = size_t{16} << 20;
// That of zstd, which makes 128 KiB of four bytes. Only Brotli can do more.
constexpr size_t kMaxExpansion = 32768;

std::span<std::byte> bytes_of(const Buffer& buffer) { return {buffer.as(), buffer.size()}; }
Buffer after(const Buffer& buffer, size_t offset) { return buffer.slice(offset, buffer.size() - offset); }

[[noreturn]] void fail_decompression() {
  fail_corrupt("a page does not decompress to the size that it states");
}

constexpr size_t kPrefix = sizeof(uint32_t);

bool holds_v1_levels(const Buffer& body) {
  return body.size() >= kPrefix && load<uint32_t>(body.as()) <= body.size() - kPrefix;
}

// Takes levels that follow their length off the front of `body`.
Buffer take_v1_levels(Buffer& body, PageEncoding encoding) {
  if (encoding != PageEncoding::kRle) {
    throw Error(ErrorKind::kNotSupported, "levels in the deprecated BIT_PACKED encoding are not supported");
  }
  if (!holds_v1_levels(body)) fail_corrupt("a page's levels run past its end");
  Buffer levels = body.slice(kPrefix, load<uint32_t>(body.as()));
  body = after(body, kPrefix + levels.size());
  return levels;
}

}  // namespace

Page::Sections Page::split(const Leaf& leaf) const {
  if (header.type == PageType::kDataV2) {
    return {levels.slice(0, header.repetition_bytes), after(levels, header.repetition_bytes), body};
  }
  Sections sections = {.values = body};
  if (leaf.max_repetition > 0) {
    sections.repetition = take_v1_levels(sections.values, header.repetition_encoding);
  }
  if (leaf.max_definition > 0) {
    sections.definition = take_v1_levels(sections.values, header.definition_encoding);
  }
  return sections;
}

bool Page::has_all_levels(const Leaf& leaf) const {
  return header.type == PageType::kDataV2 || leaf.max_definition == 0 || holds_v1_levels(body);
}

void Decompressor::finish() {
  std::vector<SnappyJob> jobs = std::exchange(jobs_, {});
  const std::vector<Owner> owners = std::exchange(owners_, {});
  if (jobs.empty()) return;
  snappy_decompress(jobs);
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (jobs[i].failed) owners[i].stream->guard(fail_decompression);
  }
}

bool Decompressor::has_enough_to_interleave() const {
  size_t total = 0;
  size_t longest = 0;
  for (const SnappyJob& job : jobs_) {
    total += job.input.size();
    longest = std::max(longest, job.input.size());
  }
  return 2 * total >= 5 * longest;
}

PageStream::PageStream(RowGroupSource source, size_t leaf)
    : source_(std::move(source)),
      leaf_(leaf),
      chunk_(source_.file->chunk(source_.index, leaf)),
      bytes_(source_.bytes, source_.pool),
      index_(source_, leaf, chunk_),
      next_offset_(chunk_.bytes.offset),
      values_left_(chunk_.values) {}

size_t PageStream::small_bytes() const {
  if (source_.is_read_ahead) {
    return std::clamp(pool()->limit_bytes() / kSmallShareOfLimit, kSmallRemoteBytes, kSmallReadAheadBytes);
  }
  return is_remote() ? kSmallRemoteBytes : kSmallBytes;
}

// Where a read from `offset` should end, if it need not go further.
uint64_t PageStream::ahead_end(uint64_t offset) const {
  const uint64_t left = chunk_.bytes.end() - std::min(offset, chunk_.bytes.end());
  if (left <= small_bytes()) return offset + left;
  const auto ahead = static_cast<uint64_t>(ahead_share_ * static_cast<double>(left));
  return is_remote() || ahead <= kMaxLocalAheadBytes ? offset + ahead : offset;
}

// Pages are held to the file, not to the chunk, whose size some old writers understated.
std::optional<Page> PageStream::read_header(uint64_t offset, Wait wait) {
  const uint64_t file_left = source_.file->data_end() - offset;
  const uint64_t chunk_left = chunk_.bytes.end() - std::min(offset, chunk_.bytes.end());
  uint64_t guess = std::clamp<uint64_t>(chunk_left, 1, kUsualHeaderBytes);
  while (true) {
    const ByteRange range = {offset, std::min(guess, file_left)};
    if (wait == Wait::kNo && !bytes_.want(range, ahead_end(offset))) return std::nullopt;
    const Buffer bytes = bytes_.read(range, ahead_end(offset));
    ThriftReader in(bytes.as(), bytes.size());
    Page page = {.header = parse_page_header(in), .offset = offset + in.position()};
    if (in.failed()) {
      if (guess >= std::min<uint64_t>(file_left, kMaxHeaderBytes)) fail_corrupt("a page header is damaged");
      guess = guess < chunk_left ? std::min(4 * guess, chunk_left) : 4 * guess;
      continue;
    }
    if (page.header.compressed_bytes > file_left - in.position()) {
      fail_corrupt("a page runs past the end of the file");
    }
    check_size("a page", std::max(page.header.compressed_bytes, page.header.uncompressed_bytes),
               kMaxPageBytes);
    if (page.header.statistics_position > 0) page.statistics = after(bytes, page.header.statistics_position);
    page.stored = bytes_.peek({page.offset, page.header.compressed_bytes});
    if (!page.stored) {
      page.stored = bytes.slice(in.position(),
                                std::min<size_t>(bytes.size() - in.position(), page.header.compressed_bytes));
    }
    return page;
  }
}

bool PageStream::find_dictionary(Wait wait) {
  if (dictionary_) return true;
  std::optional<Page> first = read_header(chunk_.bytes.offset, wait);
  if (!first || first->header.type != PageType::kDictionary) return first.has_value();
  next_offset_ = std::max(next_offset_, first->offset + first->header.compressed_bytes);
  dictionary_ = std::move(first);
  return true;
}

std::optional<Page> PageStream::next(Wait wait) {
  while (true) {
    if (next_offset_ >= chunk_.bytes.end()) fail_corrupt("its pages hold fewer values than the footer says");
    std::optional<Page> page = read_header(next_offset_, wait);
    if (!page) return std::nullopt;
    const PageHeader& header = page->header;
    const bool has_values =
        (header.type == PageType::kData || header.type == PageType::kDataV2) && header.values > 0;
    if (has_values && header.is_coded() && has_jumped_) {
      ahead_share_ = 0;
      if (!find_dictionary(wait)) return std::nullopt;
    }
    next_offset_ = page->offset + header.compressed_bytes;
    if (header.type == PageType::kDictionary) {
      if (dictionary_ || values_left_ != chunk_.values) fail_corrupt("a dictionary page is out of place");
      dictionary_ = std::move(page);
    } else if (has_values) {
      if (header.values > values_left_) fail_corrupt("its pages hold more values than the footer says");
      if (header.is_coded() && !dictionary_) fail_corrupt("a page has codes, but there is no dictionary");
      values_left_ -= header.values;
      return page;
    }
  }
}

Page PageStream::next() {
  std::optional<Page> page = next(Wait::kYes);
  RABBET_CHECK(page);
  return *std::move(page);
}

void PageStream::jump_to(const PageIndex::Location& page) {
  next_offset_ = page.bytes.offset;
  has_jumped_ = true;
}

Bounds PageStream::bounds(const Page& page) const {
  ThriftReader in(page.statistics.as(), page.statistics.size());
  ChunkStatistics statistics = parse_statistics(in);
  if (in.failed()) return {.rows = page.header.values};
  // A page with bounds has values, whatever else a writer may have been counting.
  if (statistics.null_count == page.header.values && (statistics.min || statistics.signed_min)) {
    statistics.null_count.reset();
  }
  return prove_bounds(*source_.file, leaf_, statistics, page.header.values);
}

bool PageStream::want(const Page& page) {
  if (page.body) return true;
  return bytes_.want({page.offset + page.stored.size(), page.header.compressed_bytes - page.stored.size()});
}

// A header is read with a margin, which in a tiny page runs into the next.
bool PageStream::want(const PageIndex::Location& page) {
  const uint64_t margin = std::min<uint64_t>(kUsualHeaderBytes, chunk_.bytes.end() - page.bytes.offset);
  return bytes_.want({page.bytes.offset, std::max(page.bytes.size, margin)});
}

bool PageStream::want_rest() {
  return bytes_.want({next_offset_, chunk_.bytes.end() - std::min(next_offset_, chunk_.bytes.end())});
}

// The page that was found last is read with a little more, which usually holds the next header.
void PageStream::read_stored(Page& page) {
  if (page.body && !page.stored) return;
  const ByteRange range = {page.offset, page.header.compressed_bytes};
  const uint64_t ahead =
      range.end() == next_offset_
          ? std::max(ahead_end(page.offset), std::min(range.end() + kUsualHeaderBytes, chunk_.bytes.end()))
          : 0;
  page.stored = bytes_.read(range, ahead, page.stored);
}

void PageStream::load(Page& page, Decompressor& decompressor, size_t wanted_bytes) {
  const PageHeader& header = page.header;
  read_stored(page);
  // A page that stops short may be loaded again.
  const Buffer stored =
      wanted_bytes < header.uncompressed_bytes ? page.stored : std::exchange(page.stored, {});
  page.statistics = {};
  if (header.checksum && *header.checksum != page_checksum(bytes_of(stored))) {
    fail_corrupt("a page fails its checksum");
  }

  const size_t level_bytes =
      header.type == PageType::kDataV2 ? size_t{header.repetition_bytes} + header.definition_bytes : 0;
  if (level_bytes > std::min(header.compressed_bytes, header.uncompressed_bytes)) {
    fail_corrupt("a page's levels run past its end");
  }
  // A copy of the levels lets the compressed bytes go.
  page.levels = Buffer::allocate(level_bytes, pool());
  std::memcpy(page.levels.as(), stored.as(), level_bytes);
  page.body = decompress(page, after(stored, level_bytes), header.uncompressed_bytes - level_bytes,
                         decompressor, wanted_bytes);
}

Buffer PageStream::allocate_output(size_t bytes) const {
  if (source_.bytes_decompressed != nullptr) *source_.bytes_decompressed += bytes;
  return Buffer::allocate(bytes, pool());
}

Buffer PageStream::decompress(const Page& page, Buffer input, size_t size, Decompressor& decompressor,
                              size_t wanted_bytes) const {
  if (chunk_.codec == Codec::kNone || !page.header.is_compressed) return input;
  if (size == 0) return input.slice(0, 0);
  if (chunk_.codec != Codec::kSnappy) {
    if (size > std::max<uint64_t>(kUnquestionedPageBytes, chunk_.uncompressed_bytes) ||
        (chunk_.codec != Codec::kBrotli && size / kMaxExpansion > input.size())) {
      fail_decompression();
    }
    Buffer output = allocate_output(size);
    if (!decompressor.codecs_.decompress(chunk_.codec, bytes_of(input), bytes_of(output))) {
      fail_decompression();
    }
    return output;
  }
  if (const std::optional<size_t> start = snappy_sole_literal(bytes_of(input), size)) {
    return input.slice(*start, size);
  }
  if (snappy_length(bytes_of(input)) != size) fail_decompression();
  Buffer output = allocate_output(std::min(size, wanted_bytes));
  const bool is_plain =
      page.header.type == PageType::kDictionary || page.header.encoding == PageEncoding::kPlain;
  decompressor.jobs_.push_back({.input = bytes_of(input),
                                .output = bytes_of(output),
                                .is_prefix = output.size() < size,
                                .holds_words = is_plain && leaf().value_bytes == sizeof(uint64_t)});
  decompressor.owners_.push_back({this, std::move(input), output});
  return output;
}

}  // namespace rabbet::parquet
