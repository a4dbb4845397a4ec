// The aggregates that count how often each value occurs: mode, entropy, histogram and approx_top_k.
#include <bit>
#include <cmath>

#include "base/long_loops.h"
#include "function/aggregate/collect.h"
#include "function/aggregate/registry.h"
#include "vector/reshape.h"
#include "vector/row_order.h"

namespace rabbet {
namespace {

// A state's distinct values in order of first occurrence, followed in memory by a hash index, whose slots
// hold 0 or an entry's position + 1.
template <typename Cell>
class Tally {
 public:
  struct Entry {
    Cell cell;
    uint64_t count;
  };

  [[nodiscard]] std::span<Entry> entries() const { return {entries_, size_}; }

  // What adding `cell` will read first, and then second.
  [[nodiscard]] const uint32_t* first_slot(const Cell& cell) const {
    return capacity_ == 0 ? nullptr : slots() + place_of(cell);
  }
  [[nodiscard]] const Entry* first_entry(const Cell& cell) const {
    return capacity_ == 0 ? nullptr : entries_ + std::min(*first_slot(cell) - 1, size_);
  }

  void add(const Cell& cell, uint64_t count, Arena& arena) {
    if (size_ == capacity_) [[unlikely]]
      grow(arena);
    uint32_t& slot = find_slot(cell);
    if (slot == 0) {
      entries_[size_] = {keep_cell(cell, arena), 0};
      slot = ++size_;
    }
    entries_[slot - 1].count += count;
  }

  void save(std::string& out) const {
    save_bytes(entries_, size_ * sizeof(Entry), out);
    for (const Entry& entry : entries()) save_cell(entry.cell, out);
  }

  void restore(std::string_view& in, Arena& arena) {
    if (size_ == 0) return;
    allocate(arena);
    in.remove_prefix(in.copy(reinterpret_cast<char*>(entries_), size_ * sizeof(Entry)));
    for (Entry& entry : entries()) restore_cell(entry.cell, in, arena);
    index_entries();
  }

 private:
  static constexpr uint32_t kMaxEntries = uint32_t{1} << 31;

  static constexpr size_t kSlotsPerEntry = 4;

  [[nodiscard]] uint32_t* slots() const { return reinterpret_cast<uint32_t*>(entries_ + capacity_); }
  [[nodiscard]] size_t slot_count() const { return kSlotsPerEntry * capacity_; }
  [[nodiscard]] size_t place_of(const Cell& cell) const {
    if constexpr (std::is_same_v<Cell, int64_t>) {
      // Multiples of the golden ratio spread out evenly, so the integers of a range hardly ever collide.
      const auto word = static_cast<uint64_t>(cell);
      return (word ^ word >> 32) * 0x9E3779B97F4A7C15 >> (std::countl_zero(uint64_t{slot_count()}) + 1);
    } else {
      return hash_cell(cell) & (slot_count() - 1);
    }
  }

  [[nodiscard]] uint32_t& find_slot(const Cell& cell) const {
    const size_t mask = slot_count() - 1;
    size_t place = place_of(cell);
    while (slots()[place] != 0 && entries_[slots()[place] - 1].cell != cell) place = (place + 1) & mask;
    return slots()[place];
  }

  void allocate(Arena& arena) {
    entries_ =
        arena.allocate_array<Entry>(capacity_ + ceil_div(slot_count() * sizeof(uint32_t), sizeof(Entry)));
  }

  void index_entries() {
    for_each_step(slot_count(), [all = slots()](size_t i) { all[i] = 0; });
    for_each_step(size_, [&](size_t i) { find_slot(entries_[i].cell) = i + 1; });
  }

  [[gnu::noinline]] void grow(Arena& arena) {
    if (capacity_ == kMaxEntries) {
      throw Error(ErrorKind::kOutOfRange,
                  "an aggregate cannot count more than 2,147,483,648 distinct values");
    }
    const std::span<Entry> old = entries();
    capacity_ = std::max(4U, 2 * capacity_);
    allocate(arena);
    copy_long(entries_, old.data(), old.size_bytes());
    index_entries();
  }

  Entry* entries_;
  uint32_t size_;
  uint32_t capacity_;
};

// A batch's distinct pairs of group and value, in order of first occurrence.
struct Repeats {
  std::vector<uint32_t> first_rows;
  std::vector<uint32_t> counts;
};

// Nothing unless the values are codes or small integers, and the possible pairs far fewer than the rows.
std::optional<Repeats> count_repeats(const Vector& values, const Groups& groups) {
  const bool are_small =
      values.is_flat() && values.physical() == Physical::kInt32 && !values.may_have_nulls();
  if (!values.is_coded() && !are_small) return std::nullopt;
  const size_t domain =
      are_small ? static_cast<size_t>(values.range().span()) + 1 : values.dictionary()->size();
  if (domain > groups.rows / 2 / groups.count) return std::nullopt;
  const auto* keys = values.data_buffer().as<uint32_t>();
  const auto least = static_cast<uint32_t>(are_small ? values.range().min : 0);
  const auto pair_of = [&](size_t row) { return groups.ids[row] * domain + (keys[row] - least); };
  std::vector<uint32_t> counts(domain * groups.count);
  Repeats repeats;
  for (size_t row = 0; row < groups.rows; ++row) {
    if (counts[pair_of(row)]++ == 0) repeats.first_rows.push_back(row);
  }
  for (const uint32_t row : repeats.first_rows) repeats.counts.push_back(counts[pair_of(row)]);
  return repeats;
}

// Every group's distinct values and their counts.
struct Frequencies {
  Extents extents;
  Vector cells;
  Vector counts;  // UBIGINT, in 64 bits.

  [[nodiscard]] std::span<const int64_t> counts_of(size_t group) const {
    return {counts.data<int64_t>() + extents.begin(group), extents.size(group)};
  }
  [[nodiscard]] Vector values_at(Rows rows, const Type& type) const {
    return from_cells(gather(cells, rows), type, Fidelity::kEquality);
  }
  // Within each group.
  [[nodiscard]] Selection sort_by(const Vector& key, bool descending) const {
    const Vector keys[] = {extents.group_numbers(), key};
    const SortOrder orders[] = {{}, {descending}};
    return sort_rows(keys, orders);
  }
};

using Finish = std::function<Vector(const Frequencies&, const AggregateFunction::Signature&)>;

template <typename Cell>
class Counting final : public AggregateFunction {
 public:
  Counting(const Call& call, Type result, Finish finish, std::string options)
      : AggregateFunction({.name = std::string(call.name),
                           .parameters = {call.parameters[0]},
                           .result = std::move(result),
                           .options = std::move(options),
                           .state_bytes = sizeof(State),
                           .uses_arena = true}),
        finish_(std::move(finish)) {}

  void update(States states, const Groups& groups, std::span<const Vector> arguments,
              Arena& arena) const override {
    if (const std::optional<Repeats> repeats = count_repeats(arguments[0], groups)) {
      const Vector column = to_cells(gather(arguments[0], repeats->first_rows), Fidelity::kEquality);
      for_each_valid(column.size(), column.validity(), [&](size_t i) {
        states.at<State>(groups.ids[repeats->first_rows[i]])
            .add(cells_of<Cell>(column)[i], repeats->counts[i], arena);
      });
      return;
    }
    const Vector column = to_cells(arguments[0], Fidelity::kEquality);
    const Cell* cells = cells_of<Cell>(column);
    if constexpr (!kIsBytes<Cell>) {
      prefetch_states<State>(states, groups,
                             [=](const State& state, size_t row) { return state.first_slot(cells[row]); });
      prefetch_states<State>(states, groups,
                             [=](const State& state, size_t row) { return state.first_entry(cells[row]); });
    }
    for_each_valid(groups.rows, column.validity(),
                   [&](size_t row) { states.at<State>(groups.ids[row]).add(cells[row], 1, arena); });
  }

  void combine(States targets, const Groups& groups, States sources, Arena& arena) const override {
    for (size_t i = 0; i < groups.rows; ++i) {
      auto& target = targets.at<State>(groups.ids[i]);
      const auto entries = sources.at<State>(i).entries();
      for_each_step(entries.size(), [&](size_t k) { target.add(entries[k].cell, entries[k].count, arena); });
    }
  }

  [[nodiscard]] Vector finalize(States states, size_t count) const override {
    Frequencies all;
    for (size_t group = 0; group < count; ++group) {
      all.extents.add_group(states.at<State>(group).entries().size());
    }
    all.cells = allocate_cells(cell_form(signature().parameters[0]), all.extents.total());
    all.counts = Vector::allocate(TypeId::kUBigInt, Physical::kInt64, all.extents.total());
    Cell* cells = cells_of<Cell>(all.cells);
    auto* counts = all.counts.mutable_data<int64_t>();
    InterruptPacer pacer;
    for (size_t group = 0; group < count; ++group) {
      for (const auto& entry : states.at<State>(group).entries()) {
        pacer.add_steps();
        *cells++ = entry.cell;
        *counts++ = entry.count;
      }
    }
    all.counts.measure_range();
    return finish_(all, signature());
  }

  void save(const std::byte* state, std::string& out) const override { load<State>(state).save(out); }
  void restore(std::byte* state, std::string_view& in, Arena& arena) const override {
    reinterpret_cast<State*>(state)->restore(in, arena);
  }

 private:
  using State = Tally<Cell>;

  Finish finish_;
};

AggregateFunctionPtr make_counting(const Call& call, const Type& result, const Finish& finish,
                                   const std::string& options = {}) {
  return dispatch_cell(cell_form(call.parameters[0]), [&]<typename Cell>() -> AggregateFunctionPtr {
    return std::make_shared<Counting<Cell>>(call, result, finish, options);
  });
}

Vector find_modes(const Frequencies& all, const AggregateFunction::Signature& signature) {
  std::vector<uint32_t> groups;
  std::vector<uint32_t> rows;
  for (size_t group = 0; group < all.extents.groups(); ++group) {
    const std::span<const int64_t> counts = all.counts_of(group);
    if (counts.empty()) continue;
    groups.push_back(group);
    rows.push_back(all.extents.begin(group) + (std::ranges::max_element(counts) - counts.begin()));
  }
  const Placement modes{all.values_at(rows, signature.result), groups};
  return scatter(signature.result, all.extents.groups(), {&modes, 1});
}

Vector find_entropies(const Frequencies& all, const AggregateFunction::Signature& signature) {
  return build_results(signature.result, all.extents.groups(), [&](size_t group) {
    double total = 0;
    for (const int64_t count : all.counts_of(group)) total += static_cast<double>(count);
    double entropy = 0;
    for_each_step(all.extents.size(group), [&, counts = all.counts_of(group)](size_t i) {
      const auto count = static_cast<double>(counts[i]);
      entropy += count / total * std::log2(total / count);
    });
    return std::optional(entropy);
  });
}

Vector make_histograms(const Frequencies& all, const AggregateFunction::Signature& signature) {
  const Selection rows = all.sort_by(all.cells, false);
  return all.extents.make_lists(
      signature.result,
      Vector::structure(signature.result.element(), rows.size(),
                        {all.values_at(rows, signature.parameters[0]), gather(all.counts, rows)}));
}

AggregateFunctionPtr bind_most_frequent(const Call& call) {
  const size_t wanted = require_result_count(call, 1);
  const auto finish = [wanted](const Frequencies& all, const AggregateFunction::Signature& signature) {
    const Selection sorted = all.sort_by(all.counts, true);
    Extents extents;
    std::vector<uint32_t> rows;
    for (size_t group = 0; group < all.extents.groups(); ++group) {
      extents.add_group(std::min<size_t>(wanted, all.extents.size(group)));
      std::copy_n(sorted.data() + all.extents.begin(group), extents.size(group), std::back_inserter(rows));
    }
    return extents.make_lists(signature.result, all.values_at(rows, signature.parameters[0]));
  };
  return make_counting(call, Type::list(call.parameters[0]), finish, std::to_string(wanted));
}

}  // namespace

void define_frequencies(AggregateEntries& entries) {
  const Parameter any = Parameter::any();
  entries.push_back({"mode", {}, "The most frequent value.", {{{any}}}, [](const Call& call) {
                       return make_counting(call, call.parameters[0], find_modes);
                     }});
  entries.push_back(
      {"entropy", {}, "The entropy of the values' frequencies, in bits.", {{{any}}}, [](const Call& call) {
         return make_counting(call, TypeId::kDouble, find_entropies);
       }});
  entries.push_back({"histogram",
                     {},
                     "A map from each value, ascending, to how often it occurs.",
                     {{{any}}},
                     [](const Call& call) {
                       return make_counting(call, Type::map(call.parameters[0], TypeId::kUBigInt),
                                            make_histograms);
                     }});
  entries.push_back({"approx_top_k",
                     {},
                     "The k most frequent values, most frequent first. The counting is exact.",
                     {{{any, TypeId::kBigInt}}},
                     bind_most_frequent});
}

}  // namespace rabbet
