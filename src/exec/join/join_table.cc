#include "exec/join/join_table.h"

#include <algorithm>
#include <numeric>

#include "base/interrupt.h"
#include "exec/run.h"
#include "expr/build.h"
#include "expr/evaluator.h"
#include "observe/step_meter.h"
#include "vector/kernels.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

// Coded, so that a column of coded pieces stays coded.
Vector null_row(const Type& type) {
  return Vector::coded(std::make_shared<const Vector>(Vector::nulls(type, 1).base()),
                       Buffer::zeroed(sizeof(uint32_t)), 1);
}

// Calls `visit(leader, row)` for each row whose leader is from `first` to just before `first + count`.
template <typename Visit>
void for_rows_led_by(Rows leaders, size_t first, size_t count, Visit visit) {
  constexpr size_t kChunkRows = 1024;
  const Selection found(kChunkRows);
  for (size_t begin = 0; begin < leaders.size(); begin += kChunkRows) {
    check_interrupt();
    size_t size = 0;
    for (size_t row = begin; row < std::min(begin + kChunkRows, leaders.size()); ++row) {
      found[size] = row;
      size += leaders[row] - first < count;
    }
    for (const uint32_t row : std::span(found.data(), size)) visit(leaders[row], row);
  }
}

}  // namespace

JoinTable::JoinTable(const JoinSetup& setup, Use use)
    : setup_(setup), use_(use), pool_(*setup.context.pool), store_(setup.context) {
  for (const Column& column : setup.right_columns) store_->keep(make_column(column));
  for (const JoinKey& key : setup.keys) key_positions_.push_back(store_->keep(key.right));
  built_columns_ = setup.right_columns.size();
  for (const size_t position : key_positions_) built_columns_ = std::max(built_columns_, position + 1);
  if (use != Use::kPart) store_->kept().allow_spilling();
  if (use != Use::kReversible) return;
  for (const Column& column : setup.stage.input_layouts[1])
    input_positions_.push_back(store_->keep(make_column(column)));
}

std::optional<Batch> JoinTable::give_back() {
  const std::optional<Batch> batch = store_->kept().take();
  return batch ? std::optional(batch->pick(input_positions_)) : std::nullopt;
}

Phases JoinTable::build() {
  std::vector<Vector> keys;
  co_yield assemble_columns(keys);
  co_yield Work{keys.size(), [&](size_t k) { publish_filter(setup_.keys[k], keys[k]); }};
  if (size_ == 0) co_return;

  leaders_ = Buffer::zeroed(size_ * sizeof(uint32_t), &pool_);
  if (!keys.empty()) {
    co_yield key_index_.emplace(pool_).build(keys, Morsels::of(size_, setup_.options),
                                             leaders_.as<uint32_t>());
  }
  for (size_t k = 0; k < keys.size(); ++k) {
    if (!setup_.keys[k].nulls_match) exclude_nulls(keys[k]);
  }
  co_yield group_rows();
  leaders_ = {};
  if (setup_.tracks_right()) marks_ = Buffer::zeroed(size_, &pool_);
}

Phases JoinTable::assemble_columns(std::vector<Vector>& keys) {
  store_->drop_columns_from(built_columns_);
  store_->kept().forbid_spilling();
  if (setup_.pads_right()) {
    Batch padding{.rows = 1, .sequence = UINT64_MAX};
    for (const Column& column : setup_.right_columns) padding.columns.push_back(null_row(column.type));
    for (size_t k = 0; k < key_positions_.size(); ++k) {
      if (key_positions_[k] == padding.columns.size()) {
        padding.columns.push_back(null_row(setup_.keys[k].right->type));
      }
    }
    store_->add(std::move(padding));
  }
  co_yield store_->assemble();
  size_ = store_->rows() - (setup_.pads_right() ? 1 : 0);
  if (size_ >= INT32_MAX) {
    throw Error(ErrorKind::kOutOfRange, "a join cannot build on more than 2,147,483,646 rows");
  }
  for (size_t c = 0; c < setup_.right_columns.size(); ++c) {
    const Vector& column = columns_.emplace_back(store_->column(c));
    dictionaries_.push_back(column.is_flat() ? std::make_shared<const Vector>(column) : nullptr);
  }
  for (const size_t position : key_positions_) keys.push_back(store_->column(position).slice(0, size_));
  store_.reset();
}

void JoinTable::publish_filter(const JoinKey& key, const Vector& values) const {
  // A larger Bloom filter is no faster than the join itself.
  constexpr size_t kMaxHashedKeys = size_t{1} << 22;
  if (use_ == Use::kPart || !key.filter || (size_ > kMaxHashedKeys && !is_integer(values.physical()))) return;
  setup_.context.run.publish(*key.filter, std::make_shared<const KeyFilter>(values, pool_));

  // So few can be looked for one by one, in the bounds of pages and in a file's Bloom filters.
  constexpr size_t kFewKeys = 256;
  if (size_ > kFewKeys) return;
  std::vector<Value> keys;
  for (size_t row = 0; row < size_; ++row) {
    if (!values.is_null(row)) keys.push_back(values.value(row));
  }
  std::ranges::sort(keys, [](const Value& a, const Value& b) { return compare(a, b) < 0; });
  setup_.context.run.publish(*key.filter, std::make_shared<const std::vector<Value>>(std::move(keys)));
}

void JoinTable::exclude_nulls(const Vector& values) {
  const Buffer validity = validity_of(values);
  if (!validity) return;
  auto* leaders = leaders_.as<uint32_t>();
  for (const uint32_t row : Selection::where(validity.as<uint8_t>(), size_, false)) leaders[row] = kNoRow;
}

Phases JoinTable::group_rows() {
  const auto* leaders = leaders_.as<uint32_t>();
  uint32_t key_count = 0;
  uint32_t excluded = 0;
  for (uint32_t row = 0, rows = size_; row < rows; ++row) {
    key_count += leaders[row] == row;
    excluded += leaders[row] == kNoRow;
  }
  key_count_ = key_count;
  if (setup_.keys_are_comparison) {
    rows_with_null_keys_ = Selection(Buffer::of<uint32_t>(excluded, &pool_), excluded);
    for (uint32_t row = 0, found = 0; found < excluded; ++row) {
      if (leaders[row] == kNoRow) rows_with_null_keys_[found++] = row;
    }
  }

  constexpr size_t kRowsWorthSorting = 16;  // For each key.
  const bool has_long_lists = size_ - excluded > kRowsWorthSorting * key_count;
  if (!setup_.inequalities.empty() && (setup_.join.as_of || has_long_lists)) make_range_index();
  if (range_index_ || key_count + excluded < size_) co_yield list_rows_by_leader();
  if (range_index_) {
    co_yield range_index_->build({offsets_.as<uint32_t>(), size_ + 1}, list_.as<uint32_t>(), setup_.options);
  }
}

void JoinTable::make_range_index() {
  std::vector<ExprPtr> exprs;
  for (const Inequality& inequality : setup_.inequalities) exprs.push_back(inequality.right);
  Batch all{.rows = size_};
  for (const Vector& column : columns_) all.columns.push_back(column.slice(0, size_));
  std::vector<Vector> values;
  try {
    values = Evaluator(exprs, setup_.right_columns).evaluate(all);
  } catch (const Error& error) {
    // The row at fault may be in no pair that gets as far as the inequality. Testing each pair will tell.
    if (setup_.join.as_of || !is_row_error(error)) throw;
    return;
  }
  for (const Vector& column : values) exclude_nulls(column);
  range_index_.emplace(setup_.inequalities, values, pool_);
}

// A counting sort, in which each piece looks after a range of leaders.
Phases JoinTable::list_rows_by_leader() {
  const size_t pieces = std::min(setup_.options.tasks, Morsels::of(size_, setup_.options).count());
  const size_t share = ceil_div(size_, pieces);
  const Rows leaders(leaders_.as<uint32_t>(), size_);
  offsets_ = Buffer::zeroed((size_ + 2) * sizeof(uint32_t), &pool_);
  list_ = Buffer::of<uint32_t>(size_, &pool_);
  auto* offsets = offsets_.as<uint32_t>();
  auto* list = list_.as<uint32_t>();

  // Counted two places up and filled one place up, the offsets end in their own places.
  const auto count = [=](uint32_t leader, uint32_t) { ++offsets[leader + 2]; };
  const auto fill = [=](uint32_t leader, uint32_t row) { list[offsets[leader + 1]++] = row; };
  co_yield Work{pieces, [&](size_t piece) { for_rows_led_by(leaders, piece * share, share, count); }};
  std::partial_sum(offsets, offsets + size_ + 2, offsets);
  co_yield Work{pieces, [&](size_t piece) { for_rows_led_by(leaders, piece * share, share, fill); }};
}

void JoinTable::report(StepMeter& meter) const {
  if (setup_.keys.empty()) return;
  HashMeter& hash = meter.open_hash();
  if (key_index_)
    hash.note(key_count_, key_index_->capacity(), key_index_->bytes() + offsets_.size() + list_.size());
}

Candidates JoinTable::candidates(const Selection& leaders) const {
  const size_t rows = leaders.size();
  const Buffer found = Buffer::allocate(rows);
  std::transform(leaders.begin(), leaders.end(), found.as<uint8_t>(),
                 [](uint32_t leader) { return leader != kNoRow; });
  Candidates candidates;
  candidates.left = Selection::where(found.as<uint8_t>(), rows);
  candidates.begin = candidates.left.size() == rows ? leaders : leaders.pick(candidates.left);
  if (is_unique()) return candidates;
  const Selection found_leaders = candidates.begin;
  candidates.begin = Selection(found_leaders.size());
  candidates.end = Selection(found_leaders.size());
  gather_values(offsets_.as<uint32_t>(), size_, sizeof(uint32_t), found_leaders, candidates.begin.data());
  gather_values(offsets_.as<uint32_t>() + 1, size_, sizeof(uint32_t), found_leaders, candidates.end.data());
  candidates.list = list_.as<uint32_t>();
  return candidates;
}

std::vector<Vector> JoinTable::columns_at(std::span<const size_t> columns, const Selection& rows) const {
  std::vector<Vector> result;
  result.reserve(columns.size());
  for (const size_t c : columns) {
    if (columns_[c].size() == 1) {
      result.push_back(Vector::constant(columns_[c], rows.size()));
    } else if (dictionaries_[c]) {
      result.push_back(Vector::coded(dictionaries_[c], rows.buffer(), rows.size()));
    } else {
      result.push_back(gather(columns_[c], rows));
    }
  }
  return result;
}

}  // namespace rabbet
