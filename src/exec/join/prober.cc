#include "exec/join/prober.h"

#include <algorithm>

#include "vector/reshape.h"

namespace rabbet {
namespace {

using From = JoinSetup::Output::From;

std::vector<size_t> output_positions(const JoinSetup& setup, From from) {
  std::vector<size_t> positions;
  for (const JoinSetup::Output& output : setup.outputs) {
    if (output.from == from) positions.push_back(output.position);
  }
  return positions;
}

// Each side's columns are in the order of `output_positions`.
Batch assemble(const JoinSetup& setup, size_t rows, std::vector<Vector> left, std::vector<Vector> right,
               const Vector& mark = {}) {
  Batch batch{.rows = rows};
  batch.columns.reserve(setup.outputs.size());
  auto next_left = left.begin();
  auto next_right = right.begin();
  for (const JoinSetup::Output& output : setup.outputs) {
    if (output.from == From::kMark) {
      batch.columns.push_back(mark);
    } else {
      batch.columns.push_back(std::move(*(output.from == From::kLeft ? next_left : next_right)++));
    }
  }
  return batch;
}

}  // namespace

Prober::Prober(const JoinSetup& setup, const JoinTable& table)
    : setup_(setup),
      table_(table),
      kind_(setup.join.kind),
      matcher_(setup, table),
      left_outputs_(output_positions(setup, From::kLeft)),
      right_outputs_(output_positions(setup, From::kRight)) {}

void Prober::start(Batch batch, Pass pass) {
  left_ = std::move(batch);
  done_ = false;
  matcher_.start(left_);
  matched_ = std::move(pass.matched);
  is_last_pass_ = pass.is_last;
}

std::optional<Batch> Prober::next() {
  if (done_) return std::nullopt;
  switch (kind_) {
    case JoinKind::kSemi:
    case JoinKind::kAnti: return last(filter_left());
    case JoinKind::kMark: return last(mark_left());
    case JoinKind::kRightSemi:
    case JoinKind::kRightAnti:
    case JoinKind::kRightMark: return only_mark_right();
    default: break;
  }
  if (setup_.pads_right() && !matched_ && table_.is_unique() && matcher_.is_unconditional()) {
    return last(look_up_each_row());
  }
  if (!matcher_.candidates().at_end()) return next_pairs();
  return setup_.pads_right() && is_last_pass_ ? std::optional(last(unmatched_left())) : std::nullopt;
}

Batch Prober::last(Batch batch) {
  done_ = true;
  return batch;
}

Batch Prober::filter_left() {
  const Buffer found = matcher_.find_any();
  if (matched_) {
    for (size_t i = 0; i < left_.rows; ++i)
      found.as<uint8_t>()[i] = matched_.as<uint8_t>()[i] |= found.as<uint8_t>()[i];
  }
  if (!is_last_pass_) return {};
  Batch batch = assemble(setup_, left_.rows, left_columns(), {});
  batch.select(Selection::where(found.as<uint8_t>(), left_.rows, kind_ == JoinKind::kSemi));
  return batch;
}

Batch Prober::mark_left() {
  Vector marks = matcher_.find_marks();
  if (matched_) {
    // In this order, the greater of two is their three-valued OR.
    enum : uint8_t { kFalse, kUnknown, kTrue };
    auto* so_far = matched_.as<uint8_t>();
    uint8_t* values = marks.mutable_data<uint8_t>();
    uint8_t* valid = marks.mutable_validity();
    for (size_t i = 0; i < left_.rows; ++i) {
      so_far[i] = std::max<uint8_t>(so_far[i], valid[i] == 0 ? kUnknown : values[i] * kTrue);
      values[i] = so_far[i] == kTrue ? 1 : 0;
      valid[i] = so_far[i] != kUnknown ? 1 : 0;
    }
  }
  return is_last_pass_ ? assemble(setup_, left_.rows, left_columns(), {}, marks) : Batch();
}

void Prober::mark_right(Rows rows) const {
  for (const uint32_t row : rows) {
    if (!table_.is_marked(row)) {
      table_.mark(row);  // A needless store would take the cache line from other cores.
    }
  }
}

std::optional<Batch> Prober::only_mark_right() {
  Candidates& candidates = matcher_.candidates();
  if (candidates.at_end()) return std::nullopt;
  if (table_.is_unique() || !matcher_.is_unconditional() || table_.range_index() != nullptr) {
    mark_right(matcher_.next_matches().right);
    return Batch();
  }
  // A key's rows are marked all together, so its first row tells whether that has been done or is under
  // way.
  for (size_t i = 0; i < candidates.left.size(); ++i) {
    const Rows rows(candidates.list + candidates.begin[i], candidates.list + candidates.end[i]);
    if (!table_.is_marked(rows.front())) mark_right(rows);
  }
  return std::nullopt;
}

// Where no row has more than one match, the left columns pass through untouched.
Batch Prober::look_up_each_row() {
  if (setup_.tracks_right()) mark_right(matcher_.candidates().begin);
  const Selection rows(left_.rows);
  const auto null_row = static_cast<uint32_t>(table_.size());
  std::ranges::transform(matcher_.leaders(), rows.begin(),
                         [=](uint32_t leader) { return std::min(leader, null_row); });
  return assemble(setup_, left_.rows, left_columns(), table_.columns_at(right_outputs_, rows));
}

Batch Prober::next_pairs() {
  const Pairs pairs = matcher_.next_matches();
  if (pairs.size() == 0) return {};
  if (setup_.tracks_right()) mark_right(pairs.right);
  if (setup_.pads_right() || matched_) note_matched(pairs.left);
  const bool each_row_once = table_.is_unique() && pairs.size() == left_.rows;
  return assemble(setup_, pairs.size(), each_row_once ? left_columns() : gather(left_columns(), pairs.left),
                  table_.columns_at(right_outputs_, pairs.right));
}

void Prober::note_matched(Rows rows) {
  if (!matched_) matched_ = Buffer::zeroed(left_.rows);
  auto* matched = matched_.as<uint8_t>();
  uint8_t repeated = 0;
  for (const uint32_t row : rows) repeated |= std::exchange(matched[row], 1);
  if (repeated != 0 && kind_ == JoinKind::kSingle) {
    throw Error(ErrorKind::kInvalidInput, "more than one row returned by a subquery used as an expression")
        .hint("Aggregate the subquery, or give it ORDER BY and LIMIT 1.");
  }
}

Batch Prober::unmatched_left() {
  std::vector<Vector> nulls;
  for (const size_t c : right_outputs_) {
    nulls.push_back(Vector::nulls(setup_.right_columns[c].type, left_.rows));
  }
  Batch batch = assemble(setup_, left_.rows, left_columns(), std::move(nulls));
  if (matched_) batch.select(Selection::where(matched_.as<uint8_t>(), left_.rows, false));
  return batch;
}

Batch right_rows(const JoinSetup& setup, const JoinTable& table, size_t first, size_t count) {
  const JoinKind kind = setup.join.kind;
  const Buffer marks = table.marks().slice(first, count);
  Selection rows = Selection::sequence(count, first);
  if (kind != JoinKind::kRightMark) {
    rows = rows.pick(Selection::where(marks.as<uint8_t>(), count, kind == JoinKind::kRightSemi));
  }
  std::vector<Vector> nulls;
  for (const size_t c : output_positions(setup, From::kLeft)) {
    nulls.push_back(Vector::nulls(setup.left_columns()[c].type, rows.size()));
  }
  return assemble(setup, rows.size(), std::move(nulls),
                  table.columns_at(output_positions(setup, From::kRight), rows),
                  Vector::flat(TypeId::kBoolean, Physical::kBool, count, marks));
}

}  // namespace rabbet
