#include "exec/join/matcher.h"

#include <algorithm>
#include <cstring>
#include <unordered_set>

#include "base/interrupt.h"
#include "expr/inspect.h"
#include "vector/kernels.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

template <typename Comparisons>
std::vector<ExprPtr> left_sides(const Comparisons& comparisons) {
  std::vector<ExprPtr> exprs;
  for (const auto& comparison : comparisons) exprs.push_back(comparison.left);
  return exprs;
}

// Each of `left` with all of the first `count` rows of `list`.
Candidates all_pairs(Selection left, const uint32_t* list, size_t count) {
  Candidates candidates;
  candidates.begin = Selection(left.size());
  candidates.end = Selection(left.size());
  std::ranges::fill(candidates.begin, 0);
  std::ranges::fill(candidates.end, count);
  candidates.left = std::move(left);
  candidates.list = list;
  return candidates;
}

}  // namespace

Matcher::PairColumns::PairColumns(const JoinSetup& setup, std::span<const ExprPtr> exprs) {
  std::unordered_set<ColumnId> read;
  for (const ExprPtr& expr : exprs) {
    for_each_column(*expr, [&](const Expr& reference) { read.insert(reference.column); });
  }
  const auto add = [&](const Layout& side, std::vector<size_t>& positions) {
    for (size_t i = 0; i < side.size(); ++i) {
      if (!read.contains(side[i].id)) continue;
      positions.push_back(i);
      layout.push_back(side[i]);
    }
  };
  add(setup.left_columns(), left);
  add(setup.right_columns, right);
}

Matcher::Matcher(const JoinSetup& setup, const JoinTable& table)
    : setup_(setup), table_(table), left_keys_(left_sides(setup.keys), setup.left_columns()) {
  if (table.key_index() != nullptr) finder_.emplace(*table.key_index());
  std::vector<ExprPtr> conditions = setup.join.conditions;
  if (table.range_index() != nullptr) {
    left_bounds_.emplace(left_sides(setup.inequalities), setup.left_columns());
    for (const Inequality& answered : setup.inequalities) std::erase(conditions, answered.condition);
  }
  if (!conditions.empty()) {
    conditions_.emplace(conditions, condition_columns_.emplace(setup, conditions).layout);
  }
  if (setup.join.comparison) {
    const std::span<const ExprPtr> comparison(&setup.join.comparison, 1);
    comparison_.emplace(comparison, comparison_columns_.emplace(setup, comparison).layout);
  }
}

void Matcher::start(const Batch& left) {
  left_ = &left;
  leaders_ = Selection(left.rows);
  candidates_ = {};
  if (table_.size() == 0) {
    std::ranges::fill(leaders_, kNoRow);
    return;
  }
  find_leaders(left_keys_.evaluate(left));
  candidates_ = table_.candidates(leaders_);
  if (!left_bounds_ || candidates_.at_end()) return;
  Batch with_candidates = left;  // A bound must not fail on a row that the keys reject.
  with_candidates.select(candidates_.left);
  table_.range_index()->narrow(left_bounds_->evaluate(with_candidates), candidates_);
  if (!setup_.join.as_of) return;
  quota_ = 1;
  has_nearest_ = Buffer::zeroed(left.rows);
}

void Matcher::find_leaders(std::span<const Vector> keys) {
  if (!finder_) {
    std::ranges::fill(leaders_, 0);
    return;
  }
  finder_->find(keys, leaders_.data());
  Buffer all_valid;
  for (size_t k = 0; k < keys.size(); ++k) {
    const Buffer validity = setup_.keys[k].nulls_match ? Buffer() : validity_of(keys[k]);
    if (!validity) continue;
    const Buffer earlier = std::exchange(all_valid, all_valid ? Buffer::allocate(leaders_.size()) : validity);
    if (earlier) {
      and_masks(earlier.as<uint8_t>(), validity.as<uint8_t>(), leaders_.size(), all_valid.as<uint8_t>());
    }
  }
  rows_with_null_keys_ =
      all_valid ? Selection::where(all_valid.as<uint8_t>(), leaders_.size(), false) : Selection();
  for (const uint32_t row : rows_with_null_keys_) leaders_[row] = kNoRow;
}

Batch Matcher::side_by_side(const PairColumns& columns, const Pairs& pairs) const {
  Batch batch{.columns = gather(left_->pick(columns.left).columns, pairs.left), .rows = pairs.size()};
  for (Vector& column : table_.columns_at(columns.right, pairs.right)) {
    batch.columns.push_back(std::move(column));
  }
  return batch;
}

void Matcher::apply_conditions(Pairs& pairs) {
  if (conditions_ && pairs.size() > 0) {
    pairs.keep(conditions_->select(side_by_side(*condition_columns_, pairs)));
  }
}

Pairs Matcher::next_matches() {
  Pairs pairs = candidates_.take(setup_.options.batch_rows, quota_);
  apply_conditions(pairs);
  if (!setup_.join.as_of || is_unconditional()) return pairs;

  // Candidates come nearest first, so a row's first match is the one.
  Selection firsts(pairs.size());
  size_t count = 0;
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (std::exchange(has_nearest_.as<uint8_t>()[pairs.left[i]], 1) == 0) firsts[count++] = i;
  }
  firsts.truncate(count);
  pairs.keep(firsts);
  if (candidates_.at_end()) {
    candidates_.restart(has_nearest_.as<uint8_t>());
    quota_ = std::min<size_t>(2 * quota_, setup_.options.batch_rows);
  }
  return pairs;
}

template <typename Settle>
void Matcher::search(Candidates& candidates, const uint8_t* settled, Settle settle) {
  const size_t limit = setup_.options.batch_rows;
  for (size_t quota = 1; !candidates.at_end(); quota = std::min(2 * quota, limit)) {
    while (!candidates.at_end()) {
      check_interrupt();
      Pairs pairs = candidates.take(limit, quota);
      apply_conditions(pairs);
      if (pairs.size() > 0) settle(pairs);
    }
    candidates.restart(settled);
  }
}

Buffer Matcher::find_any() {
  Buffer result = Buffer::zeroed(left_->rows);
  const auto settle = [found = result.as<uint8_t>()](Rows rows) {
    for (const uint32_t row : rows) found[row] = 1;
  };
  if (is_unconditional()) {
    settle(candidates_.left);
  } else {
    search(candidates_, result.as<uint8_t>(), [&](const Pairs& pairs) { settle(pairs.left); });
  }
  return result;
}

Vector Matcher::compare(const Pairs& pairs) {
  return flatten(comparison_->evaluate(side_by_side(*comparison_columns_, pairs)).front());
}

Vector Matcher::find_marks() {
  const size_t rows = left_->rows;
  if (!comparison_) return Vector::flat(TypeId::kBoolean, Physical::kBool, rows, find_any());
  const Buffer found_buffer = setup_.keys_are_comparison ? find_any() : Buffer::zeroed(rows);
  const Buffer unknown_buffer = Buffer::zeroed(rows);
  auto* found = found_buffer.as<uint8_t>();
  auto* unknown = unknown_buffer.as<uint8_t>();
  if (setup_.keys_are_comparison) {
    find_unknown(found, unknown);
  } else {
    search(candidates_, found, [&](const Pairs& pairs) {
      const Vector outcomes = compare(pairs);
      for (size_t i = 0; i < pairs.size(); ++i) {
        if (outcomes.is_null(i)) {
          unknown[pairs.left[i]] = 1;
        } else {
          found[pairs.left[i]] |= outcomes.data<uint8_t>()[i];
        }
      }
    });
  }
  Vector marks = Vector::flat(TypeId::kBoolean, Physical::kBool, rows, found_buffer);
  if (std::memchr(unknown, 1, rows) != nullptr) {
    std::transform(found, found + rows, unknown, marks.mutable_validity(),
                   [](uint8_t f, uint8_t u) { return f | (u ^ 1); });
  }
  return marks;
}

// A row without a match is unknown if the comparison is NULL for some pair, which takes a NULL key on one
// side.
void Matcher::find_unknown(const uint8_t* found, uint8_t* unknown) {
  if (table_.size() == 0) return;
  const auto settle = [&](const Pairs& pairs) {
    const Vector outcomes = compare(pairs);
    for (size_t i = 0; i < pairs.size(); ++i) unknown[pairs.left[i]] |= outcomes.is_null(i) ? 1 : 0;
  };
  const Selection& null_rows = table_.rows_with_null_keys();
  if (!null_rows.empty()) {
    Candidates suspects =
        all_pairs(Selection::where(found, left_->rows, false), null_rows.data(), null_rows.size());
    search(suspects, unknown, settle);
  }
  Candidates suspects = all_pairs(std::exchange(rows_with_null_keys_, {}), nullptr, table_.size());
  suspects.restart(unknown);
  search(suspects, unknown, settle);
}

}  // namespace rabbet
