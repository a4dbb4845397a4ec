// After joins, the rows of a fetch stream by in the table's order, and each task reads for its own morsels.
#include <algorithm>

#include "catalog/scan_feedback.h"
#include "exec/basic/fetch_layout.h"
#include "exec/run.h"
#include "observe/step_meter.h"

namespace rabbet {
namespace {

// Holds the survivors of whole morsels, so that no dictionary is read twice, and then reads for them all.
class RefillStep final : public Step {
 public:
  RefillStep(const OperatorContext& context, const FetchLayout& layout, Deferral& deferral)
      : context_(context), layout_(layout), deferral_(deferral) {}

  void measure(StepMeter& meter) override { meter_ = &meter; }
  void reach(uint64_t sequence) override { reached_ = sequence; }
  void close() override { closed_ = true; }
  void push(Batch batch) override {
    deferral_.note_survivors(batch.rows);
    arrived_ = std::move(batch);
  }

  Progress advance() override {
    if (is_due()) {
      fetch_.emplace(layout_, std::exchange(held_, {}), meter_);
      held_rows_ = held_morsels_ = 0;
    }
    if (fetch_) return give_held();
    if (arrived_) {
      const Batch batch = *std::exchange(arrived_, std::nullopt);
      if (is_complete(batch)) return Progress::give(layout_.output_of(batch));
      if (row_bytes_ == 0)
        row_bytes_ = std::max(batch.columns.size() * kBytesPerValue, layout_.bytes_per_row());
      if (held_.empty() || batch.sequence != held_.back().sequence) ++held_morsels_;
      held_.push_back(detach(batch, context_.pool.get()));
      if (meter_ != nullptr) meter_->held.keep(held_.back());
      held_rows_ += batch.rows;
      return Progress::yield();
    }
    return closed_ ? Progress::finished() : Progress::needs_input();
  }

 private:
  // As many as Snappy likes to have dictionaries from.
  static constexpr size_t kMaxHeldMorsels = 3;
  static constexpr size_t kMaxHeldRows = 64 << 10;
  // What is fetched for the held rows takes about this share of a task's part of the free memory.
  static constexpr size_t kMemoryFraction = 8;
  static constexpr size_t kBytesPerValue = 64;  // At least.

  // The scan read these rows' columns itself.
  [[nodiscard]] bool is_complete(const Batch& batch) const {
    return layout_.ids_of(batch).is_constant() && layout_.ids_of(batch).is_null(0);
  }

  [[nodiscard]] bool is_due() const {
    if (held_.empty()) return false;
    if (arrived_) {
      return is_complete(*arrived_) ||
             (held_morsels_ >= kMaxHeldMorsels && arrived_->sequence != held_.back().sequence);
    }
    const size_t bytes = held_rows_ * row_bytes_;
    return closed_ || held_.front().sequence < reached_ || held_rows_ >= kMaxHeldRows ||
           bytes * kMemoryFraction * context_.options.tasks > context_.pool->free_bytes();
  }

  Progress give_held() {
    Progress progress = fetch_->advance();
    if (fetch_->is_done()) {
      fetch_.reset();
      if (meter_ != nullptr) meter_->held.let_go();
    }
    return progress;
  }

  const OperatorContext& context_;
  const FetchLayout& layout_;
  Deferral& deferral_;
  StepMeter* meter_ = nullptr;
  std::optional<Batch> arrived_;
  std::vector<Batch> held_;
  size_t held_rows_ = 0;
  size_t row_bytes_ = 0;  // Once a row has been held.
  size_t held_morsels_ = 0;
  uint64_t reached_ = 0;
  bool closed_ = false;
  std::optional<OwnFetch> fetch_;  // While the held rows are read and given.
};

class FetchStream final : public Stream {
 public:
  FetchStream(const OperatorContext& context, RuntimeFilterId deferral)
      : context_(context), layout_(context_), deferral_(context.run.deferral(deferral)) {}

  StepPtr open_stream(size_t /*input*/) override {
    return std::make_unique<RefillStep>(context_, layout_, *deferral_);
  }

 private:
  OperatorContext context_;
  FetchLayout layout_;
  std::shared_ptr<Deferral> deferral_;
};

}  // namespace

OperatorPtr make_fetch_stream(const OperatorContext& context, RuntimeFilterId deferral) {
  return std::make_unique<FetchStream>(context, deferral);
}

}  // namespace rabbet
