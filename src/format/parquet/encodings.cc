#include "format/parquet/encodings.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/bits.h"
#include "base/error.h"
#include "format/parquet/hybrid.h"
#include "format/parquet/limits.h"

namespace rabbet::parquet {
namespace {

constexpr size_t kLengthBytes = sizeof(uint32_t);

[[noreturn]] void fail_short() { fail_corrupt("a page's values end early"); }

// Takes pieces off the front of a page.
class PageInput {
 public:
  explicit PageInput(const Buffer& page) : next_(page.as<uint8_t>()), left_(page.size()) {}

  [[nodiscard]] size_t left() const { return left_; }
  const uint8_t* take(uint64_t bytes) {
    if (bytes > left_) fail_short();
    left_ -= bytes;
    return std::exchange(next_, next_ + bytes);
  }
  uint64_t varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint64_t part = *take(1);
      value |= (part & 127) << shift;
      if (part < 128) return value;
    }
    fail_corrupt("a page holds a number that is too long");
  }
  // In two's complement.
  uint64_t zigzag() {
    const uint64_t value = varint();
    return (value >> 1) ^ -(value & 1);
  }

 private:
  const uint8_t* next_;
  size_t left_;
};

// Adds `count` packed differences to `value`, one after another. The sums wrap, as the format says.
template <typename T>
T* add_deltas(const uint8_t* packed, size_t width, size_t count, T least, T value, T* out) {
  constexpr size_t kMaxWordBits = 57;
  const auto mask = static_cast<T>((UInt128{1} << width) - 1);
  for (size_t bit = 0, i = 0; i < count; ++i, bit += width) {
    const T delta = width <= kMaxWordBits ? static_cast<T>(load<uint64_t>(packed + bit / 8) >> (bit % 8))
                                          : static_cast<T>(load<UInt128>(packed + bit / 8) >> (bit % 8));
    *out++ = value += least + (delta & mask);
  }
  return out;
}

template <typename T>
Buffer decode_deltas(PageInput& in, size_t count, MemoryPool* pool) {
  constexpr uint64_t kMaxBlockValues = 1 << 24;
  const uint64_t block_values = in.varint();
  const uint64_t miniblocks = in.varint();
  if (block_values > kMaxBlockValues || miniblocks == 0 || miniblocks > block_values ||
      block_values % (8 * miniblocks) != 0) {
    fail_corrupt("a delta page has an impossible block size");
  }
  if (in.varint() != count) fail_corrupt("a delta page's count differs from its header's");
  const size_t miniblock_values = block_values / miniblocks;
  if (count > 1 && ceil_div(count - 1, block_values) > in.left()) fail_short();

  check_size("a page", count * sizeof(T), kMaxPageBytes);
  Buffer values = Buffer::of<T>(count, pool);
  T* out = values.as<T>();
  const T* const end = out + count;
  *out++ = static_cast<T>(in.zigzag());
  while (out < end) {
    const auto least = static_cast<T>(in.zigzag());
    const uint8_t* widths = in.take(miniblocks);
    for (size_t i = 0; i < miniblocks && out < end; ++i) {
      if (widths[i] > 64) fail_corrupt("a delta page's values are wider than 64 bits");
      const size_t wanted = std::min<size_t>(miniblock_values, end - out);
      // The last miniblock is padded, unless the page ends there.
      const size_t bytes =
          std::max(ceil_div(wanted * widths[i], 8), std::min(miniblock_values * widths[i] / 8, in.left()));
      out = add_deltas<T>(in.take(bytes), widths[i], wanted, least, out[-1], out);
    }
  }
  return values;
}

// Each string is a prefix of the one before it, if `shared` is there, and then bytes of its own.
Buffer decode_strings(const Leaf& leaf, PageInput& in, const Buffer& shared, size_t count, MemoryPool* pool) {
  const Buffer own = decode_deltas<uint32_t>(in, count, pool);
  const size_t length_bytes = leaf.value_bytes == 0 ? kLengthBytes : 0;
  const auto shared_bytes = [&](size_t i) -> uint64_t { return shared ? shared.as<uint32_t>()[i] : 0; };
  uint64_t total = 0;
  uint64_t own_total = 0;
  for (uint64_t i = 0, previous = 0; i < count; ++i) {
    if (shared_bytes(i) > previous) fail_corrupt("a string shares more than the one before it holds");
    previous = shared_bytes(i) + own.as<uint32_t>()[i];
    if (length_bytes == 0 && previous != leaf.value_bytes) {
      fail_corrupt("a value of fixed length has another");
    }
    own_total += own.as<uint32_t>()[i];
    total += length_bytes + previous;
    if (own_total > in.left()) fail_short();
    check_size("a page", total, kMaxPageBytes);
  }
  Buffer plain = Buffer::allocate(total, pool);
  std::byte* out = plain.as();
  const std::byte* previous = out;
  for (size_t i = 0; i < count; ++i) {
    const size_t own_bytes = own.as<uint32_t>()[i];
    store(out, static_cast<uint32_t>(shared_bytes(i) + own_bytes));
    out += length_bytes;
    std::memcpy(out, previous, shared_bytes(i));
    std::memcpy(out + shared_bytes(i), in.take(own_bytes), own_bytes);
    previous = std::exchange(out, out + shared_bytes(i) + own_bytes);
  }
  return plain;
}

Buffer join_byte_streams(const Buffer& streams, size_t width, size_t count, MemoryPool* pool) {
  if (streams.size() / width < count) fail_short();
  const size_t stride = streams.size() / width;
  Buffer plain = Buffer::allocate(count * width, pool);
  const auto join = [&, in = streams.as(), out = plain.as()](auto bytes) {
    for (size_t i = 0; i < count; ++i) {
      for (size_t k = 0; k < bytes; ++k) out[i * bytes + k] = in[k * stride + i];
    }
  };
  switch (width) {
    case 4: join(std::integral_constant<size_t, 4>()); break;
    case 8: join(std::integral_constant<size_t, 8>()); break;
    default: join(width);
  }
  return plain;
}

Buffer unpack_booleans(const Buffer& bits, size_t count, MemoryPool* pool) {
  if (bits.size() < ceil_div(count, 8)) fail_short();
  Buffer bytes = Buffer::allocate(count, pool);
  for (size_t i = 0; i < ceil_div(count, 8); ++i) {
    // Byte k keeps bit k alone, and the addition carries that to its top.
    const uint64_t spread = (bits.as<uint8_t>()[i] * 0x0101010101010101ULL) & 0x8040201008040201ULL;
    store(bytes.as() + 8 * i, ((spread + 0x7F7F7F7F7F7F7F7FULL) >> 7) & 0x0101010101010101ULL);
  }
  return bytes;
}

Buffer decode_boolean_runs(const Buffer& page, size_t count, MemoryPool* pool) {
  if (page.size() < kLengthBytes) fail_short();
  return HybridDecoder(page.slice(kLengthBytes, page.size() - kLengthBytes), 1).read_bytes(count, pool);
}

}  // namespace

Buffer to_plain(const Leaf& leaf, PageEncoding encoding, Buffer encoded, size_t count, MemoryPool* pool) {
  if (count == 0) return encoded;
  const Storage storage = leaf.storage;
  const bool is_bytes = storage == Storage::kByteArray || storage == Storage::kFixedBytes;
  PageInput in(encoded);
  switch (encoding) {
    case PageEncoding::kPlain:
      return storage == Storage::kBoolean ? unpack_booleans(encoded, count, pool) : encoded;
    case PageEncoding::kRle:
      if (storage == Storage::kBoolean) return decode_boolean_runs(encoded, count, pool);
      break;
    case PageEncoding::kDeltaBinaryPacked:
      if (storage == Storage::kInt32) return decode_deltas<uint32_t>(in, count, pool);
      if (storage == Storage::kInt64) return decode_deltas<uint64_t>(in, count, pool);
      break;
    case PageEncoding::kDeltaLengthByteArray:
      if (is_bytes) return decode_strings(leaf, in, {}, count, pool);
      break;
    case PageEncoding::kDeltaByteArray:
      if (is_bytes) return decode_strings(leaf, in, decode_deltas<uint32_t>(in, count, pool), count, pool);
      break;
    case PageEncoding::kByteStreamSplit:
      if (leaf.value_bytes > 0 && storage != Storage::kBoolean) {
        return join_byte_streams(encoded, leaf.value_bytes, count, pool);
      }
      break;
    default:
      throw Error(ErrorKind::kNotSupported,
                  "encoding " + std::to_string(static_cast<uint32_t>(encoding)) + " is not supported");
  }
  fail_corrupt("a page's encoding does not suit its type");
}

}  // namespace rabbet::parquet
