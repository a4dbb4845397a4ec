#include "catalog/scan_sieve.h"

#include "expr/positions.h"

namespace rabbet {

ScanSieve::ScanSieve(const ScanRequest& request) : request_(request) {
  for (const ScanColumn& column : request.columns) layout_.push_back(column.column);
  output_positions_ = positions_of(request.output, layout_);
  if (!request.filters.empty()) predicate_.emplace(request.filters, layout_);
}

Batch ScanSieve::sift(Batch batch) {
  for (const ScanRequest::KeyFilterUse& use : request_.key_filters) {
    const Vector keys = batch.selected(position_of(layout_, use.column));
    const Buffer mask = Buffer::allocate(keys.size());
    use.filter->test(keys, mask.as<uint8_t>());
    batch.select(Selection::where(mask.as<uint8_t>(), keys.size()));
    if (batch.selected_rows() == 0) return batch.pick(output_positions_);
  }
  if (predicate_) batch.selection = predicate_->select(batch);
  if (batch.selected_rows() == batch.rows) batch.selection.reset();
  return batch.pick(output_positions_);
}

}  // namespace rabbet
