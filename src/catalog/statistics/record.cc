#include "catalog/statistics/record.h"

#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zstd.h>

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace rabbet {
namespace {

constexpr std::string_view kFormat = "RBSTATS1";
constexpr size_t kHeaderBytes = kFormat.size() + sizeof(uint64_t);
constexpr size_t kMaxContentBytes = size_t{1} << 30;
constexpr size_t kMaxExpansion = ZSTD_BLOCKSIZE_MAX / 4;  // A block of one repeated byte takes four.

}  // namespace

uint64_t stable_hash(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string seal_record(std::string_view content) {
  std::string record(kFormat);
  record.resize(kHeaderBytes + ZSTD_compressBound(content.size()));
  const size_t size =
      ZSTD_compress(&record[kHeaderBytes], record.size() - kHeaderBytes, content.data(), content.size(), 1);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  record.resize(kHeaderBytes + size);
  store(&record[kFormat.size()], stable_hash(std::string_view(record).substr(kHeaderBytes)));
  return record;
}

std::string unseal_record(std::string_view record) {
  RecordReader::require(record.size() > kHeaderBytes && record.starts_with(kFormat));
  const std::string_view frame = record.substr(kHeaderBytes);
  RecordReader::require(load<uint64_t>(&record[kFormat.size()]) == stable_hash(frame));
  const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  RecordReader::require(size <= std::min(kMaxContentBytes, frame.size() * kMaxExpansion));
  std::string content(size, '\0');
  RecordReader::require(ZSTD_decompress(content.data(), size, frame.data(), frame.size()) == size);
  return content;
}

void RecordReader::require(bool is_sound) {
  if (!is_sound) throw Error(ErrorKind::kCorruptFile, "a file of the statistics store is damaged");
}

std::string_view RecordReader::take_bytes(size_t size) {
  require(size <= rest_.size());
  return std::exchange(rest_, rest_.substr(size)).substr(0, size);
}

}  // namespace rabbet
