#include "catalog/memory_table.h"

#include <algorithm>

#include "catalog/vector_statistics.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

// Chunks grow to about these sizes. Rows that wait for a chunk are not yet charged, so the bytes are few.
constexpr size_t kChunkRows = size_t{1} << 16;
constexpr size_t kChunkBytes = size_t{8} << 20;

}  // namespace

class MemoryTable::Chunk {
 public:
  Chunk(std::span<const Field> schema, std::span<const Batch> batches, MemoryPool* pool) {
    for (const Batch& batch : batches) batch_.rows += batch.rows;
    std::vector<Vector> pieces(batches.size());
    for (size_t column = 0; column < schema.size(); ++column) {
      for (size_t i = 0; i < batches.size(); ++i) pieces[i] = batches[i].columns[column];
      const Vector& values = batch_.columns.emplace_back(detach(concatenate(schema[column].type, pieces)));
      bytes_ += estimate_bytes(values) + (values.is_coded() ? estimate_bytes(*values.dictionary()) : 0);
    }
    if (pool != nullptr) reservation_.emplace(*pool).resize(bytes_);
  }

  [[nodiscard]] const Batch& batch() const { return batch_; }

  // Merging only into a chunk that is not much longer keeps both the copying and the list logarithmic.
  [[nodiscard]] bool should_absorb(const Chunk& next) const {
    return batch_.rows < 2 * next.batch_.rows && batch_.rows + next.batch_.rows <= kChunkRows &&
           bytes_ + next.bytes_ <= kChunkBytes;
  }

 private:
  Batch batch_;
  size_t bytes_ = 0;
  std::optional<Reservation> reservation_;
};

void MemoryTable::Builder::add(Batch batch) {
  if (batch.rows == 0) return;
  pending_rows_ += batch.rows;
  for (const Vector& column : batch.columns) pending_bytes_ += estimate_bytes(column);
  pending_.push_back(std::move(batch));
  if (pending_rows_ >= kChunkRows || pending_bytes_ >= kChunkBytes) seal();
}

void MemoryTable::Builder::seal() {
  if (pending_.empty()) return;
  chunks_.push_back(std::make_shared<Chunk>(schema_, pending_, pool_));
  pending_.clear();
  pending_rows_ = pending_bytes_ = 0;
}

std::shared_ptr<const MemoryTable> MemoryTable::Builder::finish() && {
  seal();
  return std::make_shared<MemoryTable>(std::move(schema_), std::move(chunks_));
}

TablePtr MemoryTable::from_rows(std::vector<Field> schema, std::span<const std::vector<Value>> rows) {
  Batch batch{.rows = rows.size()};
  std::vector<Value> values(rows.size());
  for (size_t column = 0; column < schema.size(); ++column) {
    for (size_t row = 0; row < rows.size(); ++row) values[row] = rows[row][column];
    batch.columns.push_back(Vector::from_values(schema[column].type, values));
  }
  Builder builder(std::move(schema), nullptr);
  builder.add(std::move(batch));
  return std::move(builder).finish();
}

MemoryTable::MemoryTable(std::vector<Field> schema, Chunks chunks)
    : schema_(std::move(schema)), chunks_(std::move(chunks)), first_rows_{0}, statistics_(schema_.size()) {
  for (const auto& chunk : chunks_) first_rows_.push_back(first_rows_.back() + chunk->batch().rows);
}

std::shared_ptr<const MemoryTable> MemoryTable::appended(const MemoryTable& more, MemoryPool& pool) const {
  Chunks chunks = chunks_;
  for (std::shared_ptr<const Chunk> chunk : more.chunks_) {
    while (!chunks.empty() && chunks.back()->should_absorb(*chunk)) {
      const Batch both[] = {chunks.back()->batch(), chunk->batch()};
      chunk = std::make_shared<Chunk>(schema_, both, &pool);
      chunks.pop_back();
    }
    chunks.push_back(std::move(chunk));
  }
  auto grown = std::make_shared<MemoryTable>(schema_, std::move(chunks));
  grown->analysis_ = analysis();
  return grown;
}

std::shared_ptr<const TableAnalysis> MemoryTable::analysis() const {
  const std::scoped_lock lock(statistics_mutex_);
  return analysis_;
}

void MemoryTable::set_analysis(std::shared_ptr<const TableAnalysis> analysis) const {
  const std::scoped_lock lock(statistics_mutex_);
  analysis_ = std::move(analysis);
}

ColumnStatistics MemoryTable::statistics(size_t column) const {
  std::unique_lock lock(statistics_mutex_);
  if (!statistics_[column]) {
    lock.unlock();  // This can take long, and a watcher may be called meanwhile.
    std::vector<Vector> pieces;
    for (const auto& chunk : chunks_) pieces.push_back(chunk->batch().columns[column]);
    ColumnStatistics measured = measure_column(pieces);
    lock.lock();
    statistics_[column] = std::move(measured);
  }
  return *statistics_[column];
}

Batch MemoryTable::read(std::span<const size_t> columns, uint64_t first_row, size_t max_rows) const {
  const size_t index = std::ranges::upper_bound(first_rows_, first_row) - first_rows_.begin() - 1;
  const Batch& chunk = chunks_[index]->batch();
  const size_t offset = first_row - first_rows_[index];
  Batch batch{.rows = std::min(max_rows, chunk.rows - offset)};
  for (const size_t column : columns) {
    batch.columns.push_back(chunk.columns[column].slice(offset, batch.rows));
  }
  return batch;
}

}  // namespace rabbet
