// What the two kinds of fetch share.
#pragma once

#include <optional>

#include "exec/basic/row_fetcher.h"

namespace rabbet {

// Where a fetch finds its columns, and where it puts them.
class FetchLayout {
 public:
  // `context` outlives it.
  explicit FetchLayout(const OperatorContext& context);

  [[nodiscard]] const Vector& ids_of(const Batch& input) const { return input.columns[id_position_]; }
  // An estimate for the fetched columns, which takes a look at every row group.
  [[nodiscard]] size_t bytes_per_row() const;

  [[nodiscard]] std::unique_ptr<RowFetcher> start(std::span<const Batch> inputs, size_t tasks) const;
  // For the input at `index` among those that `fetcher` was started with.
  [[nodiscard]] Batch complete(Batch input, const RowFetcher& fetcher, size_t index) const;
  [[nodiscard]] Batch output_of(const Batch& input) const { return input.pick(output_positions_); }

 private:
  const OperatorContext& context_;
  size_t id_position_ = 0;
  std::vector<ScanColumn> columns_;
  std::vector<Type> added_types_;
  std::vector<size_t> fetched_positions_;
  std::vector<size_t> output_positions_;
};

// One task's reading for some batches, of which there is at least one.
class OwnFetch {
 public:
  // `layout` outlives it, and so does `meter`, which may be null.
  OwnFetch(const FetchLayout& layout, std::vector<Batch> inputs, StepMeter* meter);

  // Yields or is blocked until all is read, and then gives each batch. Requires !is_done().
  Progress advance();
  [[nodiscard]] bool is_done() const { return given_ == inputs_.size(); }

 private:
  const FetchLayout& layout_;
  std::vector<Batch> inputs_;
  std::unique_ptr<RowFetcher> fetcher_;
  std::optional<RowFetcher::Worker> worker_;
  size_t given_ = 0;
};

// The fetch of a stage that has a deferral.
OperatorPtr make_fetch_stream(const OperatorContext& context, RuntimeFilterId deferral);

}  // namespace rabbet
