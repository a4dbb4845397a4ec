// Collector, and the two aggregates that give back all they were given: list and string_agg.
#include "function/aggregate/collect.h"

#include "base/long_loops.h"
#include "function/aggregate/pile.h"
#include "function/aggregate/registry.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

// For each argument, a state holds a pile of cells, and then, if NULLs count, a pile of their positions.
using NullPile = Pile<uint32_t>;
constexpr size_t kPileBytes = sizeof(NullPile);

size_t bytes_per_argument(const AggregateFunction::Signature& signature) {
  return signature.ignores_nulls ? kPileBytes : 2 * kPileBytes;
}

AggregateFunction::Signature with_piles(AggregateFunction::Signature signature) {
  signature.state_bytes = signature.parameters.size() * bytes_per_argument(signature);
  signature.uses_arena = true;
  return signature;
}

}  // namespace

void Extents::add_group(size_t size) {
  if (size >= UINT32_MAX - total()) {
    throw Error(ErrorKind::kOutOfRange, "an aggregate cannot hold more than 4,294,967,294 values");
  }
  starts_.push_back(total() + size);
}

Vector Extents::group_numbers() const {
  Vector numbers = Vector::allocate(TypeId::kInteger, total());
  auto* out = numbers.mutable_data<int32_t>();
  for (size_t group = 0; group < groups(); ++group) std::fill_n(out + begin(group), size(group), group);
  numbers.set_range({0, groups()});
  return numbers;
}

Vector Extents::make_lists(const Type& type, Vector items) const {
  const Buffer entries = Buffer::of<ListEntry>(groups());
  Vector lists = Vector::list(type, groups(), entries, std::move(items));
  for (size_t group = 0; group < groups(); ++group) {
    entries.as<ListEntry>()[group] = {begin(group), size(group)};
    if (size(group) == 0) lists.mutable_validity()[group] = 0;
  }
  return lists;
}

Collector::Collector(Signature signature) : AggregateFunction(with_piles(std::move(signature))) {}

// Calls `visit<Cell>(argument, offset of its piles)`.
template <typename Visit>
void Collector::for_each_argument(const Visit& visit) const {
  for (size_t i = 0; i < signature().parameters.size(); ++i) {
    dispatch_cell(cell_form(signature().parameters[i]), [&]<typename Cell>() {
      visit.template operator()<Cell>(i, i * bytes_per_argument(signature()));
    });
  }
}

void Collector::update(States states, const Groups& groups, std::span<const Vector> arguments,
                       Arena& arena) const {
  for_each_argument([&]<typename Cell>(size_t argument, size_t offset) {
    const Vector column = to_cells(arguments[argument]);
    const Cell* cells = cells_of<Cell>(column);
    const uint8_t* validity = column.validity();
    const auto [ids, rows, count] = groups;
    const States piles = part_of(states, offset);
    prefetch_states<Pile<Cell>>(piles, groups, [](const Pile<Cell>& pile, size_t) { return pile.next(); });
    if (count == 1 && validity == nullptr) {
      std::transform(cells, cells + rows, piles.at<Pile<Cell>>(0).extend(rows, arena).data(),
                     [&](const Cell& cell) { return keep_cell(cell, arena); });
      return;
    }
    for (size_t row = 0; row < rows; ++row) {
      auto& pile = piles.at<Pile<Cell>>(ids[row]);
      if (validity == nullptr || validity[row] != 0) {
        pile.push(keep_cell(cells[row], arena), arena);
      } else if (!signature().ignores_nulls) {
        part_of(piles, kPileBytes).at<NullPile>(ids[row]).push(pile.size(), arena);
        pile.push({}, arena);
      }
    }
  });
}

void Collector::combine(States targets, const Groups& groups, States sources, Arena& arena) const {
  for_each_argument([&]<typename Cell>(size_t, size_t offset) {
    prefetch_states<Pile<Cell>>(part_of(targets, offset), groups, [&](const Pile<Cell>& pile, size_t i) {
      __builtin_prefetch(part_of(sources, offset).at<Pile<Cell>>(i).last_chunk());
      return pile.last_chunk();
    });
    for (size_t i = 0; i < groups.rows; ++i) {
      auto& pile = part_of(targets, offset).at<Pile<Cell>>(groups.ids[i]);
      if (!signature().ignores_nulls) {
        auto& nulls = part_of(targets, offset + kPileBytes).at<NullPile>(groups.ids[i]);
        for (uint32_t& position :
             nulls.append(part_of(sources, offset + kPileBytes).at<NullPile>(i), arena)) {
          position += pile.size();
        }
      }
      const std::span<Cell> added = pile.append(part_of(sources, offset).at<Pile<Cell>>(i), arena);
      for_each_step(added.size(), [&](size_t k) { added[k] = keep_cell(added[k], arena); });
    }
  });
}

void Collector::save(const std::byte* state, std::string& out) const {
  for_each_argument([&]<typename Cell>(size_t, size_t offset) {
    for (const Cell& cell : load<Pile<Cell>>(state + offset).save(out)) save_cell(cell, out);
    if (!signature().ignores_nulls) load<NullPile>(state + offset + kPileBytes).save(out);
  });
}

void Collector::restore(std::byte* state, std::string_view& in, Arena& arena) const {
  for_each_argument([&]<typename Cell>(size_t, size_t offset) {
    for (Cell& cell : reinterpret_cast<Pile<Cell>*>(state + offset)->restore(in, arena)) {
      restore_cell(cell, in, arena);
    }
    if (!signature().ignores_nulls) {
      reinterpret_cast<NullPile*>(state + offset + kPileBytes)->restore(in, arena);
    }
  });
}

Extents Collector::extents_of(States states, size_t count) const {
  Extents extents;
  dispatch_cell(cell_form(signature().parameters[0]), [&]<typename Cell>() {
    for (size_t group = 0; group < count; ++group) extents.add_group(states.at<Pile<Cell>>(group).size());
  });
  return extents;
}

Vector Collector::collected_cells(States states, const Extents& extents, size_t argument) const {
  const Physical form = cell_form(signature().parameters[argument]);
  const States piles = part_of(states, argument * bytes_per_argument(signature()));
  Vector cells = allocate_cells(form, extents.total());
  dispatch_cell(form, [&]<typename Cell>() {
    for (size_t group = 0; group < extents.groups(); ++group) {
      piles.at<Pile<Cell>>(group).copy_to(cells_of<Cell>(cells) + extents.begin(group));
    }
  });
  if (signature().ignores_nulls) return cells;
  std::vector<uint32_t> positions;
  for (size_t group = 0; group < extents.groups(); ++group) {
    const auto& nulls = part_of(piles, kPileBytes).at<NullPile>(group);
    positions.resize(nulls.size());
    nulls.copy_to(positions.data());
    for (const uint32_t position : positions) cells.mutable_validity()[extents.begin(group) + position] = 0;
  }
  return cells;
}

namespace {

class List final : public Collector {
 public:
  explicit List(const Call& call)
      : Collector({.name = "list",
                   .parameters = call.parameters,
                   .result = Type::list(call.parameters[0]),
                   .order_sensitive = true,
                   .ignores_nulls = false}) {}

  [[nodiscard]] Vector finalize(States states, size_t count) const override {
    const Extents extents = extents_of(states, count);
    return extents.make_lists(signature().result, collected_values(states, extents, 0));
  }
};

// The state holds the separator before every value, the first included.
class JoinedText final : public AggregateFunction {
 public:
  // A NULL separator makes the result NULL.
  explicit JoinedText(const Value& separator)
      : AggregateFunction({.name = "string_agg",
                           .parameters = {TypeId::kVarchar},
                           .result = TypeId::kVarchar,
                           .options = separator.is_null() ? "NULL" : "'" + separator.as_text() + "'",
                           .state_bytes = sizeof(State),
                           .uses_arena = true,
                           .order_sensitive = true}),
        is_null_(separator.is_null()),
        separator_(is_null_ ? "" : separator.as_text()) {}

  void update(States states, const Groups& groups, std::span<const Vector> arguments,
              Arena& arena) const override {
    if (is_null_) return;
    const Vector column = flatten(arguments[0]);
    const auto* texts = column.data<StringView>();
    prefetch_states<State>(states, groups, [](const State& state, size_t) { return state.text.next(); });
    for_each_valid(groups.rows, column.validity(), [&](size_t row) {
      auto& state = states.at<State>(groups.ids[row]);
      char* out = state.text.extend(separator_.size() + texts[row].size(), arena).data();
      for (const char letter : separator_) *out++ = letter;
      std::copy_n(texts[row].data(), texts[row].size(), out);
      state.seen = true;
    });
  }

  void combine(States targets, const Groups& groups, States sources, Arena& arena) const override {
    for (size_t i = 0; i < groups.rows; ++i) {
      auto& target = targets.at<State>(groups.ids[i]);
      target.text.append(sources.at<State>(i).text, arena);
      target.seen |= sources.at<State>(i).seen;
    }
  }

  [[nodiscard]] Vector finalize(States states, size_t count) const override {
    Arena heap;
    Vector results = build_results(TypeId::kVarchar, count, [&](size_t i) -> std::optional<StringView> {
      const auto& state = states.at<State>(i);
      if (!state.seen) return std::nullopt;
      const size_t size = state.text.size();
      if (size > StringView::kMaxBytes) {
        throw Error(ErrorKind::kOutOfRange, "the result of string_agg passes 4 GiB");
      }
      char* text = heap.allocate(size);
      state.text.copy_to(text);
      return StringView(text + separator_.size(), size - separator_.size());
    });
    results.set_heap(heap.keep_alive());
    return results;
  }

  void save(const std::byte* state, std::string& out) const override { load<State>(state).text.save(out); }
  void restore(std::byte* state, std::string_view& in, Arena& arena) const override {
    reinterpret_cast<State*>(state)->text.restore(in, arena);
  }

 private:
  struct State {
    Pile<char> text;
    bool seen;
  };

  bool is_null_;
  std::string separator_;
};

}  // namespace

void define_collectors(AggregateEntries& entries) {
  const Parameter any = Parameter::any();
  entries.push_back({"list",
                     {"array_agg"},
                     "The values as a list, NULLs included.",
                     {{{any}}},
                     [](const Call& call) -> AggregateFunctionPtr { return std::make_shared<List>(call); }});
  entries.push_back({"string_agg",
                     {"group_concat", "listagg"},
                     "The values as text, with a constant separator (`,`) between them.",
                     {{{any}}, {{any, TypeId::kVarchar}}},
                     [](const Call& call) -> AggregateFunctionPtr {
                       return std::make_shared<JoinedText>(call.arguments.size() > 1
                                                               ? call.require_constant(1, "the separator")
                                                               : Value::text(","));
                     }});
}

}  // namespace rabbet
