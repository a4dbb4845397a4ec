#include "catalog/arrow/streamed_table.h"

#include <algorithm>
#include <exception>
#include <mutex>
#include <numeric>

#include "catalog/arrow/columns.h"
#include "catalog/scan_sieve.h"

namespace rabbet {
namespace {

constexpr size_t kBatchesPerMorsel = 8;
constexpr size_t kMaxKeptBytes = size_t{256} << 20;
// So many that a join builds on its other side.
constexpr uint64_t kRowsIfUnknown = 100'000'000;

// The record batches of one stream, by number. Safe to use from any thread.
class Feed {
 public:
  // `indexes` says which of the table's columns the stream has. Without a `pool`, no batch is kept.
  Feed(std::unique_ptr<ArrowStreamReader> reader, std::vector<size_t> indexes, MemoryPool* pool)
      : reader_(std::move(reader)),
        indexes_(std::move(indexes)),
        columns_(record_columns(reader_->schema())) {
    if (columns_.size() != indexes_.size()) {
      throw Error(ErrorKind::kInvalidInput, "an Arrow stream does not have the columns that were asked for");
    }
    if (pool == nullptr) return;
    kept_bytes_.emplace(*pool);
    max_kept_bytes_ = std::min(kMaxKeptBytes, pool->limit_bytes() / 8);
  }

  [[nodiscard]] size_t position_of(size_t index) const {
    return std::ranges::find(indexes_, index) - indexes_.begin();
  }
  [[nodiscard]] const ArrowColumn& column(size_t position) const { return columns_[position]; }

  // Null at the end. Each caller asks for the numbers in order.
  ArrowArrayPtr records(size_t number) {
    const std::scoped_lock lock(mutex_);
    if (number < kept_.size()) return kept_[number];
    if (number < drawn_) {
      throw Error(ErrorKind::kInvalidInput,
                  "an Arrow stream has already been read, and was too large to keep")
          .hint("To read it more than once, register it anew and copy it with CREATE TABLE ... AS.");
    }
    if (failure_) throw Error(*failure_);
    ArrowArrayPtr records = reader_ ? draw() : nullptr;
    if (!records) {
      reader_.reset();
      return nullptr;
    }
    ++drawn_;
    if (kept_bytes_) keep(records);
    return records;
  }

 private:
  // After a failure a stream may seem to end, or go on without the rows that failed.
  ArrowArrayPtr draw() {
    try {
      return next_records(*reader_);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::kInterrupted) failure_ = error;
      throw;
    }
  }

  void keep(const ArrowArrayPtr& records) {
    constexpr size_t kBytesPerArray = 256;
    size_t bytes = 0;
    for (size_t i = 0; i < columns_.size(); ++i)
      bytes += kBytesPerArray + columns_[i].bytes_of(*records->children[i]);
    try {
      if (kept_bytes_->bytes() + bytes <= max_kept_bytes_) {
        kept_bytes_->grow(bytes);
        kept_.push_back(records);
        return;
      }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first scan can do without them.
    }
    kept_.clear();
    kept_bytes_.reset();
  }

  std::mutex mutex_;
  std::unique_ptr<ArrowStreamReader> reader_;  // Null after the end.
  const std::vector<size_t> indexes_;
  const std::vector<ArrowColumn> columns_;
  size_t drawn_ = 0;
  std::optional<Error> failure_;
  std::vector<ArrowArrayPtr> kept_;
  std::optional<Reservation> kept_bytes_;
  size_t max_kept_bytes_ = 0;
};

// Gives a feed that has at least these columns.
using OpenFeed = std::function<std::shared_ptr<Feed>(std::vector<size_t> indexes)>;

class StreamedScan final : public TableScan {
 public:
  StreamedScan(const Table& table, const OpenFeed& open_feed, ScanRequest request)
      : table_(table), open_feed_(open_feed), request_(std::move(request)) {}

  [[nodiscard]] size_t max_cursors() const override {
    return std::max<size_t>(request_.tasks, table_.row_count() / (request_.batch_rows * kBatchesPerMorsel));
  }
  std::unique_ptr<ScanCursor> open() override { return std::make_unique<Cursor>(*this); }

 private:
  struct Stretch {
    ArrowArrayPtr records;
    size_t begin = 0;
    size_t end = 0;
    uint64_t sequence = 0;
  };

  class Cursor final : public ScanCursor {
   public:
    explicit Cursor(StreamedScan& scan) : scan_(scan), sieve_(scan.request_) {}

    std::variant<Batch, EventPtr, Finished> next() override {
      if (rest_.begin == rest_.end) rest_ = scan_.claim();
      if (!rest_.records) return Finished{};
      Batch batch{.rows = std::min(rest_.end - rest_.begin, scan_.request_.batch_rows),
                  .sequence = rest_.sequence};
      for (const size_t position : scan_.positions_) {
        batch.columns.push_back(
            scan_.feed_->column(position).importer().read(*rest_.records->children[position], rest_.records,
                                                          rest_.records->offset + rest_.begin, batch.rows));
      }
      rest_.begin += batch.rows;
      return sieve_.sift(std::move(batch));
    }

   private:
    StreamedScan& scan_;
    ScanSieve sieve_;
    Stretch rest_;
  };

  // Without records at the end.
  Stretch claim() {
    const std::scoped_lock lock(mutex_);
    if (has_failed_) return {};  // The task that met the failure ends the query.
    has_failed_ = true;
    if (!feed_) open_feed();
    if (unclaimed_.begin == unclaimed_.end) {
      unclaimed_.records = feed_->records(next_number_);
      unclaimed_.begin = 0;
      unclaimed_.end = unclaimed_.records ? unclaimed_.records->length : 0;
      if (unclaimed_.records) ++next_number_;
    }
    has_failed_ = false;
    Stretch morsel = unclaimed_;
    unclaimed_.begin = morsel.end =
        std::min(morsel.end, morsel.begin + request_.batch_rows * kBatchesPerMorsel);
    ++unclaimed_.sequence;
    return morsel;
  }

  void open_feed() {
    std::vector<size_t> indexes;
    for (const ScanColumn& column : request_.columns) indexes.push_back(column.index);
    if (indexes.empty()) indexes.push_back(0);  // Some producers have no rows without a column.
    std::ranges::sort(indexes);
    indexes.erase(std::ranges::unique(indexes).begin(), indexes.end());
    feed_ = open_feed_(std::move(indexes));
    for (const ScanColumn& column : request_.columns) {
      positions_.push_back(feed_->position_of(column.index));
      feed_->column(positions_.back()).check_type(table_.schema()[column.index]);
    }
  }

  const Table& table_;
  const OpenFeed& open_feed_;
  const ScanRequest request_;

  std::mutex mutex_;
  std::shared_ptr<Feed> feed_;
  std::vector<size_t> positions_;  // In the feed, of the request's columns.
  size_t next_number_ = 0;
  Stretch unclaimed_;
  bool has_failed_ = false;
};

class StreamedTable final : public Table {
 public:
  StreamedTable(std::vector<Field> schema, std::optional<uint64_t> rows, OpenFeed open_feed)
      : schema_(std::move(schema)), rows_(rows.value_or(kRowsIfUnknown)), open_feed_(std::move(open_feed)) {}

  [[nodiscard]] const std::vector<Field>& schema() const override { return schema_; }
  [[nodiscard]] uint64_t row_count() const override { return rows_; }
  [[nodiscard]] bool knows_row_count() const override { return false; }
  [[nodiscard]] ColumnStatistics statistics(size_t /*column*/) const override { return {}; }
  [[nodiscard]] Batch sample(std::span<const size_t> /*columns*/) const override { return {}; }
  [[nodiscard]] std::unique_ptr<TableScan> scan(ScanRequest request) const override {
    return std::make_unique<StreamedScan>(*this, open_feed_, std::move(request));
  }

 private:
  std::vector<Field> schema_;
  uint64_t rows_;
  OpenFeed open_feed_;
};

}  // namespace

bool is_streamed(const Table& table) { return dynamic_cast<const StreamedTable*>(&table) != nullptr; }

TablePtr stream_arrow_once(std::vector<Field> schema, std::unique_ptr<ArrowStreamReader> reader,
                           MemoryPool& pool) {
  std::vector<size_t> all(schema.size());
  std::iota(all.begin(), all.end(), 0);
  return std::make_shared<StreamedTable>(
      std::move(schema), std::nullopt,
      [feed = std::make_shared<Feed>(std::move(reader), std::move(all), &pool)](auto /*indexes*/) {
        return feed;
      });
}

TablePtr stream_arrow_anew(std::vector<Field> schema, std::optional<uint64_t> estimated_rows,
                           std::function<void(std::span<const size_t>, ArrowArrayStream&)> open) {
  return std::make_shared<StreamedTable>(
      std::move(schema), estimated_rows, [open = std::move(open)](auto indexes) {
        ArrowArrayStream stream{};
        open(indexes, stream);
        auto reader = std::make_unique<ArrowStreamReader>(stream, ArrowStreamReader::Ownership::kTake);
        return std::make_shared<Feed>(std::move(reader), std::move(indexes), nullptr);
      });
}

}  // namespace rabbet
