#include "format/text/decoding.h"

#include <iconv.h>
#include <zlib-ng.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "base/buffer.h"
#include "base/error.h"
#include "base/interrupt.h"

namespace rabbet {
namespace {

constexpr size_t kInputBytes = size_t{128} << 10;

class StoredStream final : public TextStream {
 public:
  explicit StoredStream(ByteSourcePtr source) : source_(std::move(source)) {}

  size_t read(std::span<char> into) override {
    into = into.first(std::min<uint64_t>(into.size(), source_->size() - offset_));
    source_->read(offset_, std::as_writable_bytes(into));
    offset_ += into.size();
    return into.size();
  }
  [[nodiscard]] double file_bytes() const override { return static_cast<double>(offset_); }

 private:
  ByteSourcePtr source_;
  uint64_t offset_ = 0;
};

// Feeds another stream through a library's converter.
class Decoder : public TextStream {
 public:
  Decoder(std::unique_ptr<TextStream> input, std::string name)
      : input_(std::move(input)), name_(std::move(name)) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  size_t read(std::span<char> into) final {
    size_t filled = 0;
    while (filled < into.size() && (!output_.empty() || decode_more())) {
      const size_t bytes = std::min(output_.size(), into.size() - filled);
      std::memcpy(into.data() + filled, output_.data(), bytes);
      output_ = output_.subspan(bytes);
      filled += bytes;
    }
    return filled;
  }

  [[nodiscard]] double file_bytes() const final {
    const auto share = [](uint64_t total, size_t unused) {
      return 1 - static_cast<double>(unused) / std::max<double>(total, 1);
    };
    return input_->file_bytes() * share(taken_, unread_.size()) * share(made_, output_.size());
  }

 protected:
  // Takes bytes off the front of both. Returns whether the input could end where it has got to.
  virtual bool convert(std::span<char>& input, std::span<char>& room) = 0;

  // At the end of the input.
  virtual void flush(std::span<char>& /*room*/) {}

  [[noreturn]] void fail(const std::string& cause) const {
    throw Error(ErrorKind::kCorruptFile, "cannot read " + quote(name_) + ": " + cause);
  }

 private:
  bool decode_more() {
    while (true) {
      const size_t before = unread_.size();
      std::span room(output_buffer_.as<char>(), kInputBytes);
      const bool could_end = convert(unread_, room);
      output_ = {output_buffer_.as<char>(), room.data()};
      made_ += output_.size();
      if (output_.empty() && unread_.size() == before) {
        if (refill()) continue;
        if (!complete_ || !unread_.empty()) fail("it is cut short");
        flush(room);
        output_ = {output_buffer_.as<char>(), room.data()};
        return !output_.empty();
      }
      complete_ = could_end;
      if (!output_.empty()) return true;
    }
  }

  bool refill() {
    char* buffer = input_buffer_.as<char>();
    const size_t kept = unread_.size();
    std::memmove(buffer, unread_.data(), kept);
    check_interrupt();
    const size_t added = input_->read({buffer + kept, kInputBytes - kept});
    unread_ = {buffer, kept + added};
    taken_ += added;
    return added > 0;
  }

  std::unique_ptr<TextStream> input_;
  std::string name_;
  Buffer input_buffer_ = Buffer::allocate(kInputBytes);
  Buffer output_buffer_ = Buffer::allocate(kInputBytes);
  std::span<char> unread_{input_buffer_.as<char>(), size_t{0}};
  std::span<char> output_;
  uint64_t taken_ = 0;
  uint64_t made_ = 0;
  bool complete_ = true;
};

class GzipDecoder final : public Decoder {
 public:
  GzipDecoder(std::unique_ptr<TextStream> input, std::string name)
      : Decoder(std::move(input), std::move(name)) {
    constexpr int kGzipHeader = 16;
    if (zng_inflateInit2(&state_, MAX_WBITS + kGzipHeader) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecoder() override { zng_inflateEnd(&state_); }

 private:
  bool convert(std::span<char>& input, std::span<char>& room) override {
    state_.next_in = reinterpret_cast<const uint8_t*>(input.data());
    state_.avail_in = input.size();
    state_.next_out = reinterpret_cast<uint8_t*>(room.data());
    state_.avail_out = room.size();
    const int status = zng_inflate(&state_, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) fail("its gzip data is damaged");
    input = input.last(state_.avail_in);
    room = room.last(state_.avail_out);
    if (status == Z_STREAM_END) zng_inflateReset(&state_);  // Another member may follow.
    return status == Z_STREAM_END;
  }

  zng_stream state_ = {};
};

class ZstdDecoder final : public Decoder {
 public:
  ZstdDecoder(std::unique_ptr<TextStream> input, std::string name)
      : Decoder(std::move(input), std::move(name)), state_(ZSTD_createDCtx()) {
    if (state_ == nullptr) throw std::bad_alloc();
  }
  ~ZstdDecoder() override { ZSTD_freeDCtx(state_); }

 private:
  bool convert(std::span<char>& input, std::span<char>& room) override {
    ZSTD_inBuffer in = {input.data(), input.size(), 0};
    ZSTD_outBuffer out = {room.data(), room.size(), 0};
    const size_t status = ZSTD_decompressStream(state_, &out, &in);
    if (ZSTD_isError(status) != 0) fail(std::string("zstd says: ") + ZSTD_getErrorName(status));
    input = input.subspan(in.pos);
    room = room.subspan(out.pos);
    return status == 0;
  }

  ZSTD_DCtx* state_;
};

class CharsetDecoder final : public Decoder {
 public:
  CharsetDecoder(std::unique_ptr<TextStream> input, std::string name, std::string encoding)
      : Decoder(std::move(input), std::move(name)),
        encoding_(std::move(encoding)),
        state_(iconv_open("UTF-8", encoding_.c_str())) {
    if (state_ == reinterpret_cast<iconv_t>(-1)) {
      throw Error(ErrorKind::kBind, "there is no encoding " + quote(encoding_))
          .hint("Common ones are 'latin1', 'cp1252', 'utf-16', 'shift_jis' and 'gbk'.");
    }
  }
  ~CharsetDecoder() override { iconv_close(state_); }

 private:
  bool convert(std::span<char>& input, std::span<char>& room) override {
    char* in = input.data();
    char* out = room.data();
    size_t in_left = input.size();
    size_t out_left = room.size();
    const size_t status = iconv(state_, &in, &in_left, &out, &out_left);
    if (status == static_cast<size_t>(-1) && errno == EILSEQ)
      fail("it holds bytes that are not " + encoding_);
    input = input.last(in_left);
    room = room.last(out_left);
    return true;
  }

  // Some character sets hold a letter back, in case an accent follows.
  void flush(std::span<char>& room) override {
    char* out = room.data();
    size_t out_left = room.size();
    iconv(state_, nullptr, nullptr, &out, &out_left);
    room = room.last(out_left);
  }

  std::string encoding_;
  iconv_t state_;
};

// Null unless `head` starts a kind of file that is often mistaken for readable text.
const char* name_other_packing(std::string_view head) {
  if (head.starts_with("BZh") && head.ends_with("1AY&")) return "bzip2 data";
  if (head.starts_with("\3757zXZ")) return "xz data";
  if (head.starts_with("\x04\x22\x4D\x18")) return "LZ4 data";
  return head.starts_with("PK\x03\x04") ? "a ZIP archive or a workbook" : nullptr;
}

}  // namespace

TextCompression find_compression(const ByteSource& source) {
  std::array<char, 8> head{};
  if (source.size() == 0) return TextCompression::kNone;
  source.read(0,
              std::as_writable_bytes(std::span(head).first(std::min<uint64_t>(head.size(), source.size()))));
  if (const char* packing = name_other_packing({head.data(), head.size()})) {
    throw Error(ErrorKind::kNotSupported, "cannot read " + quote(source.name()) + ": it is " + packing)
        .hint("Text can be plain, or compressed with gzip or zstd.");
  }
  uint32_t magic = 0;
  std::memcpy(&magic, head.data(), sizeof(magic));
  if ((magic & 0xFFFF) == 0x8B1F) return TextCompression::kGzip;
  const bool is_skippable_frame = (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
  return magic == ZSTD_MAGICNUMBER || is_skippable_frame ? TextCompression::kZstd : TextCompression::kNone;
}

std::unique_ptr<TextStream> open_text_stream(ByteSourcePtr source, TextCompression compression,
                                             const std::string& encoding) {
  const std::string name = source->name();
  std::unique_ptr<TextStream> stream = std::make_unique<StoredStream>(std::move(source));
  if (compression == TextCompression::kGzip) stream = std::make_unique<GzipDecoder>(std::move(stream), name);
  if (compression == TextCompression::kZstd) stream = std::make_unique<ZstdDecoder>(std::move(stream), name);
  if (!encoding.empty()) stream = std::make_unique<CharsetDecoder>(std::move(stream), name, encoding);
  return stream;
}

}  // namespace rabbet
