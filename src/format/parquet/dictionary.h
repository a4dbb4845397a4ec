#pragma once

#include <optional>
#include <string>

#include "format/parquet/pages.h"
#include "format/parquet/plain_values.h"

namespace rabbet::parquet {

// The last small dictionary that one thread saw in one column. If the next chunk's is the same, so is its
// vector, and with that whatever operators have cached about it.
struct DictionaryMemo {
  const Leaf* leaf = nullptr;
  size_t entries = 0;
  std::string page;
  DictionaryPtr vector;
};

// A chunk's dictionary page, decoded only as far as it is used.
class Dictionary {
 public:
  // `pages` has passed the dictionary page. It and `memo`, which may be null, must outlive this.
  Dictionary(PageStream& pages, DictionaryMemo* memo)
      : pages_(pages), page_(*pages.dictionary()), memo_(memo) {}

  [[nodiscard]] size_t size() const { return page_.header.values; }
  [[nodiscard]] bool has_vector() const { return vector_ != nullptr; }

  // Queues the page, or as much of it as rows before `end_row` are likely to need: writers add entries in
  // order of first use. The rest require this call, and that `decompressor` has finished since.
  void load(Decompressor& decompressor, size_t end_row = SIZE_MAX);

  // Throws unless each code is that of an entry. Returns the highest.
  uint32_t check(Rows codes) const;
  // The entries at `codes`, flat.
  Vector take(Rows codes);
  // Every entry and then, if it is or ever was asked for, a NULL.
  const DictionaryPtr& vector(bool with_null);

 private:
  [[nodiscard]] bool is_partial() const {
    return wanted_bytes_ < page_.header.uncompressed_bytes && page_.body.size() == wanted_bytes_;
  }
  PlainValues& values(size_t entries_needed);
  DictionaryPtr make_vector(bool with_null);

  PageStream& pages_;
  Page& page_;
  DictionaryMemo* memo_;
  size_t wanted_bytes_ = 0;
  std::optional<PlainValues> values_;
  std::optional<std::string> memo_key_;  // The page as it was loaded, if it is small.
  DictionaryPtr vector_;
};

}  // namespace rabbet::parquet
