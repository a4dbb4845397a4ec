#include "exec/spill/spilling_quantile.h"

#include <algorithm>
#include <deque>

#include "exec/spill/key_ranges.h"
#include "function/aggregate/pile.h"
#include "function/aggregate/quantile.h"
#include "vector/reshape.h"
#include "vector/row_order.h"

namespace rabbet {
namespace {

// Values on disk, by rank. They are divided into ranges, and only a range that is asked about is sorted.
class RankedValues {
 public:
  RankedValues(SpilledRows values, Spiller& spiller) : pool_(spiller.pool()) {
    const size_t max_weight = spiller.part_bytes(weight_of(values));
    const auto keys_of = [](const Batch& batch) { return encode_exact_keys(batch.columns[0]); };
    divide_into_ranges(std::move(values), keys_of, max_weight, spiller, ranges_).run_here();
  }

  Vector at(uint64_t rank) {
    size_t index = 0;
    for (; rank >= rows_in(ranges_[index].rows); ++index) rank -= rows_in(ranges_[index].rows);
    const KeyRange& range = ranges_[index];
    if (range.is_heavy) return detach(range.rows.front().load(pool_).columns[0].slice(0, 1));
    if (sorted_index_ != index) sort(range.rows);
    sorted_index_ = index;
    return detach(values_.slice(order_[rank], 1));
  }

 private:
  void sort(const SpilledRows& rows) {
    values_ = {};
    std::vector<Vector> pieces;
    for (const SpilledBatch& batch : rows) pieces.push_back(batch.load(pool_).columns[0]);
    values_ = concatenate(pieces.front().type(), pieces, &pool_);
    pieces.clear();
    const SortOrder ascending;
    order_ = sort_rows({&values_, 1}, {&ascending, 1});
  }

  MemoryPool& pool_;
  std::vector<KeyRange> ranges_;
  std::optional<size_t> sorted_index_;  // Of the range that these two are.
  Vector values_;
  Selection order_;
};

// A state is that of the quantile itself, and then the numbers of the runs of its values that are on disk.
class SpillingQuantile final : public AggregateFunction {
 public:
  SpillingQuantile(std::shared_ptr<const OrderStatistic> quantile, Spiller& spiller)
      : AggregateFunction(with_runs(quantile->signature())),
        quantile_(std::move(quantile)),
        spiller_(spiller),
        runs_offset_(quantile_->signature().state_bytes) {}

  void update(States states, const Groups& groups, std::span<const Vector> arguments,
              Arena& arena) const override {
    quantile_->update(states, groups, arguments, arena);
  }

  void combine(States targets, const Groups& groups, States sources, Arena& arena) const override {
    quantile_->combine(targets, groups, sources, arena);
    for (size_t i = 0; i < groups.rows && has_runs_; ++i) {
      if (runs_of(sources, i).size() > 0) runs_of(targets, groups.ids[i]).append(runs_of(sources, i), arena);
    }
  }

  [[nodiscard]] Vector finalize(States states, size_t count) const override {
    if (!has_runs_) return quantile_->finalize(states, count);
    std::vector<Vector> pieces;
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
      while (end < count && runs_of(states, end).size() == 0) ++end;
      pieces.push_back(end > begin ? quantile_->finalize(states.from(begin), end - begin)
                                   : finalize_from_disk(states.from(end++)));
    }
    return concatenate(signature().result, pieces);
  }

  void save(const std::byte* state, std::string& out) const override {
    // Fewer are not worth a write of their own.
    constexpr size_t kBlockBytesPerValue = 256;
    const size_t least_values =
        spiller_.options().force_spilling
            ? 2
            : std::min(kDefaultBatchRows, spiller_.block_bytes() / kBlockBytesPerValue);
    const States one{const_cast<std::byte*>(state), 0};
    const bool makes_run = quantile_->size_of(one) >= least_values;
    out += static_cast<char>(makes_run);
    runs_of(one, 0).save(out);
    if (!makes_run) return quantile_->save(state, out);
    SpilledRows run;
    write_values(one, run);
    const std::scoped_lock lock(mutex_);
    const size_t number = runs_.size();
    save_bytes(&number, sizeof(number), out);
    runs_.push_back(std::move(run));
    has_runs_ = true;
  }

  void restore(std::byte* state, std::string_view& in, Arena& arena) const override {
    const bool made_run = in.front() != 0;
    in.remove_prefix(1);
    Runs& runs = runs_of({state, 0}, 0);
    runs.restore(in, arena);
    if (!made_run) return quantile_->restore(state, in, arena);
    std::fill_n(state, runs_offset_, std::byte{0});
    runs.push(load<size_t>(in.data()), arena);
    in.remove_prefix(sizeof(size_t));
  }

 private:
  using Runs = Pile<size_t>;

  static Signature with_runs(Signature signature) {
    signature.state_bytes += sizeof(Runs);
    return signature;
  }

  [[nodiscard]] Runs& runs_of(States states, size_t index) const {
    return part_of(states, runs_offset_).at<Runs>(index);
  }

  void write_values(States state, SpilledRows& out) const {
    const Batch values{{quantile_->values_of(state)}, quantile_->size_of(state)};
    if (values.rows > 0) spill_batch(values, column_types(values), spiller_, out);
  }

  [[nodiscard]] Vector finalize_from_disk(States state) const {
    std::vector<size_t> numbers(runs_of(state, 0).size());
    runs_of(state, 0).copy_to(numbers.data());
    SpilledRows values;
    write_values(state, values);
    for (const std::scoped_lock lock(mutex_); const size_t number : numbers) {
      std::ranges::copy(runs_[number], std::back_inserter(values));
    }
    Extents extents;
    extents.add_group(rows_in(values));
    const uint32_t size = extents.total();
    RankedValues ranked(std::move(values), spiller_);
    return quantile_->compute({&size, 1}, [&](Rows /*sets*/, Rows ranks) {
      std::vector<Vector> found;
      for (const uint32_t rank : ranks) found.push_back(ranked.at(rank));
      const Type& type = signature().parameters[0];
      return found.empty() ? Vector::nulls(type, 0) : concatenate(type, found);
    });
  }

  std::shared_ptr<const OrderStatistic> quantile_;
  Spiller& spiller_;
  size_t runs_offset_;
  mutable std::mutex mutex_;
  mutable std::deque<SpilledRows> runs_;
  mutable std::atomic<bool> has_runs_ = false;
};

}  // namespace

AggregateFunctionPtr with_spilling_states(AggregateFunctionPtr function, Spiller& spiller) {
  auto quantile = std::dynamic_pointer_cast<const OrderStatistic>(function);
  return quantile ? std::make_shared<SpillingQuantile>(std::move(quantile), spiller) : std::move(function);
}

}  // namespace rabbet
