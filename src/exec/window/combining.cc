// Aggregates a batch of frames by combining states, in three steps:
//
//  1. The frames' edges cut the rows into atoms, each of which gets a state. A long atom comes from a segment
//     tree over blocks of rows, so there is little to build and to hold.
//  2. Each frame picks as its pivot the edge within it whose number has the most trailing zeros. Neighbouring
//     frames mostly pick the same, and one running total to either side of a pivot serves them all.
//  3. A frame is one total from the left of its pivot and one from the right.
#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <numeric>

#include "exec/window/aggregator.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

constexpr size_t kBlockRows = 64;
constexpr size_t kMaxAtomRowsWithoutTree = 4 * kBlockRows;

// The edges of some stretches, ascending, and the stretches in terms of their numbers.
struct Atoms {
  std::vector<uint32_t> edges;
  std::vector<Stretch> stretches;
  bool are_rows = false;

  explicit Atoms(std::span<const Stretch> given) : stretches(given.begin(), given.end()) {
    const Stretch all = hull_of(given);
    are_rows = all.size() <= 2 * given.size();
    if (are_rows) {
      edges.resize(all.size() + 1);
      std::iota(edges.begin(), edges.end(), all.begin);
      for (Stretch& stretch : stretches) stretch = {stretch.begin - all.begin, stretch.end - all.begin};
      return;
    }
    const size_t count = given.size();
    std::vector<uint64_t> owned_edges(2 * count);
    for (size_t i = 0; i < count; ++i) {
      owned_edges[i] = uint64_t{given[i].begin} << 32 | i;
      owned_edges[count + i] = uint64_t{given[i].end} << 32 | (count + i);
    }
    if (!std::ranges::is_sorted(owned_edges)) {
      hwy::VQSort(owned_edges.data(), 2 * count, hwy::SortAscending());
    }
    edges.resize(2 * count, all.begin);
    uint32_t number = 0;
    for (const uint64_t owned : owned_edges) {
      number += edges[number] != owned >> 32 ? 1 : 0;
      edges[number] = owned >> 32;
      const auto owner = static_cast<uint32_t>(owned);
      (owner < count ? stretches[owner].begin : stretches[owner - count].end) = number;
    }
    edges.resize(number + 1);
  }

  [[nodiscard]] size_t count() const { return edges.size() - 1; }
};

uint32_t pivot_of(const Stretch& stretch) {
  const int low_bits = std::bit_width(stretch.begin ^ stretch.end) - 1;
  return stretch.end >> low_bits << low_bits;
}

class Combining final : public Aggregator {
 public:
  explicit Combining(const AggregateInput& input) : input_(input), function_(input.function) {}

  // Node i is its children 2i and 2i + 1, and the leaves come last.
  Phases prepare() override {
    if (input_.window.largest_partition() <= kMaxAtomRowsWithoutTree) co_return;
    const OperatorContext& context = input_.window.context();
    leaves_ = input_.subset.size() / kBlockRows;
    tree_ = StateArray(function_, 2 * leaves_, context.pool.get());
    const size_t morsel_nodes = context.options.batch_rows;
    co_yield Morsels{leaves_, morsel_nodes}.each([&](size_t begin, size_t end) {
      Arena arena(context.pool.get());
      const Selection ids(kDefaultBatchRows);
      for (size_t i = 0; i < ids.size(); ++i) ids[i] = i / kBlockRows;
      for (size_t leaf = begin; leaf < end; leaf += ids.size() / kBlockRows) {
        const size_t count = std::min(end - leaf, ids.size() / kBlockRows);
        update_rows(tree_.states().from(leaves_ + leaf), {ids.data(), count * kBlockRows, count},
                    leaf * kBlockRows, arena);
      }
      keep(arena);
    });
    for (size_t level_end = leaves_; level_end > 1; level_end = ceil_div(level_end, 2)) {
      const size_t first = ceil_div(level_end, 2);
      co_yield Morsels{level_end - first, morsel_nodes}.each([&](size_t begin, size_t end) {
        Arena arena(context.pool.get());
        const Selection ids(2 * (end - begin));
        for (size_t i = 0; i < ids.size(); ++i) ids[i] = i / 2;
        function_.combine(tree_.states().from(first + begin), {ids.data(), ids.size(), end - begin},
                          tree_.states().from(2 * (first + begin)), arena);
        keep(arena);
      });
    }
  }

  [[nodiscard]] Reader open() const override { return std::bind_front(&Combining::aggregate, this); }

 private:
  void keep(const Arena& arena) {
    const std::scoped_lock lock(mutex_);
    tree_arenas_.push_back(arena.keep_alive());
  }

  // Adds consecutive rows.
  void update_rows(States states, const Groups& groups, size_t first, Arena& arena) const {
    if (groups.rows == 0) return;
    std::vector<Vector> slices;
    slices.reserve(input_.arguments.size());
    for (const Vector& argument : input_.arguments) slices.push_back(argument.slice(first, groups.rows));
    function_.update(states, groups, slices, arena);
  }

  // The copies share what the states point at, and so must only be read if there is any.
  [[nodiscard]] StateArray copy_states(const StateArray& from, Rows numbers) const {
    StateArray copies = StateArray::uninitialized(function_, numbers.size());
    const size_t words = function_.signature().state_bytes / sizeof(uint64_t);
    const auto copy = [&, in = &from.states().at<uint64_t>(0),
                       out = &copies.states().at<uint64_t>(0)](auto size) {
      for (size_t i = 0; i < numbers.size(); ++i) {
        std::copy_n(in + numbers[i] * size, size_t{size}, out + i * size);
      }
    };
    words == 2   ? copy(std::integral_constant<size_t, 2>())
    : words == 3 ? copy(std::integral_constant<size_t, 3>())
                 : copy(words);
    return copies;
  }

  // Copies that can be added to.
  [[nodiscard]] StateArray clone_states(const StateArray& from, Rows numbers, Arena& arena) const {
    StateArray copies = copy_states(from, numbers);
    if (!function_.signature().uses_arena) return copies;
    StateArray clones(function_, numbers.size());
    function_.combine(clones.states(),
                      {Selection::sequence(numbers.size()).data(), numbers.size(), numbers.size()},
                      copies.states(), arena);
    return clones;
  }

  // One for each atom, and then an empty one.
  [[nodiscard]] StateArray make_atom_states(const Atoms& atoms, Arena& arena) const {
    StateArray states(function_, atoms.count() + 1);
    if (atoms.are_rows) {
      update_rows(states.states(), {Selection::sequence(atoms.count()).data(), atoms.count(), atoms.count()},
                  atoms.edges[0], arena);
      return states;
    }
    std::vector<uint32_t> indexes;
    std::vector<uint32_t> ids;
    std::vector<uint32_t> nodes;
    std::vector<uint32_t> node_ids;
    for (size_t atom = 0; atom < atoms.count(); ++atom) {
      const auto add_rows = [&](size_t begin, size_t end) {
        for (size_t index = begin; index < end; ++index) {
          indexes.push_back(index);
          ids.push_back(atom);
        }
      };
      const size_t begin = atoms.edges[atom];
      const size_t end = atoms.edges[atom + 1];
      if (end - begin <= kMaxAtomRowsWithoutTree || leaves_ == 0) {
        add_rows(begin, end);
        continue;
      }
      add_rows(begin, round_up(begin, kBlockRows));
      add_rows(end / kBlockRows * kBlockRows, end);
      for (size_t low = leaves_ + ceil_div(begin, kBlockRows), high = leaves_ + end / kBlockRows; low < high;
           low /= 2, high /= 2) {
        if (low % 2 != 0) nodes.push_back(low++);
        if (high % 2 != 0) nodes.push_back(--high);
      }
      node_ids.resize(nodes.size(), atom);
    }
    input_.update(states.states(), atoms.count(), indexes, ids.data(), arena);
    if (!nodes.empty()) {
      function_.combine(states.states(), {node_ids.data(), nodes.size(), atoms.count()},
                        copy_states(tree_, nodes).states(), arena);
    }
    return states;
  }

  [[nodiscard]] Vector aggregate(const Frames& frames) const {
    Arena arena(input_.window.context().pool.get());
    const Atoms atoms(frames.stretches);

    // First how far the totals reach to the left and right of each pivot, then where those start.
    std::vector<Stretch> sides(atoms.edges.size());
    for (const Stretch& stretch : atoms.stretches) {
      if (stretch.size() == 0) continue;
      const uint32_t pivot = pivot_of(stretch);
      sides[pivot] = {std::max(sides[pivot].begin, pivot - stretch.begin),
                      std::max(sides[pivot].end, stretch.end - pivot)};
    }
    size_t total_count = kFirstTotal;
    for (const Stretch& reach : sides) total_count += size_t{reach.begin} + reach.end;
    const Selection addends(total_count);
    const Selection successors = Selection::sequence(total_count, 1);
    std::fill_n(addends.data(), kFirstTotal, atoms.count());
    uint32_t next = kFirstTotal;
    for (uint32_t pivot = 0; pivot < sides.size(); ++pivot) {
      const Stretch reach = sides[pivot];
      if (reach.begin == 0) continue;
      sides[pivot] = {next, next + reach.begin};
      for (uint32_t step = 1; step <= reach.begin; ++step) addends[next++] = pivot - step;
      successors[next - 1] = kDiscarded;
      for (uint32_t step = 0; step < reach.end; ++step) addends[next++] = pivot + step;
      successors[next - 1] = kDiscarded;
    }
    // Sources are taken in order, so adding each state to its successor makes running totals.
    const StateArray totals = clone_states(make_atom_states(atoms, arena), addends, arena);
    function_.combine(totals.states(),
                      {successors.data() + kFirstTotal, total_count - kFirstTotal, total_count},
                      totals.states().from(kFirstTotal), arena);

    const size_t count = frames.size();
    const Selection ids = Selection::sequence(count);
    const Selection lefts(count);
    const Selection rights(count);
    StateArray results;
    for (size_t part = 0; part < frames.parts; ++part) {
      for (size_t i = 0; i < count; ++i) {
        const Stretch& stretch = atoms.stretches[i * frames.parts + part];
        const uint32_t pivot = stretch.size() == 0 ? stretch.begin : pivot_of(stretch);
        lefts[i] = pivot > stretch.begin ? sides[pivot].begin + (pivot - stretch.begin - 1) : kEmpty;
        rights[i] = stretch.end > pivot ? sides[pivot].end + (stretch.end - pivot - 1) : kEmpty;
      }
      const auto add = [&](Rows numbers) {
        function_.combine(results.states(), {ids.data(), count, count}, copy_states(totals, numbers).states(),
                          arena);
      };
      part == 0 ? void(results = clone_states(totals, lefts, arena)) : add(lefts);
      add(rights);
    }
    if (input_.outside != nullptr) {
      std::ranges::fill(lefts, 0);
      function_.combine(results.states(), {ids.data(), count, count},
                        copy_states(*input_.outside, lefts).states(), arena);
    }
    return function_.finalize(results.states(), count);
  }

  // Among a batch's totals.
  static constexpr uint32_t kEmpty = 0;
  static constexpr uint32_t kDiscarded = 1;  // The successor of each run's last total.
  static constexpr uint32_t kFirstTotal = 2;

  const AggregateInput& input_;
  const AggregateFunction& function_;
  size_t leaves_ = 0;
  StateArray tree_;
  std::mutex mutex_;
  std::vector<KeepAlive> tree_arenas_;
};

}  // namespace

AggregatorPtr make_combining_aggregator(const AggregateInput& input) {
  return std::make_unique<Combining>(input);
}

}  // namespace rabbet
