#include "exec/basic/fetch_layout.h"

#include <algorithm>

#include "exec/columns.h"

namespace rabbet {

FetchLayout::FetchLayout(const OperatorContext& context) : context_(context) {
  const Stage& stage = context.stage;
  const auto& node = stage.as<Fetch>();
  Layout available = stage.input_layouts.front();
  id_position_ = position_of(available, node.row_id);
  Layout fetched;
  for (const ScanColumn& column : node.columns) {
    if (std::ranges::count(stage.output, column.column.id, &Column::id) == 0) continue;
    columns_.push_back(column);
    fetched.push_back(column.column);
    if (!node.deferral) available.push_back(column.column);
  }
  if (!node.deferral) added_types_ = types_of(fetched);
  fetched_positions_ = positions_of(fetched, available);
  output_positions_ = positions_of(stage.output, available);
}

size_t FetchLayout::bytes_per_row() const {
  const Table& table = *context_.stage.as<Fetch>().table;
  size_t bytes = sizeof(int64_t);  // The id.
  for (const auto& [column, index] : columns_) {
    const bool varies = column.type.is_nested() || column.type.physical() == Physical::kString;
    bytes += varies ? static_cast<size_t>(table.statistics(index).bytes_per_value)
                    : value_bytes(column.type.physical());
  }
  return bytes;
}

std::unique_ptr<RowFetcher> FetchLayout::start(std::span<const Batch> inputs, size_t tasks) const {
  std::vector<Vector> ids;
  for (const Batch& input : inputs) ids.push_back(ids_of(input));
  return std::make_unique<RowFetcher>(context_, columns_, std::move(ids), tasks);
}

Batch FetchLayout::complete(Batch input, const RowFetcher& fetcher, size_t index) const {
  for (const Type& type : added_types_) input.columns.push_back(Vector::nulls(type, input.rows));
  std::vector<Vector*> fetched;
  fetched.reserve(fetched_positions_.size());
  for (const size_t position : fetched_positions_) fetched.push_back(&input.columns[position]);
  fetcher.fill(index, fetched);
  return output_of(input);
}

OwnFetch::OwnFetch(const FetchLayout& layout, std::vector<Batch> inputs, StepMeter* meter)
    : layout_(layout),
      inputs_(std::move(inputs)),
      fetcher_(layout.start(inputs_, 1)),
      worker_(std::in_place, *fetcher_, meter) {}

Progress OwnFetch::advance() {
  if (worker_) {
    Progress progress = worker_->advance();
    if (progress.status != Progress::Status::kFinished) return progress;
    worker_.reset();
    fetcher_->assemble();
  }
  const size_t index = given_++;
  return Progress::give(layout_.complete(std::move(inputs_[index]), *fetcher_, index));
}

}  // namespace rabbet
