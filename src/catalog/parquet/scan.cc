// The scan of a Parquet table.
//
// A cursor works on a window: a few morsels, or a stretch of a large one. Once the window's filters have left
// their rows, it prepares the output columns that are wanted, and decodes them a batch at a time.
#include "catalog/parquet/scan.h"

#include <algorithm>
#include <atomic>

#include "catalog/parquet/cursor_budget.h"
#include "catalog/parquet/pruning.h"
#include "catalog/parquet/read_ahead.h"
#include "catalog/parquet/scan_window.h"
#include "catalog/parquet/verdicts.h"
#include "catalog/scan_feedback.h"
#include "expr/build.h"

namespace rabbet {
namespace {

using parquet::RowSet;
using Part = ScanWindow::Part;

struct WindowLimits {
  size_t morsels;
  double stretch_rows;
  double column_bytes;
};
// A wide column's cost is often all in one dictionary page, and Snappy wants three pages at once. The sizes
// keep what a window has decompressed in the cache until it is decoded.
constexpr WindowLimits kLocalLimits = {3, 192 << 10, 4 << 20};
// All that a window needs for one filter arrives in one round trip.
constexpr WindowLimits kRemoteLimits = {16, 1 << 20, 32 << 20};
// A window takes at most this share of a task's part of the free memory.
constexpr double kMemoryShare = 0.125;
// However little is free, a stretch has so many rows, unless they are long enough to take more bytes than
// this.
constexpr double kMinStretchRows = 1024;
constexpr double kMinStretchBytes = 1 << 20;
constexpr double kFirstStretchRows = 16 << 10;

// The rows that can still get into a top-N.
ExprPtr within_threshold(const Column& column, SortOrder order, const Value& bound) {
  ExprPtr within = make_compare(order.descending ? CompareOp::kGreaterEqual : CompareOp::kLessEqual,
                                make_column(column), make_constant(bound));
  return order.nulls_first ? make_or({std::move(within), make_is_null(make_column(column))}) : within;
}

class Cursor final : public ScanCursor {
 public:
  Cursor(const ParquetScanPlan& plan, std::atomic<size_t>& next_morsel, ReadAhead& read_ahead)
      : plan_(plan),
        request_(plan.request),
        next_morsel_(next_morsel),
        read_ahead_(read_ahead),
        memos_(request_.columns.size()),
        window_(plan),
        parts_(window_.parts()),
        nulls_(request_.columns.size()) {}

  std::variant<Batch, EventPtr, Finished> next() override {
    if (parts_.empty() && !open_window()) return Finished{};
    if (stage_ == Stage::kFiltering) {
      note_full_page();
      if (EventPtr arrival = window_.filter()) return arrival;
      choose_output();
      stage_ = Stage::kLoading;
    }
    if (stage_ == Stage::kLoading) {
      if (EventPtr arrival = window_.load(*read_slots_, parts_to_read_)) return arrival;
      stage_ = Stage::kGiving;
    }
    return next_batch();
  }

  void measure(StepMeter& meter) override { meter_ = &meter; }

 private:
  enum class Stage : uint8_t { kFiltering, kLoading, kGiving };

  bool open_window() {
    refresh_threshold();
    if (unfinished_ && unfinished_->rows_left() == 0) unfinished_.reset();
    double memory_left =
        kMemoryShare * static_cast<double>(request_.pool->free_bytes()) / static_cast<double>(request_.tasks);
    double column_bytes = 0;
    while (unfinished_ || claim_morsel()) {
      const WindowLimits& limits =
          unfinished_->is_remote() && !unfinished_->is_read_ahead() ? kRemoteLimits : kLocalLimits;
      const bool is_untouched = unfinished_->rows_left() == unfinished_->morsel().rows();
      const bool starts_small = is_untouched && plan_.starts_small(unfinished_->sequence());
      const double widest = unfinished_->widest_bytes_per_row();
      const double fitting = std::min(
          {starts_small ? kFirstStretchRows : limits.stretch_rows / unfinished_->morsel().share_read(),
           (limits.column_bytes - column_bytes) / std::max(widest, 1.0),
           memory_left / unfinished_->memory_per_row()});
      if (!parts_.empty() && fitting < static_cast<double>(unfinished_->rows_left())) break;
      const double fewest =
          std::clamp(kMinStretchBytes / unfinished_->memory_per_row(), 1.0, kMinStretchRows);
      const RowSet rows = unfinished_->take_rows(static_cast<size_t>(std::max(fitting, fewest)));
      parts_.push_back({unfinished_, rows});
      if (!request_.row_ids.empty()) keep_wanted_rows(parts_.back());
      if (unfinished_->rows_left() > 0) break;
      memory_left -= unfinished_->memory_per_row() * static_cast<double>(rows.size());
      column_bytes += widest * static_cast<double>(rows.size());
      const bool wants_more = is_untouched && !starts_small && unfinished_->gains_from_company();
      unfinished_.reset();
      if (!wants_more || parts_.size() >= std::min(limits.morsels, fair_share())) break;
    }
    if (parts_.empty()) return false;
    window_.start();
    stage_ = Stage::kFiltering;
    return true;
  }

  void keep_wanted_rows(Part& part) const {
    const Morsel& morsel = part.reader->morsel();
    const auto first_id = static_cast<int64_t>(morsel.group->first_row);
    const std::span ids(std::ranges::lower_bound(morsel.row_ids, first_id + part.rows.front()),
                        std::ranges::upper_bound(morsel.row_ids, first_id + part.rows.back()));
    if (ids.size() == part.rows.size()) return;
    part.selection = {Buffer::of<uint32_t>(ids.size(), request_.pool.get()), ids.size()};
    std::ranges::transform(ids, part.selection.data(),
                           [=](int64_t id) { return static_cast<uint32_t>(id - first_id); });
    part.rows = RowSet::list(part.selection);
  }

  // Near the end, a full window would leave other tasks idle.
  [[nodiscard]] size_t fair_share() const {
    const size_t claimed = std::min(next_morsel_.load(std::memory_order_relaxed), plan_.morsels.size());
    return ceil_div(plan_.morsels.size() - claimed + parts_.size(), request_.tasks);
  }

  bool claim_morsel() {
    while (true) {
      const size_t index = next_morsel_.fetch_add(1, std::memory_order_relaxed);
      if (index >= plan_.morsels.size()) return false;
      const bool is_past = is_past_threshold(plan_.morsels[index]);
      if (is_past && !request_.counts_rows) {
        if (meter_ != nullptr) report_skipped(plan_, plan_.morsels[index], *threshold_condition_, *meter_);
        continue;
      }
      unfinished_ = std::make_shared<MorselReader>(plan_, index, memos_, meter_);
      if (read_ahead_.claim(index, meter_)) unfinished_->note_read_ahead();
      if (is_past) unfinished_->only_count();
      return true;
    }
  }

  void refresh_threshold() {
    if (!request_.threshold) return;
    const Threshold& threshold = *request_.threshold->threshold;
    const std::optional<Value> bound = threshold.bound();
    if (!bound || bound == bound_ || bound->type().is_nested()) return;
    bound_ = bound;
    const Column& column = request_.columns[window_.threshold_filter().slots().front()].column;
    threshold_condition_ = within_threshold(column, threshold.order(), *bound);
    window_.threshold_filter().set_condition(threshold_condition_, column);
    if (!unfinished_ || !is_past_threshold(unfinished_->morsel())) return;
    request_.counts_rows ? unfinished_->only_count() : unfinished_->skip_rest();
  }

  [[nodiscard]] bool is_past_threshold(const Morsel& morsel) const {
    const auto bounds_of = [&](ColumnId column) { return plan_.bounds(*morsel.group, column); };
    return threshold_condition_ && !judge(*threshold_condition_, bounds_of).can_be_true;
  }

  [[nodiscard]] bool is_page_full() const { return request_.tally && request_.tally->is_page_full(); }

  bool note_full_page() {
    if (!is_page_full()) return false;
    for (const Part& part : parts_) part.reader->only_count();
    return true;
  }

  void choose_output() {
    const bool defers = request_.deferral && request_.deferral->is_fetch_running() &&
                        (request_.late_materialization == LateMaterialization::kOn ||
                         (!parts_.front().reader->is_read_ahead() && request_.deferral->pays()));
    read_slots_ = note_full_page() || defers ? &plan_.uncarried_slots : &plan_.eager_slots;
    is_read_.assign(request_.columns.size(), false);
    for (const size_t slot : *read_slots_) is_read_[slot] = true;
    parts_to_read_.clear();
    for (Part& part : parts_) {
      if (request_.counts_rows && part.reader->only_counts()) count_rest(part);
      if (!part.rows.empty()) parts_to_read_.push_back(&part);
      if (!defers) read_ahead_.observe(part.reader->morsel().rows(), part.rows.size());
    }
  }

  void count_rest(Part& part) const {
    request_.tally->add(part.rows.size());
    part.rows = part.rows.slice(0, 0);
  }

  Batch next_batch() {
    Part& part = parts_.front();
    if (request_.counts_rows && is_page_full()) count_rest(part);
    const RowSet rows = part.rows.slice(0, request_.batch_rows);
    Batch batch = {.rows = rows.size(), .sequence = part.reader->sequence()};
    if (!rows.empty()) {
      batch.columns.reserve(plan_.output_slots.size());
      for (const size_t slot : plan_.output_slots) {
        batch.columns.push_back(is_read_[slot] ? part.reader->column(slot).read(rows)
                                               : nulls(slot, rows.size()));
      }
      if (request_.deferral) request_.deferral->note_scanned(rows.size());
    }
    part.rows = part.rows.slice(rows.size());
    if (part.rows.empty()) {
      part.reader->release();
      parts_.pop_front();
    }
    return batch;
  }

  Vector nulls(size_t slot, size_t rows) {
    if (nulls_[slot].size() < rows) nulls_[slot] = Vector::nulls(request_.columns[slot].column.type, rows);
    return nulls_[slot].slice(0, rows);
  }

  const ParquetScanPlan& plan_;
  const ScanRequest& request_;
  std::atomic<size_t>& next_morsel_;
  ReadAhead& read_ahead_;
  StepMeter* meter_ = nullptr;
  std::vector<parquet::DictionaryMemo> memos_;
  std::optional<Value> bound_;
  ExprPtr threshold_condition_;
  std::shared_ptr<MorselReader> unfinished_;  // A morsel with rows that no window has taken.

  ScanWindow window_;
  std::deque<Part>& parts_;
  Stage stage_ = Stage::kFiltering;
  // The output columns that are read for this window. The others are given as NULL.
  const std::vector<size_t>* read_slots_ = nullptr;
  std::vector<bool> is_read_;
  std::vector<Part*> parts_to_read_;
  std::vector<Vector> nulls_;
};

class ParquetScan final : public TableScan {
 public:
  ParquetScan(const ParquetFileSet& files, ScanRequest request) : plan_(files, std::move(request)) {
    if (plan_.request.meter != nullptr) report_row_groups(plan_, *plan_.request.meter);
  }

  [[nodiscard]] size_t max_cursors() const override { return max_cursors_; }
  std::unique_ptr<ScanCursor> open() override {
    return std::make_unique<Cursor>(plan_, next_morsel_, read_ahead_);
  }

 private:
  ParquetScanPlan plan_;
  size_t max_cursors_ = affordable_cursors(plan_);
  std::atomic<size_t> next_morsel_ = 0;
  ReadAhead read_ahead_{plan_};
};

}  // namespace

std::unique_ptr<TableScan> scan_parquet(const ParquetFileSet& files, ScanRequest request) {
  return std::make_unique<ParquetScan>(files, std::move(request));
}

}  // namespace rabbet
