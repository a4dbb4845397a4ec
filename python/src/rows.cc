#include "rows.h"

#include <algorithm>
#include <bit>

namespace rabbet::python {
namespace {

constexpr uint64_t kAlwaysKeptRows = 10'000;
constexpr size_t kPreviewRows = 20;

}  // namespace

Rows::Rows(Result result, std::shared_ptr<Link> link, std::string sql, const RunOptions& options)
    : sql_(std::move(sql)),
      progress_(link->progress),
      link_(std::move(link)),
      result_(std::make_unique<Result>(std::move(result))) {
  const Settings settings = link_->connection.settings();
  has_total_ = options.total.value_or(settings.total);
  has_snapshot_ = options.profile.value_or(settings.profile) || settings.instrumentation.any();
  result_->prepare_arrow();
  draw(/*keep=*/true);
}

Rows::~Rows() {
  // To stop the query would be to wait for threads that a forked child does not have.
  if (link_ && is_inherited()) [[maybe_unused]]
    const Result* abandoned = result_.release();
}

template <typename Work>
void Rows::locked(const Work& work) {
  std::unique_lock lock(mutex_, std::defer_lock);
  if (!is_inherited()) lock.lock();
  // A signal handler, or a stream that the query itself reads, can come back here.
  if ((!lock && !lock.try_lock()) || is_in_use_)
    throw Error(ErrorKind::kInvalidInput, "the result is already being read");
  is_in_use_ = true;
  const std::unique_ptr<bool, void (*)(bool*)> leaving(&is_in_use_, [](bool* flag) { *flag = false; });
  work();
}

template <typename Work>
void Rows::call_locked(const Work& work) {
  call(progress_, sql_, [&] { locked(work); });
}

std::optional<ArrowBatch> Rows::draw(bool keep) {
  if (has_ended_) return std::nullopt;
  if (is_inherited()) {
    throw Error(ErrorKind::kInvalidInput, "a forked process cannot go on with its parent's query")
        .hint("Run the query in the child, or read all its rows before the fork.");
  }
  batches_.reserve(std::bit_ceil(batches_.size() + 1));
  const std::optional<RowBatch> rows = result_->next();
  if (!rows) {
    has_ended_ = true;
    result_->close();
    link_.reset();
    return std::nullopt;
  }
  // Should anything below fail, readers find a gap rather than fewer rows.
  std::optional<ArrowBatch>& kept = batches_.emplace_back();
  const uint64_t rows_before = std::exchange(drawn_rows_, drawn_rows_ + rows->size());
  if (rows_before < kPreviewRows) head_.push_back(*rows);
  ArrowBatch batch = rows->to_arrow();
  if (keep || rows_before < kAlwaysKeptRows) kept = batch;
  return batch;
}

void Rows::draw_rest() {
  while (draw(/*keep=*/true)) {
  }
}

std::optional<ArrowBatch> Rows::batch_at(size_t number, bool keep) {
  if (number >= batches_.size()) return draw(keep);
  if (batches_[number]) return batches_[number];
  throw Error(ErrorKind::kInvalidInput,
              "these rows of the result have been streamed or closed, and were not kept")
      .hint(
          "Run the query again. After fetchall(), arrow(), df() or pl(), a result can be read any number of "
          "times.");
}

Owned<ArrowSchema> Rows::schema(ArrowIntervals intervals) const {
  Owned<ArrowSchema> schema;
  result_->export_arrow_schema(schema, intervals);
  return schema;
}

std::optional<ArrowBatch> Rows::batch(size_t number, bool keep) {
  std::optional<ArrowBatch> batch;
  call_locked([&] { batch = batch_at(number, keep); });
  return batch;
}

std::vector<ArrowBatch> Rows::all() {
  std::vector<ArrowBatch> batches;
  call_locked([&] {
    while (std::optional<ArrowBatch> batch = batch_at(batches.size(), /*keep=*/true))
      batches.push_back(*std::move(batch));
  });
  return batches;
}

std::optional<uint64_t> Rows::total_rows() {
  std::optional<uint64_t> total;
  if (!has_total_) return total;
  call_locked([&] {
    draw_rest();
    total = result_->total_rows();
  });
  return total;
}

std::shared_ptr<const Snapshot> Rows::snapshot() {
  std::shared_ptr<const Snapshot> snapshot;
  if (!has_snapshot_) return snapshot;
  call_locked([&] {
    draw_rest();
    snapshot = result_->snapshot();
  });
  return snapshot;
}

std::pair<Rows::Text, std::optional<uint64_t>> Rows::preview() {
  Text text;
  std::optional<uint64_t> count;
  call_locked([&] {
    while (drawn_rows_ <= kPreviewRows && draw(/*keep=*/true)) {
    }
    if (has_ended_) count = drawn_rows_;
    for (const RowBatch& batch : head_) {
      const size_t first = text.size();
      text.resize(std::min(first + batch.size(), kPreviewRows));
      for (size_t column = 0; column < columns().size(); ++column) {
        const TextColumn cells = batch.text(column);
        for (size_t row = first; row < text.size(); ++row) text[row].emplace_back(cells[row - first]);
      }
    }
  });
  return {std::move(text), count};
}

void Rows::close() {
  call_locked([&] {
    if (!is_inherited()) {
      result_->close();
      link_.reset();
    }
    for (std::optional<ArrowBatch>& batch : batches_) batch.reset();
    head_.clear();
  });
}

class Rows::Stream {
 public:
  Stream(std::shared_ptr<Rows> rows, ArrowIntervals intervals, AdaptSchema adapt)
      : rows_(std::move(rows)), intervals_(intervals), adapt_(std::move(adapt)) {}

  void get_schema(ArrowSchema& out) const {
    Owned<ArrowSchema> schema = rows_->schema(intervals_);
    if (adapt_) adapt_(schema);
    out = std::exchange<ArrowSchema>(schema, {});
  }

  void get_next(ArrowArray& out) {
    Call scope(rows_->progress_);
    const std::unique_ptr<Call, void (*)(Call*)> finishing(&scope, finish);
    const InLibrary inside;
    rows_->locked([&] {
      if (const std::optional<ArrowBatch> batch = rows_->batch_at(next_, /*keep=*/false)) {
        batch->export_to(out, intervals_);
        ++next_;
      }
    });
  }

 private:
  // A stream can only fail with a message. So that Ctrl-C is not lost, it is pressed again.
  static void finish(Call* scope) {
    if (!scope->needs_python()) return;
    const InPython inside;
    try {
      scope->finish();
    } catch (const nb::python_error& error) {
      if (error.matches(PyExc_KeyboardInterrupt)) PyErr_SetInterrupt();
    }
  }

  std::shared_ptr<Rows> rows_;
  ArrowIntervals intervals_;
  AdaptSchema adapt_;
  size_t next_ = 0;
};

Owned<ArrowArrayStream> Rows::stream(std::shared_ptr<Rows> rows, ArrowIntervals intervals,
                                     AdaptSchema adapt) {
  return make_stream(Stream(std::move(rows), intervals, std::move(adapt)));
}

}  // namespace rabbet::python
