#include "catalog/indexed_table.h"

#include <algorithm>
#include <atomic>

#include "catalog/scan_sieve.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

constexpr size_t kBatchesPerMorsel = 8;

class IndexedScan final : public TableScan {
 public:
  IndexedScan(const IndexedTable& table, ScanRequest request) : table_(table), request_(std::move(request)) {
    for (const ScanColumn& column : request_.columns) indexes_.push_back(column.index);
  }

  [[nodiscard]] size_t max_cursors() const override { return std::max<uint64_t>(morsel_count(), 1); }
  std::unique_ptr<ScanCursor> open() override { return std::make_unique<Cursor>(*this); }

 private:
  class Cursor final : public ScanCursor {
   public:
    explicit Cursor(IndexedScan& scan) : scan_(scan), sieve_(scan.request_) {}

    std::variant<Batch, EventPtr, Finished> next() override {
      if (rows_left_ == 0 && !claim_morsel()) return Finished{};
      Batch batch = scan_.table_.read(scan_.indexes_, row_, std::min(rows_left_, scan_.request_.batch_rows));
      row_ += batch.rows;
      rows_left_ -= batch.rows;
      batch.sequence = morsel_;
      return sieve_.sift(std::move(batch));
    }

   private:
    bool claim_morsel() {
      morsel_ = scan_.next_morsel_.fetch_add(1, std::memory_order_relaxed);
      if (morsel_ >= scan_.morsel_count()) return false;
      row_ = morsel_ * scan_.morsel_rows();
      rows_left_ = std::min<uint64_t>(scan_.morsel_rows(), scan_.table_.row_count() - row_);
      return true;
    }

    IndexedScan& scan_;
    ScanSieve sieve_;
    uint64_t morsel_ = 0;
    uint64_t row_ = 0;
    size_t rows_left_ = 0;
  };

  [[nodiscard]] size_t morsel_rows() const { return request_.batch_rows * kBatchesPerMorsel; }
  [[nodiscard]] uint64_t morsel_count() const {
    const uint64_t rows = table_.row_count();
    return rows == 0 ? 0 : (rows - 1) / morsel_rows() + 1;
  }

  const IndexedTable& table_;
  ScanRequest request_;
  std::vector<size_t> indexes_;
  std::atomic<uint64_t> next_morsel_ = 0;
};

}  // namespace

// Short runs at even distances, which cover a small table whole.
Batch IndexedTable::sample(std::span<const size_t> columns) const {
  constexpr size_t kRuns = 64;
  constexpr size_t kRowsPerRun = 32;
  const uint64_t rows = row_count();
  const bool whole = rows <= kRuns * kRowsPerRun;

  Batch sample;
  std::vector<std::vector<Vector>> pieces(columns.size());
  for (uint64_t run = 0, row = 0; whole ? row < rows : run < kRuns; ++run) {
    const Batch piece = read(columns, row, whole ? rows - row : kRowsPerRun);
    for (size_t i = 0; i < columns.size(); ++i) pieces[i].push_back(piece.columns[i]);
    sample.rows += piece.rows;
    row += whole ? piece.rows : rows / kRuns;
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    sample.columns.push_back(concatenate(schema()[columns[i]].type, pieces[i]));
  }
  return sample;
}

std::unique_ptr<TableScan> IndexedTable::scan(ScanRequest request) const {
  return std::make_unique<IndexedScan>(*this, std::move(request));
}

}  // namespace rabbet
