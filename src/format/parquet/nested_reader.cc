// Reads lists, structs and maps. Only the repetition levels say where a row starts, so each leaf is decoded
// from the start of a page that the page index locates, or else of the chunk. The leaves' levels are then
// assembled into vectors.
#include <bit>
#include <deque>

#include "format/parquet/assembly.h"
#include "format/parquet/column_reader.h"
#include "format/parquet/encodings.h"
#include "format/parquet/hybrid.h"
#include "vector/reshape.h"

namespace rabbet::parquet {
namespace {

class LeafCursor {
 public:
  LeafCursor(const RowGroupSource& source, size_t leaf)
      : stream_(source, leaf), given_levels_(*source.pool) {}

  [[nodiscard]] const PageStream& stream() const { return stream_; }

  // `runs` are ranges of rows, from the cursor's on.
  EventPtr request(std::span<const RowSet> runs) {
    const bool takes_rest = runs.size() == 1 && runs.front().front() == row_ &&
                            (!stream_.is_remote() || runs.front().back() + 1 == stream_.source().rows());
    if (!takes_rest && !stream_.is_small()) {
      if (EventPtr arrival = stream_.index().load_locations()) return arrival;
    }
    stream_.read_ahead(
        takes_rest ? static_cast<double>(runs.front().size()) / (stream_.source().rows() - row_) : 0);
    if (!stream_.is_remote()) return nullptr;
    return stream_.await([&] { return is_indexed() ? want_pages(runs) : stream_.want_rest(); });
  }

  void read(RowSet run, LeafRows& out, Decompressor& decompressor) {
    if (is_indexed()) {
      const PageIndex::Location& page = stream_.index().page_of(run.front());
      if (page.first_row > row_) {
        stream_.jump_to(page);
        row_ = page.first_row;
        entry_ = entries_ = 0;
      }
    }
    advance(run.front() - row_, nullptr, decompressor);
    advance(run.size(), &out, decompressor);
    row_ = run.back() + 1;
    stream_.forget_before(nullptr);
  }

  // Says that the rows which `read` has added to are gone.
  void release_levels() { given_levels_.resize(0); }

 private:
  [[nodiscard]] bool is_indexed() { return !stream_.index().pages().empty(); }

  bool want_pages(std::span<const RowSet> runs) {
    const PageIndex& index = stream_.index();
    bool has_all = true;
    if (!stream_.dictionary()) {
      const uint64_t begin = stream_.chunk().bytes.offset;
      const uint64_t end = index.pages().front().bytes.offset;
      if (begin < end) has_all = stream_.want(PageIndex::Location{{begin, end - begin}});
      if (begin < end && has_all) has_all = stream_.find_dictionary(PageStream::Wait::kNo);
    }
    for (const RowSet& run : runs) {
      for (const auto* page = &index.page_of(run.front()); page <= &index.page_of(run.back()); ++page) {
        if (page->first_row >= row_) has_all &= stream_.want(*page);
      }
    }
    return has_all;
  }

  // Moves past `rows` rows, and adds them to `out` unless that is null.
  void advance(size_t rows, LeafRows* out, Decompressor& decompressor) {
    const bool repeats = stream_.leaf().max_repetition > 0;
    // Only in a file with a page index is a list sure to end with its page.
    const bool rows_may_span_pages = repeats && !is_indexed();
    while (entry_ < entries_ || (stream_.has_next() && (rows > 0 || rows_may_span_pages))) {
      if (entry_ == entries_) {
        Page page = stream_.next();
        if (out == nullptr && !repeats && page.header.values <= rows) {
          rows -= page.header.values;
          continue;
        }
        open(page, decompressor);
      }
      consume(entry_ + pass_rows({repetition_.as<uint8_t>() + entry_, entries_ - entry_}, rows), out);
      if (entry_ < entries_) break;
    }
    if (rows > 0) fail_corrupt("its pages hold fewer rows than the footer says");
  }

  [[nodiscard]] Buffer read_levels(const Buffer& runs, uint8_t max_level) const {
    if (max_level == 0) return Buffer::zeroed(entries_, stream_.pool());
    Buffer levels = HybridDecoder(runs, std::bit_width(max_level)).read_bytes(entries_, stream_.pool());
    uint8_t highest = 0;
    for (const uint8_t level : std::span(levels.as<uint8_t>(), entries_)) highest = std::max(highest, level);
    if (highest > max_level) fail_corrupt("a level is above the schema's highest");
    return levels;
  }

  [[nodiscard]] size_t count_values(size_t begin, size_t end) const {
    return count_level({definition_.as<uint8_t>() + begin, end - begin}, stream_.leaf().max_definition);
  }

  void open(Page& page, Decompressor& decompressor) {
    const Leaf& leaf = stream_.leaf();
    const bool is_first = entries_ == 0;
    stream_.load(page, decompressor);
    is_coded_ = page.header.is_coded();
    if (is_coded_ && !dictionary_) dictionary_.emplace(stream_, nullptr).load(decompressor);
    decompressor.finish();

    const Page::Sections sections = page.split(leaf);
    entries_ = page.header.values;
    entry_ = value_ = 0;
    // Without levels, only the values can show that there are so many entries.
    if (leaf.max_definition == 0) open_values(page, sections.values, entries_);
    definition_ = read_levels(sections.definition, leaf.max_definition);
    repetition_ = read_levels(sections.repetition, leaf.max_repetition);
    if (is_first && *repetition_.as<uint8_t>() != 0) fail_corrupt("its first value continues a row");
    if (leaf.max_definition > 0) open_values(page, sections.values, count_values(0, entries_));
  }

  void open_values(const Page& page, const Buffer& stored, size_t count) {
    if (count == 0) return;
    const Leaf& leaf = stream_.leaf();
    if (is_coded_) {
      codes_ = HybridDecoder::of_codes(stored);
    } else {
      values_ = PlainValues(leaf, to_plain(leaf, page.header.encoding, stored, count, stream_.pool()), count,
                            stream_.pool());
    }
  }

  void consume(size_t end, LeafRows* out) {
    const size_t count = count_values(entry_, end);
    if (out != nullptr) {
      // A few bytes of runs can stand for any number of NULLs in one list.
      const size_t entries = out->definition.size() + (end - entry_);
      if (entries > INT32_MAX)
        throw Error(ErrorKind::kNotSupported, "the lists of a batch of rows have more than 2^31 elements");
      given_levels_.resize(2 * entries);
      out->repetition.insert(out->repetition.end(), repetition_.as<uint8_t>() + entry_,
                             repetition_.as<uint8_t>() + end);
      out->definition.insert(out->definition.end(), definition_.as<uint8_t>() + entry_,
                             definition_.as<uint8_t>() + end);
      if (count > 0) out->values.push_back(take_values(count));
    }
    entry_ = end;
    value_ += count;
  }

  Vector take_values(size_t count) {
    if (!is_coded_) return values_.take(value_, count, stream_.pool());
    const Selection codes(Buffer::of<uint32_t>(count, stream_.pool()), count);
    codes_.read(RowSet::range(static_cast<uint32_t>(value_), count), 0, codes.data());
    dictionary_->check(codes);
    return Vector::coded(dictionary_->vector(false), codes.buffer(), count);
  }

  PageStream stream_;
  Reservation given_levels_;
  std::optional<Dictionary> dictionary_;
  uint32_t row_ = 0;
  // The present page, and the position in it.
  size_t entries_ = 0;
  size_t entry_ = 0;
  size_t value_ = 0;
  Buffer repetition_;
  Buffer definition_;
  bool is_coded_ = false;
  HybridDecoder codes_;
  PlainValues values_;
};

// Ranges that cover `rows`, and leave out the long gaps between them.
std::vector<RowSet> runs_of(RowSet rows) {
  constexpr uint32_t kMinGapRows = 256;
  if (rows.is_range()) return {rows};
  std::vector<RowSet> runs;
  size_t first = 0;
  for (size_t i = 1; i <= rows.size(); ++i) {
    if (i < rows.size() && rows[i] - rows[i - 1] <= kMinGapRows) continue;
    runs.push_back(rows.slice(first, i - first).hull());
    first = i;
  }
  return runs;
}

class NestedReader final : public ColumnReader {
 public:
  NestedReader(const RowGroupSource& source, const SchemaNode& column) : column_(column) {
    for (size_t leaf = column.first_leaf; leaf < column.end_leaf; ++leaf) cursors_.emplace_back(source, leaf);
  }

  EventPtr request(RowSet rows) override {
    if (rows.back() < end_row_) return nullptr;
    const std::vector<RowSet> runs = runs_of(rows);
    EventPtr arrival;
    for (LeafCursor& cursor : cursors_) {
      if (EventPtr event = cursor.stream().guard([&] { return cursor.request(runs); }))
        arrival = std::move(event);
    }
    return arrival;
  }

  void prepare(RowSet rows, Decompressor& decompressor) override {
    if (rows.back() < end_row_) return;
    RABBET_CHECK(rows.front() >= end_row_);
    decompressor.finish();  // An error in another column's page must not be blamed on this one.
    runs_ = runs_of(rows);
    run_positions_ = {0};
    for (const RowSet& run : runs_) run_positions_.push_back(run_positions_.back() + run.size());
    std::vector<LeafRows> leaves(cursors_.size());
    for (size_t i = 0; i < leaves.size(); ++i) {
      cursors_[i].stream().guard([&] {
        for (const RowSet& run : runs_) cursors_[i].read(run, leaves[i], decompressor);
      });
    }
    const PageStream& stream = cursors_.front().stream();
    values_ = stream.guard([&] { return assemble(column_, leaves, stream.pool()); });
    for (LeafCursor& cursor : cursors_) cursor.release_levels();
    end_row_ = rows.back() + 1;
  }

  Vector read(RowSet rows) override {
    size_t run = std::ranges::lower_bound(runs_, rows.front(), {}, &RowSet::back) - runs_.begin();
    const auto position_of = [&](uint32_t row) {
      while (runs_[run].back() < row) ++run;
      return static_cast<uint32_t>(run_positions_[run] + row - runs_[run].front());
    };
    if (rows.is_range()) return values_.slice(position_of(rows.front()), rows.size());
    const Selection positions(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) positions[i] = position_of(rows[i]);
    return gather(values_, positions);
  }

  void release(uint32_t end_row) override {
    if (end_row >= end_row_) values_ = {};
  }

 private:
  const SchemaNode& column_;
  std::deque<LeafCursor> cursors_;
  Vector values_;
  std::vector<RowSet> runs_;           // The rows that it holds.
  std::vector<size_t> run_positions_;  // Where each starts in it.
  uint32_t end_row_ = 0;
};

}  // namespace

std::unique_ptr<ColumnReader> open_nested_column(const RowGroupSource& source, const SchemaNode& column) {
  return std::make_unique<NestedReader>(source, column);
}

}  // namespace rabbet::parquet
