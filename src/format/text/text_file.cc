#include "format/text/text_file.h"

#include <simdutf.h>

#include <algorithm>

namespace rabbet {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr size_t kSpreadPlaces = 8;
constexpr size_t kSpreadBytes = size_t{16} << 10;
constexpr size_t kCountingBytes = size_t{256} << 10;

}  // namespace

std::optional<TextFault> find_invalid_utf8(std::string_view text, uint64_t offset) {
  if (simdutf::validate_utf8(text.data(), text.size())) return std::nullopt;
  return TextFault{offset + simdutf::validate_utf8_with_errors(text.data(), text.size()).count,
                   "the text is not UTF-8",
                   "Name its character set, as in encoding = 'cp1252' or encoding = 'utf-16'."};
}

TextFile::Head TextFile::head(size_t bytes, size_t max_bytes,
                              const std::function<bool(std::string_view)>& enough) const {
  for (;; bytes = std::min(4 * bytes, max_bytes)) {
    if (is_plain()) bytes = std::min<uint64_t>(bytes, source_->size() + 1);
    const std::unique_ptr<TextStream> text = stream();
    const Buffer buffer = Buffer::allocate(bytes);
    const size_t size = text->read({buffer.as<char>(), bytes});
    TextChunk chunk = {buffer.slice(0, size), 0, size < bytes};
    if (chunk.text().starts_with(kByteOrderMark)) chunk = chunk.after(kByteOrderMark.size());
    if (chunk.is_last) return {chunk, static_cast<double>(size)};
    if (bytes >= max_bytes || enough(chunk.text())) {
      return {chunk, static_cast<double>(source_->size()) * static_cast<double>(size) / text->file_bytes()};
    }
  }
}

std::vector<TextChunk> TextFile::spread_lines(uint64_t from) const {
  std::vector<TextChunk> chunks;
  if (!is_plain()) return chunks;
  const uint64_t stride = std::max<uint64_t>((source_->size() - from) / kSpreadPlaces, kSpreadBytes);
  std::vector<ByteRange> ranges;
  for (uint64_t left = source_->size() - from; left >= kSpreadBytes; left -= std::min(left, stride)) {
    ranges.insert(ranges.begin(), {from + left - kSpreadBytes, kSpreadBytes});
  }
  static_cast<void>(source_->request(ranges));
  for (const ByteRange& range : ranges) {
    const TextChunk chunk = {Buffer::allocate(range.size), range.offset};
    source_->read(range.offset, {chunk.bytes.as(), range.size});
    const size_t begin = chunk.text().find('\n');
    if (begin == std::string_view::npos) continue;
    const size_t end = range.end() == source_->size() ? range.size : chunk.text().rfind('\n') + 1;
    chunks.push_back(chunk.first(end).after(begin + 1));
  }
  return chunks;
}

Error TextFile::report(const TextFault& fault) const {
  const std::unique_ptr<TextStream> text = stream();
  const Buffer buffer = Buffer::allocate(kCountingBytes);
  // A file's lines end in LF, CR or both.
  uint64_t line_feeds = 0;
  uint64_t returns = 0;
  for (uint64_t left = fault.offset; left > 0;) {
    const std::span room(buffer.as<char>(), std::min<uint64_t>(left, kCountingBytes));
    const std::span part = room.first(text->read(room));
    line_feeds += std::ranges::count(part, '\n');
    if (line_feeds == 0) returns += std::ranges::count(part, '\r');
    left -= room.size();
  }
  const uint64_t line = 1 + (line_feeds > 0 ? line_feeds : returns);
  return Error(fault.kind, quote(source_->name()) + ", line " + std::to_string(line) + ": " + fault.cause)
      .hint(fault.hint);
}

}  // namespace rabbet
