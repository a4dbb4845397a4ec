// Cuts a file into chunks of whole records, for several threads to parse.
//
// Where a record ends depends on all the text before it, since a line break may be quoted. So threads read
// blocks of a fixed size side by side, and then take turns for one short step: each puts the rest of the
// block before in front of its own, finds its last whole record, and leaves what follows for the next.
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>

#include "format/text/text_file.h"
#include "rabbet/snapshot.h"

namespace rabbet {

// Where a file's records are, and how to tell them apart.
struct RecordLayout {
  uint64_t begin = 0;
  // How many bytes at the front of a text are whole records. The text starts with a record.
  std::function<size_t(std::string_view)> cut;
  // The fault of a record that reaches `max_record_bytes`, but for its offset.
  TextFault too_long;
  size_t max_record_bytes = 0;
};

class ChunkReader {
 public:
  // Gives the file's text from any view of its bytes.
  using TextOf = std::function<TextFile(ByteSourcePtr)>;

  // `layout` must outlive the reader. The methods that take `io` count their reads in it, unless it is null.
  ChunkReader(ByteSourcePtr source, TextOf text_of, const RecordLayout& layout, size_t block_bytes);

  [[nodiscard]] const TextFile& file() const { return file_; }

  // These three are for one thread at a time.
  [[nodiscard]] bool has_unclaimed() const;
  // Asks for the next block and some after it. Null if it can be read without waiting.
  [[nodiscard]] EventPtr request(IoFigures* io) const;
  [[nodiscard]] size_t claim() { return claimed_++; }

  // Safe from any thread. Call it straight after `claim`, for it waits until the blocks before have had their
  // turn. Gives nothing if no record ends in the block. Throws a TextFault for a record that is too long.
  std::optional<TextChunk> read(size_t block, IoFigures* io);

 private:
  [[nodiscard]] ByteRange range_of(size_t block) const;
  void await_turn(size_t block);
  size_t read_stream(std::span<char> into, IoFigures* io);
  std::optional<TextChunk> join(const Buffer& buffer, size_t size, bool is_last);

  ByteSourcePtr source_;
  TextOf text_of_;
  TextFile file_;
  const RecordLayout& layout_;
  size_t block_bytes_;
  size_t block_count_ = 0;  // Of a plain file.
  size_t claimed_ = 0;
  std::atomic<bool> ended_ = false;

  std::mutex mutex_;
  std::condition_variable_any turn_changed_;
  size_t turn_ = 0;
  std::exception_ptr failure_;

  // These belong to the thread whose turn it is.
  IoFigures streamed_;  // What the stream has read in this turn.
  std::unique_ptr<TextStream> stream_;
  std::vector<Buffer> rest_;  // The text since the last whole record.
  size_t rest_bytes_ = 0;
  size_t searched_bytes_ = 0;  // So much of the rest is known to hold no whole record.
  uint64_t rest_offset_;
};

}  // namespace rabbet
