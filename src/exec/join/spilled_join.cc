#include "exec/join/spilled_join.h"

#include <algorithm>
#include <deque>

#include "base/hash.h"
#include "exec/join/prober.h"
#include "exec/spill/key_ranges.h"
#include "expr/inspect.h"
#include "format/write/value_sizes.h"
#include "vector/hash.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

void hash_into_parts(std::span<const Vector> keys, size_t rows, size_t count, size_t depth, uint32_t* parts) {
  const Buffer hashes = Buffer::zeroed(rows * sizeof(uint64_t));
  for (const Vector& key : keys) hash_rows(key, hashes.as<uint64_t>(), &key != keys.data());
  // Mixed again, or all keys of a part would agree in the bits that its table and the next division go by.
  std::transform(hashes.as<uint64_t>(), hashes.as<uint64_t>() + rows, parts,
                 [=](uint64_t hash) { return (hash_word(hash + depth) >> 32) * count >> 32; });
}

}  // namespace

class SpilledJoin::LeftDivider final : public Step {
 public:
  explicit LeftDivider(SpilledJoin& join) : join_(join), charge_(join.spiller_.pool()) {}

  void close() override { is_closed_ = true; }

  void push(Batch batch) override {
    const Batch& kept = batches_.emplace_back(detach(batch, nullptr));
    weight_ += flat_bytes(kept) + kept.rows * kWorkingBytesPerRow;
  }

  Progress advance() override {
    if (weight_ > 0 && (is_closed_ || weight_ >= join_.part_weight_)) flush();
    charge_.resize(weight_);
    return is_closed_ ? Progress::finished() : Progress::needs_input();
  }

 private:
  void flush() {
    weight_ = 0;
    std::vector<SpilledRows> parts = divide_batches(
        std::exchange(batches_, {}), join_.left_division(join_.part_count(), 0), join_.spiller_);
    const std::scoped_lock lock(join_.mutex_);
    append_parts(join_.left_parts_, std::move(parts));
  }

  SpilledJoin& join_;
  std::vector<Batch> batches_;
  size_t weight_ = 0;
  Reservation charge_;  // For the batches that wait for more.
  bool is_closed_ = false;
};

class SpilledJoin::PartJoiner final : public Step {
 public:
  explicit PartJoiner(SpilledJoin& join) : join_(join), setup_(join.setup_), pool_(*setup_.context.pool) {}

  Progress advance() override {
    if (table_) return join_stretch();
    if (!stretches_.empty()) {
      build_stretch();
    } else if (!pending_.empty()) {
      Part part = std::move(pending_.back());
      pending_.pop_back();
      begin(std::move(part));
    } else {
      const size_t index = join_.next_part_++;
      if (index >= join_.part_count()) return Progress::finished();
      begin({std::move(join_.left_parts_[index]), std::move(join_.right_parts_[index]), 1});
    }
    return Progress::yield();
  }

 private:
  struct Part {
    SpilledRows left;
    SpilledRows right;
    size_t depth = 0;
    bool is_divisible = true;
  };
  struct Stretch {
    SpilledRows right;
    SpilledRows left;  // The rows that start here.
  };

  void begin(Part part) {
    if (part.left.empty() && !setup_.tracks_right()) return;
    const bool is_heavy = weight_of(part.right) > join_.part_weight_;
    if (is_heavy && part.is_divisible && !join_.key_positions_.empty()) return divide(std::move(part));
    left_.clear();
    matched_.clear();
    if (is_heavy && setup_.join.as_of) return cut_by_value(std::move(part));
    add_stretches(std::move(part.right), std::move(part.left));
  }

  void add_stretches(SpilledRows right, SpilledRows left) {
    std::vector<SpilledRows> cut = cut_by_weight(std::move(right), join_.part_weight_);
    if (cut.empty()) cut.emplace_back();
    for (SpilledRows& rows : cut) stretches_.push_back({std::move(rows), std::exchange(left, {})});
  }

  [[nodiscard]] std::vector<SpilledRows> divided(SpilledRows rows, Division division) const {
    std::vector<SpilledRows> parts;
    divide_spilled(std::move(rows), std::move(division), join_.part_weight_, join_.spiller_, parts)
        .run_here();
    return parts;
  }

  void divide(Part part) {
    const size_t weight = weight_of(part.right);
    const size_t count = parts_for(weight, join_.part_weight_);
    std::vector<SpilledRows> left = divided(std::move(part.left), join_.left_division(count, part.depth));
    std::vector<SpilledRows> right = divided(std::move(part.right), join_.right_division(count, part.depth));
    for (size_t i = 0; i < count; ++i) {
      const bool has_shrunk = weight_of(right[i]) < weight / 8 * 7;
      pending_.push_back({std::move(left[i]), std::move(right[i]), part.depth + 1, has_shrunk});
    }
  }

  // The keys are in such an order that a left row's matches follow its own key, the nearest first.
  void cut_by_value(Part part) {
    const Inequality& nearest = setup_.inequalities.front();
    const auto keys_by = [&](const ExprPtr& value, const Layout& columns) -> KeysOf {
      return [evaluator = std::make_shared<Evaluator>(std::vector{value}, columns),
              order = SortOrder{.descending = !nearest.wants_larger_right()}](const Batch& batch) {
        return encode_sort_keys(evaluator->evaluate(batch), {&order, 1});
      };
    };
    std::vector<KeyRange> ranges;
    divide_into_ranges(std::move(part.right), keys_by(nearest.right, setup_.right_columns),
                       join_.part_weight_, join_.spiller_, ranges)
        .run_here();
    const auto first_range = [&, keys_of = keys_by(nearest.left, setup_.left_columns())](const Batch& batch,
                                                                                         uint32_t* parts) {
      const Vector keys = keys_of(batch);
      for (const StringView& key : std::span(keys.data<StringView>(), batch.rows)) {
        const auto is_before = [&](const KeyRange& range) { return range.upper_bound < key.view(); };
        *parts++ = std::partition_point(ranges.begin(), ranges.end() - 1, is_before) - ranges.begin();
      }
    };
    std::vector<SpilledRows> left = divided(std::move(part.left), {ranges.size(), first_range});
    for (size_t i = 0; i < ranges.size(); ++i) add_stretches(std::move(ranges[i].rows), std::move(left[i]));
  }

  void build_stretch() {
    Stretch stretch = std::move(stretches_.front());
    stretches_.pop_front();
    if (setup_.join.as_of) {
      left_ = std::exchange(unmatched_, {});
      matched_.clear();
    }
    std::ranges::move(stretch.left, std::back_inserter(left_));
    while (matched_.size() < left_.size()) {
      matched_.push_back(stretches_.empty() ? Buffer() : Buffer::zeroed(left_[matched_.size()].rows, &pool_));
    }
    table_.emplace(setup_, JoinTable::Use::kPart);
    for (const SpilledBatch& batch : stretch.right) table_->add(batch.load(pool_));
    table_->build_here();
    prober_.emplace(setup_, *table_);
    next_left_ = next_right_ = 0;
  }

  Progress join_stretch() {
    const size_t batch_rows = setup_.options.batch_rows;
    std::optional<Batch> batch = prober_->next();
    if (!batch && probed_) pass_on_unmatched(*std::exchange(probed_, std::nullopt));
    if (!batch && next_left_ < left_.size()) {
      Batch left = left_[next_left_].load(pool_);
      if (setup_.join.as_of && !stretches_.empty()) probed_ = left;
      prober_->start(std::move(left), {matched_[next_left_], stretches_.empty()});
      ++next_left_;
    } else if (!batch && setup_.tracks_right() && next_right_ < table_->size()) {
      batch = right_rows(setup_, *table_, next_right_, std::min(batch_rows, table_->size() - next_right_));
      next_right_ += batch_rows;
    } else if (!batch) {
      prober_.reset();
      table_.reset();
    }
    if (!batch) return Progress::yield();
    batch->sequence = join_.next_sequence_++;
    return Progress::give(*std::move(batch));
  }

  void pass_on_unmatched(Batch left) {
    left.select(Selection::where(matched_[next_left_ - 1].as<uint8_t>(), left.rows, false));
    left.compact();
    if (left.rows > 0) spill_batch(std::move(left), left_[next_left_ - 1].types, join_.spiller_, unmatched_);
  }

  SpilledJoin& join_;
  const JoinSetup& setup_;
  MemoryPool& pool_;
  std::vector<Part> pending_;  // Of a part that was too large.

  std::deque<Stretch> stretches_;  // Of the right part, still to be built.
  SpilledRows left_;               // The rows that meet the one that is built.
  std::vector<Buffer> matched_;    // For each of those.
  std::optional<JoinTable> table_;
  std::optional<Prober> prober_;
  size_t next_left_ = 0;
  size_t next_right_ = 0;
  // In an ASOF join.
  std::optional<Batch> probed_;
  SpilledRows unmatched_;
};

SpilledJoin::SpilledJoin(const JoinSetup& setup, KeptBatches& right, std::vector<size_t> key_positions)
    : setup_(setup),
      spiller_(setup.context.spiller),
      key_positions_(std::move(key_positions)),
      phases_(divide_right(right.take_spilled())) {
  // Where the keys are a comparison, a NULL among them bears on the rows of every part.
  const auto changes = [](const JoinKey& key) { return is_volatile(*key.left); };
  if (setup.keys_are_comparison || std::ranges::any_of(setup.keys, changes)) key_positions_.clear();
}

Phases SpilledJoin::divide_right(SpilledRows rows) {
  part_weight_ = spiller_.part_bytes(weight_of(rows));
  if (key_positions_.empty()) {
    right_parts_.push_back(std::move(rows));
  } else {
    Division division = right_division(parts_for(weight_of(rows), part_weight_), 0);
    co_yield divide_spilled(std::move(rows), std::move(division), part_weight_, spiller_, right_parts_);
  }
  left_parts_.resize(right_parts_.size());
}

Division SpilledJoin::right_division(size_t count, size_t depth) const {
  return {count, [=, this](const Batch& batch, uint32_t* parts) {
            hash_into_parts(batch.pick(key_positions_).columns, batch.rows, count, depth, parts);
          }};
}

// Each left division is used by one task.
Division SpilledJoin::left_division(size_t count, size_t depth) const {
  std::vector<ExprPtr> keys;
  for (size_t k = 0; k < key_positions_.size(); ++k) keys.push_back(setup_.keys[k].left);
  const auto evaluator = std::make_shared<Evaluator>(keys, setup_.left_columns());
  return {count, [=](const Batch& batch, uint32_t* parts) {
            hash_into_parts(evaluator->evaluate(batch), batch.rows, count, depth, parts);
          }};
}

StepPtr SpilledJoin::open_stream() { return std::make_unique<LeftDivider>(*this); }

StepPtr SpilledJoin::open_source() { return std::make_unique<PartJoiner>(*this); }

}  // namespace rabbet
