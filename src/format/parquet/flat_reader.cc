// Reads a column that is not nested. Each of its pages says how many rows it has, so pages without a wanted
// row are never read, and within a page values are picked by position.
#include "format/parquet/column_reader.h"
#include "format/parquet/encodings.h"
#include "format/parquet/flat_pages.h"
#include "format/parquet/kernels.h"
#include "vector/reshape.h"

namespace rabbet::parquet {
namespace {

// So few entries stay coded however few rows are wanted.
constexpr size_t kTinyDictionary = 64;
// Numbers gain from codes only while work on the entries stays in the first-level cache.
constexpr size_t kMaxCodedNumbers = 4096;
// Testing a number costs little more than looking up its code's result.
constexpr size_t kRowsPerTestedNumber = 3;
// With a row in this many wanted, decoding all rows around the NULLs beats locating each.
constexpr size_t kSpreadRatio = 8;
// With fewer rows than this wanted, or a row in this many, a page is decompressed only as far as they lie.
constexpr size_t kFewRows = 1024;

class FlatReader final : public ColumnReader {
 public:
  FlatReader(const RowGroupSource& source, size_t leaf, DictionaryMemo* memo)
      : pages_(source, leaf),
        stream_(pages_.stream()),
        memo_(memo),
        holds_strings_(stream_.leaf().type.physical() == Physical::kString) {}

  EventPtr request(RowSet rows) override { return pages_.request(rows); }

  void prepare(RowSet rows, Decompressor& decompressor) override {
    stream_.guard([&] {
      prepared_rows_ = rows.size();
      std::optional<uint32_t> last_coded_row;
      const bool are_few = rows.size() < kFewRows || !rows.is_denser_than(kFewRows);
      pages_.for_each(rows, [&](DataPage& page, RowSet part) {
        page.is_wanted = true;
        if (!page.page.body) {
          load(page, decompressor, are_few ? bytes_to_reach(page, part.back()) : SIZE_MAX);
        } else if (page.is_partial && bytes_to_reach(page, part.back()) > page.page.body.size()) {
          load(page, decompressor, SIZE_MAX);
        }
        if (page.is_coded()) last_coded_row = part.back();
      });
      if (!last_coded_row) return;
      if (!dictionary_) dictionary_.emplace(stream_, memo_);
      dictionary_->load(decompressor, size_t{*last_coded_row} + 1);
    });
  }

  Vector read(RowSet rows) override {
    return stream_.guard([&] {
      const size_t coded = count_coded(rows);
      if (coded == rows.size()) return read_coded(rows);
      std::vector<Vector> pieces;
      if (coded > 0) pieces.push_back(read_coded(rows.slice(0, coded)));
      pages_.for_each(rows.slice(coded), [&](DataPage& page, RowSet part) {
        pieces.push_back(page.is_coded() ? read_coded(part)
                                         : read_plain(open_through(page, part.back()), part));
      });
      return concatenate(stream_.leaf().type, pieces);
    });
  }

  void release(uint32_t end_row) override { pages_.release(end_row); }

  FlatPages* pages() override { return &pages_; }

  EventPtr prepare_dictionary(size_t rows, Decompressor& decompressor) override {
    if (!stream_.chunk().is_all_coded || stream_.is_small()) return nullptr;
    return stream_.guard([&] {
      const auto is_worth_testing = [&] {
        const std::optional<Page>& page = stream_.dictionary();
        return page && (rows == 0 || rows >= rows_to_test(page->header.values));
      };
      EventPtr arrival = stream_.await([&] {
        return stream_.find_dictionary(PageStream::Wait::kNo) &&
               (!is_worth_testing() || stream_.want(*stream_.dictionary()));
      });
      if (arrival || !is_worth_testing()) return arrival;
      if (!dictionary_) dictionary_.emplace(stream_, memo_);
      dictionary_->load(decompressor);
      has_all_values_ = true;
      const Leaf& leaf = stream_.leaf();
      has_null_codes_ |=
          leaf.max_definition > 0 && (!leaf.is_column || stream_.chunk().statistics.null_count != 0);
      return arrival;
    });
  }

  DictionaryPtr all_values() override {
    return has_all_values_ ? stream_.guard([&] { return dictionary_->vector(has_null_codes_); }) : nullptr;
  }

  CodedRows find_coded(RowSet rows) override {
    return stream_.guard([&]() -> CodedRows {
      const size_t coded = count_coded(rows);
      if (coded == 0) return {};
      if (coded < rows_to_test(dictionary_->size()) && !dictionary_->has_vector()) return {};
      return {dictionary_vector(), coded};
    });
  }

  void read_codes(RowSet rows, uint32_t* out) override {
    stream_.guard([&] { decode_codes(rows, out); });
  }

 private:
  // From how many rows on it is cheaper to test the entries.
  [[nodiscard]] size_t rows_to_test(size_t entries) const {
    return entries * (holds_strings_ ? 1 : kRowsPerTestedNumber);
  }

  // Snappy can stop early. Values may differ in length, and the levels may come first, so there is a margin.
  [[nodiscard]] size_t bytes_to_reach(const DataPage& page, uint32_t row) const {
    constexpr size_t kMarginBytes = 4096;
    const PageHeader& header = page.page.header;
    if (stream_.chunk().codec != Codec::kSnappy || !header.is_compressed ||
        header.encoding != PageEncoding::kPlain || stream_.leaf().storage == Storage::kBoolean) {
      return SIZE_MAX;
    }
    const size_t size =
        header.uncompressed_bytes - std::min(header.uncompressed_bytes, header.definition_bytes);
    const size_t bytes = size * (row - page.first_row + 1) / header.values + size / 32 + kMarginBytes;
    return bytes < size ? bytes : SIZE_MAX;
  }

  void load(DataPage& page, Decompressor& decompressor, size_t wanted_bytes) {
    stream_.load(page.page, decompressor, wanted_bytes);
    page.is_partial = page.page.body.size() == wanted_bytes;
    page.is_open = false;
  }

  // Loads the rest of a partial page, if the margin was too small for `row`.
  DataPage& open_through(DataPage& page, uint32_t row) {
    if (!page.is_partial) return open(page);
    if (page.page.has_all_levels(stream_.leaf())) {
      const uint32_t end = row - page.first_row + 1;
      const PageValidity& validity = open(page).validity;
      // A NULL row is given the position of the next value.
      if (page.values.size() > (validity.has_nulls() ? validity.values_before(end) : end)) return page;
    }
    Decompressor decompressor;
    load(page, decompressor, SIZE_MAX);
    decompressor.finish();
    return open(page);
  }

  DataPage& open(DataPage& page) {
    if (page.is_open) return page;
    const Leaf& leaf = stream_.leaf();
    const Page::Sections sections = page.page.split(leaf);
    size_t count = page.page.header.values;
    if (leaf.max_definition > 0) {
      page.validity =
          PageValidity(sections.definition, leaf.max_definition, page.page.header.values, stream_.pool());
      count = page.validity.value_count();
    }
    if (page.is_coded()) {
      if (count > 0) page.codes = HybridDecoder::of_codes(sections.values);
      has_null_codes_ |= page.validity.has_nulls();
    } else {
      page.values = PlainValues(
          leaf, to_plain(leaf, page.page.header.encoding, sections.values, count, stream_.pool()), count,
          stream_.pool(), page.is_partial ? PlainValues::Extent::kPrefix : PlainValues::Extent::kWhole);
    }
    page.is_open = true;
    return page;
  }

  size_t count_coded(RowSet rows) {
    size_t count = 0;
    while (count < rows.size()) {
      const DataPage& page = pages_.page_of(rows[count]);
      if (!page.is_coded()) break;
      count += rows.slice(count).before(page.end_row()).size();
    }
    return count;
  }

  // Looks at all prepared pages first, so that the dictionary need not be made again for a later NULL.
  const DictionaryPtr& dictionary_vector() {
    if (!has_null_codes_ && stream_.leaf().max_definition > 0) {
      std::deque<DataPage>& held = pages_.held();
      for (auto page = held.rbegin(); page != held.rend() && page->end_row() > surveyed_rows_; ++page) {
        if (page->page.body && page->is_coded()) open(*page);
      }
      if (!held.empty()) surveyed_rows_ = held.back().end_row();
    }
    return dictionary_->vector(has_null_codes_);
  }

  [[nodiscard]] bool stays_coded() const {
    const size_t entries = dictionary_->size();
    if (entries <= kTinyDictionary) return true;
    if (holds_strings_) return entries <= prepared_rows_ || dictionary_->has_vector();
    return entries <= kMaxCodedNumbers && entries * kRowsPerTestedNumber <= prepared_rows_;
  }

  Vector read_coded(RowSet rows) {
    const Selection codes(rows.size());
    if (stays_coded()) {
      decode_codes(rows, codes.data());
      return Vector::coded(dictionary_vector(), codes.buffer(), rows.size());
    }
    if (!decode_codes(rows, codes.data())) return dictionary_->take(codes);
    Buffer validity = Buffer::allocate(rows.size());
    clear_null_codes(codes.data(), validity.as<uint8_t>(), rows.size(), null_code());
    Vector values = dictionary_->take(codes);
    values.set_validity(std::move(validity));
    return values;
  }

  [[nodiscard]] uint32_t null_code() const { return static_cast<uint32_t>(dictionary_->size()); }

  // Writes checked codes, and returns whether any may be the NULL code.
  bool decode_codes(RowSet rows, uint32_t* out) {
    bool has_nulls = false;
    pages_.for_each(rows, [&](DataPage& page, RowSet part) {
      if (open(page).validity.has_nulls()) {
        decode_codes_with_nulls(page, part, out);
        has_nulls = true;
      } else {
        page.codes.read(part, page.first_row, out);
        dictionary_->check({out, part.size()});
      }
      out += part.size();
    });
    return has_nulls;
  }

  void decode_codes_with_nulls(DataPage& page, RowSet rows, uint32_t* out) {
    const Selection scratch(rows.size());
    if (page.validity.value_count() == 0) {
      std::fill_n(out, rows.size(), null_code());
    } else if (rows.is_range()) {
      const uint32_t first_row = rows.front() - page.first_row;
      const uint32_t first = page.validity.values_before(first_row);
      const size_t count =
          page.validity.values_before(static_cast<uint32_t>(first_row + rows.size())) - first;
      page.codes.read(RowSet::range(first, count), 0, scratch.data());
      dictionary_->check({scratch.data(), count});
      page.validity.spread(scratch.data(), first_row, rows.size(), null_code(), out);
    } else if (rows.is_denser_than(kSpreadRatio)) {
      read_and_compact(rows, out,
                       [&](RowSet range, uint32_t* all) { decode_codes_with_nulls(page, range, all); });
    } else {
      const Buffer validity = Buffer::allocate(rows.size());
      page.validity.locate(rows, page.first_row, scratch.data(), validity.as<uint8_t>());
      page.codes.read(RowSet::list(scratch), 0, out);
      dictionary_->check({out, rows.size()});
      set_null_codes(out, validity.as<uint8_t>(), rows.size(), null_code());
    }
  }

  [[nodiscard]] Vector read_plain(DataPage& page, RowSet rows) const {
    if (page.values.size() == 0) return Vector::nulls(stream_.leaf().type, rows.size());
    if (!page.validity.has_nulls() && rows.is_range()) {
      return page.values.take(rows.front() - page.first_row, rows.size());
    }
    const Selection positions(rows.size());
    Buffer validity;
    if (page.validity.has_nulls()) {
      validity = Buffer::allocate(rows.size());
      page.validity.locate(rows, page.first_row, positions.data(), validity.as<uint8_t>());
    } else {
      std::transform(rows.data(), rows.data() + rows.size(), positions.data(),
                     [base = page.first_row](uint32_t row) { return row - base; });
    }
    Vector values = page.values.take(positions);
    values.set_validity(std::move(validity));
    return values;
  }

  FlatPages pages_;
  PageStream& stream_;
  DictionaryMemo* memo_;
  bool holds_strings_;
  std::optional<Dictionary> dictionary_;
  uint32_t surveyed_rows_ = 0;  // In the pages that have been looked at for NULLs.
  size_t prepared_rows_ = 0;
  bool has_null_codes_ = false;
  bool has_all_values_ = false;
};

}  // namespace

std::unique_ptr<ColumnReader> open_flat_column(const RowGroupSource& source, size_t leaf,
                                               DictionaryMemo* memo) {
  return std::make_unique<FlatReader>(source, leaf, memo);
}

}  // namespace rabbet::parquet
