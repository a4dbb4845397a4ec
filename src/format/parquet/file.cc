#include "format/parquet/file.h"

#include <array>

#include "base/bits.h"
#include "format/parquet/limits.h"

namespace rabbet::parquet {
namespace {

constexpr std::string_view kMagic = "PAR1";
constexpr std::string_view kEncryptedMagic = "PARE";
constexpr size_t kTailBytes = 8;  // The footer's length, then the magic.

[[noreturn]] void refuse_encrypted() { throw Error(ErrorKind::kNotSupported, "it is encrypted"); }

Error in_place(const Error& cause, const std::string& place) {
  const std::string lead = "cannot read Parquet file ";
  // A page that takes all the memory may be lying about its size.
  const bool is_about_file = cause.kind() == ErrorKind::kCorruptFile ||
                             cause.kind() == ErrorKind::kNotSupported ||
                             cause.kind() == ErrorKind::kOutOfMemory;
  if (!is_about_file || cause.message().starts_with(lead)) return cause;
  return Error(cause.kind(), lead + place + ": " + cause.message()).hint(cause.hint());
}

}  // namespace

File::File(const ByteSource& source) : name_(source.name()) {
  try {
    read_footer(source);
    schema_ = convert_schema(footer_.schema);
    if (schema_.columns.empty()) fail_corrupt("it has no columns");
    for (const RowGroup& group : footer_.row_groups) {
      if (group.chunks != schema_.leaves.size()) {
        fail_corrupt("a row group's columns do not match the schema");
      }
    }
  } catch (const Error& cause) {
    throw in_place(cause, quote(name_));
  }
}

void File::read_footer(const ByteSource& source) {
  if (source.size() == 0) fail_corrupt("it is empty");
  if (source.size() < kMagic.size() + kTailBytes) fail_corrupt("it is too short to be Parquet");
  std::array<char, kTailBytes> tail = {};
  source.read(source.size() - kTailBytes, std::as_writable_bytes(std::span(tail)));
  const std::string_view magic(tail.data() + sizeof(uint32_t), kMagic.size());
  if (magic == kEncryptedMagic) refuse_encrypted();
  if (magic != kMagic) fail_corrupt("it does not end in PAR1, so it is cut short or is not Parquet");

  const size_t size = load<uint32_t>(tail.data());
  if (size > source.size() - kTailBytes - kMagic.size()) {
    fail_corrupt("the length of its footer is impossible");
  }
  check_size("its footer", size, kMaxFooterBytes);
  data_end_ = source.size() - kTailBytes - size;
  footer_bytes_ = Buffer::allocate(size);
  source.read(data_end_, {footer_bytes_.as(), size});
  ThriftReader in(footer_bytes_.as(), size);
  footer_ = parse_footer(in);
  if (in.failed()) fail_corrupt("its footer is damaged");
  if (footer_.encrypted) refuse_encrypted();
}

ColumnChunk File::chunk(size_t row_group, size_t leaf) const try {
  const RowGroup& group = footer_.row_groups[row_group];
  const size_t position = footer_.chunk_positions[group.first_chunk + leaf];
  ThriftReader in(footer_bytes_.as() + position, footer_bytes_.size() - position);
  ColumnChunk chunk = parse_column_chunk(in);
  if (in.failed() || !chunk.has_metadata) fail_corrupt("its entry in the footer is damaged");
  if (chunk.in_other_file) throw Error(ErrorKind::kNotSupported, "its pages are in another file");
  const auto is_outside = [&](ByteRange range) {
    return range.offset > data_end_ || range.size > data_end_ - range.offset;
  };
  if (is_outside(chunk.bytes)) fail_corrupt("its pages lie outside the file");
  if (is_outside(chunk.offset_index)) chunk.offset_index = {};
  if (is_outside(chunk.column_index)) chunk.column_index = {};
  const bool repeats = schema_.leaves[leaf].max_repetition > 0;
  if (repeats ? chunk.values < group.rows : chunk.values != group.rows) {
    fail_corrupt("its number of values does not match the row group");
  }
  return chunk;
} catch (const Error& cause) {
  throw locate(cause, row_group, leaf);
}

Error File::locate(const Error& cause, size_t row_group, size_t leaf) const {
  return in_place(cause, quote(name_) + ", row group " + std::to_string(row_group) + ", column " +
                             quote(schema_.leaves[leaf].path));
}

}  // namespace rabbet::parquet
