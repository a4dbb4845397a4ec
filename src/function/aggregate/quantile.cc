#include "function/aggregate/quantile.h"

#include <cmath>
#include <limits>

#include "function/aggregate/registry.h"
#include "function/cast.h"
#include "vector/reshape.h"
#include "vector/row_order.h"
#include "vector/sort_words.h"

namespace rabbet {
namespace {

using Kind = OrderStatistic::Kind;

// Quantiles to find: each lies `weights[i]` of the way from one rank of a set to another.
struct Requests {
  std::vector<uint32_t> sets;
  std::vector<uint32_t> lower;
  std::vector<uint32_t> upper;
  std::vector<double> weights;

  void add(uint32_t set, uint32_t size, double fraction, Kind kind, bool descending) {
    double position = (size - 1) * fraction;
    if (kind == Kind::kDiscrete) {
      // The first value at or past the fraction. 0.55 of 100 is 55, though the product comes out a little
      // more.
      const double share = size * fraction * (1 - 2 * std::numeric_limits<double>::epsilon());
      position = std::max(1.0, std::ceil(share)) - 1;
    }
    const auto below = static_cast<uint32_t>(position);
    const uint32_t above = position > below ? below + 1 : below;
    sets.push_back(set);
    lower.push_back(descending ? size - 1 - below : below);
    upper.push_back(descending ? size - 1 - above : above);
    weights.push_back(position - below);
  }
};

// Arithmetic is done on doubles, or else on the stored integers; an interval is its length.
template <typename Number>
std::vector<Number> to_numbers(const Vector& values) {
  const Vector flat = flatten(values);
  std::vector<Number> numbers(flat.size());
  dispatch_type(flat.physical(), [&]<typename T>() {
    if constexpr (std::is_same_v<T, Interval> && kIsInteger<Number>) {
      std::ranges::transform(std::span(flat.data<T>(), flat.size()), numbers.begin(),
                             &Interval::length_micros);
    } else if constexpr (kIsInteger<Number> ? kIsInteger<T> : std::is_floating_point_v<T>) {
      std::copy_n(flat.data<T>(), flat.size(), numbers.begin());
    }
  });
  return numbers;
}

Vector from_numbers(const std::vector<double>& numbers, const Type& type) {
  if (type.id() == TypeId::kFloat) {
    return build_results(type, numbers.size(),
                         [&](size_t i) { return std::optional(static_cast<float>(numbers[i])); });
  }
  return build_results(type, numbers.size(), [&](size_t i) { return std::optional(numbers[i]); });
}

[[noreturn]] void throw_too_wide(const Type& type) {
  throw Error(ErrorKind::kOutOfRange, "overflow in a quantile: the result does not fit " + type.name());
}

Vector from_numbers(const std::vector<Int128>& numbers, const Type& type) {
  if (type.id() == TypeId::kInterval) {
    return build_results(type, numbers.size(), [&](size_t i) {
      const Int128 days = numbers[i] / Interval::kMicrosPerDay;
      if (days != static_cast<int32_t>(days)) throw_too_wide(type);
      return std::optional(Interval{0, static_cast<int32_t>(days),
                                    static_cast<int64_t>(numbers[i] % Interval::kMicrosPerDay)});
    });
  }
  const Vector wide =
      build_results(type, numbers.size(), [&](size_t i) { return std::optional(numbers[i]); });
  if (!type.range().contains(wide.range())) throw_too_wide(type);
  return to_width(wide, narrowest_width(wide.range()));
}

double interpolate(double from, double to, double weight, const Type& /*type*/) {
  return weight == 0 || from == to ? from : from * (1 - weight) + to * weight;
}

// Decimals round towards zero, and times to the nearest unit.
Int128 interpolate(Int128 from, Int128 to, double weight, const Type& type) {
  if (weight == 0) return from;
  if (type.is_timestamp()) {
    for (const Int128 end : {from, to}) {
      if (end == INT64_MAX || end == -INT64_MAX) return end;
    }
  }
  const Int128 least = std::min(from, to);
  const UInt128 distance = Range{least, std::max(from, to)}.span();
  const double share = from < to ? weight : 1 - weight;
  // Halving is exact at any size.
  const double offset =
      share == 0.5 ? static_cast<double>(distance % 2) / 2 : static_cast<double>(distance) * share;
  const UInt128 whole = std::min(distance, static_cast<UInt128>(offset) + (share == 0.5 ? distance / 2 : 0));
  const auto below = static_cast<Int128>(least + whole);
  const double rest = offset - std::floor(offset);
  const bool rounds_up =
      type.is_decimal() ? rest > 0 && below < 0 : rest > 0.5 || (rest == 0.5 && below >= 0);
  return below + (rounds_up ? 1 : 0);
}

double distance_between(double a, double b) { return std::abs(a - b); }
Int128 distance_between(Int128 a, Int128 b) {
  return static_cast<Int128>(std::min<UInt128>(Range{std::min(a, b), std::max(a, b)}.span(), kInt128Max));
}

// The deviation from its median that has rank `ranks[i]` in each set. The values that deviate no more are
// neighbours in sorted order, so a binary search finds where they start.
template <typename Number>
std::vector<Number> select_deviations(Rows sets, Rows ranks, Rows sizes, const std::vector<Number>& medians,
                                      const OrderStatistic::Select& select) {
  std::vector<uint32_t> low(sets.size());
  std::vector<uint32_t> high(sets.size());
  for (size_t i = 0; i < sets.size(); ++i) high[i] = sizes[sets[i]] - 1 - ranks[i];
  std::vector<uint32_t> first(sets.size());
  std::vector<uint32_t> last(sets.size());
  while (true) {
    const bool found = low == high;
    for (size_t i = 0; i < sets.size(); ++i) {
      first[i] = low[i] + (high[i] - low[i]) / 2;
      last[i] = first[i] + ranks[i] + (low[i] < high[i] ? 1 : 0);
    }
    std::vector<Number> left = to_numbers<Number>(select(sets, first));
    const std::vector<Number> right = to_numbers<Number>(select(sets, last));
    for (size_t i = 0; i < sets.size(); ++i) {
      const Number below = distance_between(left[i], medians[i]);
      const Number above = distance_between(right[i], medians[i]);
      const bool moves_up = right[i] <= medians[i] || (left[i] < medians[i] && sql_less(above, below));
      if (low[i] < high[i]) moves_up ? low[i] = first[i] + 1 : high[i] = first[i];
      left[i] = sql_less(below, above) ? above : below;
    }
    if (found) return left;
  }
}

template <typename Number>
Vector compute_between(Kind kind, const Requests& requests, Rows sizes, const OrderStatistic::Select& select,
                       const Type& parameter, const Type& result) {
  std::vector<Number> quantiles = to_numbers<Number>(select(requests.sets, requests.lower));
  std::vector<uint32_t> between;
  std::vector<uint32_t> sets;
  std::vector<uint32_t> ranks;
  for (size_t i = 0; i < quantiles.size(); ++i) {
    if (requests.weights[i] == 0) continue;
    between.push_back(i);
    sets.push_back(requests.sets[i]);
    ranks.push_back(requests.upper[i]);
  }
  const std::vector<Number> uppers = to_numbers<Number>(select(sets, ranks));
  for (size_t k = 0; k < between.size(); ++k) {
    quantiles[between[k]] =
        interpolate(quantiles[between[k]], uppers[k], requests.weights[between[k]], parameter);
  }
  if (kind == Kind::kContinuous) return from_numbers(quantiles, result);
  std::vector<Number> deviations = select_deviations(requests.sets, requests.lower, sizes, quantiles, select);
  const std::vector<Number> above =
      select_deviations(requests.sets, requests.upper, sizes, quantiles, select);
  for (size_t i = 0; i < deviations.size(); ++i) {
    deviations[i] = interpolate(deviations[i], above[i], requests.weights[i], result);
  }
  return from_numbers(deviations, result);
}

// Puts the ranks from `first` to `last` in their places.
void place_ranks(std::span<int64_t> words, size_t first, size_t last) {
  constexpr size_t kMinSelectedWords = 512;
  if (words.size() < kMinSelectedWords || last > first + 1) {
    sort_words(words);
    return;
  }
  select_word(words, first);
  if (last > first) {
    std::swap(words[last], *std::min_element(words.begin() + static_cast<ptrdiff_t>(last), words.end()));
  }
}

AggregateFunctionPtr bind_discrete(const Call& call) {
  const Type& type = call.parameters[0];
  return std::make_shared<OrderStatistic>(call, Kind::kDiscrete, type, type, Fractions::of(call));
}

// The type in which there are values between those of `type`.
std::optional<Type> continuous_type(const Type& type) {
  if (type.is_integral() || type.id() == TypeId::kNull) return TypeId::kDouble;
  if (type.id() == TypeId::kDate) return TypeId::kTimestamp;
  if (type.is_numeric() || type.is_timestamp() || type.id() == TypeId::kTime ||
      type.id() == TypeId::kInterval) {
    return type;
  }
  return std::nullopt;
}

AggregateFunctionPtr bind_continuous(const Call& call) {
  const std::optional<Type> type = continuous_type(call.parameters[0]);
  if (!type && call.name == "median") return bind_discrete(call);
  const bool is_deviation = call.name == "mad";
  if (!type || (is_deviation && type->id() == TypeId::kInterval)) {
    throw Error(ErrorKind::kBind,
                std::string(call.name) + " needs numbers or times, not " + call.parameters[0].name())
        .hint("quantile_disc accepts any type.");
  }
  if (!is_deviation) {
    return std::make_shared<OrderStatistic>(call, Kind::kContinuous, *type, *type, Fractions::of(call));
  }
  const bool in_micros = !type->is_timestamp() || type->id() == TypeId::kTimestampTz;
  return std::make_shared<OrderStatistic>(
      call, Kind::kMedianDeviation, in_micros ? *type : TypeId::kTimestamp,
      type->is_numeric() ? *type : TypeId::kInterval, Fractions::of(call));
}

}  // namespace

Fractions Fractions::of(const Call& call) {
  if (call.arguments.size() < 2) return {{0.5}};
  const Value given = call.require_constant(1, "the fraction");
  Fractions fractions{.as_list = given.type().is_nested(), .sql = spell(given)};
  bool ascending = false;
  for (const Value& value : fractions.as_list && !given.is_null() ? given.children() : std::vector{given}) {
    if (value.is_null() || !(std::abs(value.as_real()) <= 1)) {
      throw Error(ErrorKind::kBind,
                  "the fraction of " + std::string(call.name) + " must be from -1 to 1, not " + spell(value));
    }
    ascending |= value.as_real() > 0;
    fractions.descending |= std::signbit(value.as_real());
    fractions.values.push_back(std::abs(value.as_real()));
  }
  if (ascending && fractions.descending) {
    throw Error(ErrorKind::kBind, "the fractions of " + std::string(call.name) + " must all have one sign");
  }
  return fractions;
}

OrderStatistic::OrderStatistic(const Call& call, Kind kind, const Type& parameter, const Type& result,
                               Fractions fractions)
    : Collector({.name = std::string(call.name),
                 .parameters = {parameter},
                 .result = fractions.result_of(result),
                 .options = fractions.sql}),
      kind_(kind),
      each_(result),
      fractions_(std::move(fractions)) {}

Vector OrderStatistic::compute(Rows sizes, const Select& select) const {
  Requests requests;
  Extents extents;
  for (size_t set = 0; set < sizes.size(); ++set) {
    extents.add_group(sizes[set] == 0 ? 0 : fractions_.values.size());
    if (sizes[set] == 0) continue;
    for (const double fraction : fractions_.values) {
      requests.add(set, sizes[set], fraction, kind_, fractions_.descending);
    }
  }
  const Type& parameter = signature().parameters[0];
  const Vector quantiles = requests.sets.empty()      ? flatten(Vector::nulls(each_, 0))
                           : kind_ == Kind::kDiscrete ? select(requests.sets, requests.lower)
                           : parameter.is_floating()
                               ? compute_between<double>(kind_, requests, sizes, select, parameter, each_)
                               : compute_between<Int128>(kind_, requests, sizes, select, parameter, each_);
  if (fractions_.as_list) {
    Vector lists = extents.make_lists(signature().result, quantiles);
    if (fractions_.values.empty()) {
      std::ranges::transform(sizes, lists.mutable_validity(), [](uint32_t size) { return size > 0; });
    }
    return lists;
  }
  const Placement found{quantiles, requests.sets};
  return quantiles.size() == sizes.size() ? quantiles : scatter(each_, sizes.size(), {&found, 1});
}

// Takes a few groups at a time, so that the copy of their values stays in the cache and its memory is used
// again.
Vector OrderStatistic::finalize(States states, size_t count) const {
  constexpr size_t kMaxValuesAtOnce = size_t{1} << 17;
  const Extents extents = extents_of(states, count);
  if (extents.total() <= kMaxValuesAtOnce) return finalize_at_once(states, extents);
  std::vector<Vector> pieces;
  for (size_t first = 0, end = 1; first < count; first = end++) {
    while (end < count && extents.end(end) - extents.begin(first) <= kMaxValuesAtOnce) ++end;
    pieces.push_back(finalize_at_once(states.from(first), extents_of(states.from(first), end - first)));
  }
  return concatenate(signature().result, pieces);
}

Vector OrderStatistic::finalize_at_once(States states, const Extents& extents) const {
  const size_t count = extents.groups();
  Vector cells = collected_cells(states, extents, 0);
  std::vector<uint32_t> sizes(count);
  for (size_t group = 0; group < count; ++group) sizes[group] = extents.size(group);

  if (cells.physical() == Physical::kInt64) {
    const bool needs_one_place = kind_ != Kind::kMedianDeviation && fractions_.values.size() == 1;
    Requests place;
    for (size_t group = 0; group < count; ++group) {
      if (sizes[group] < 2) continue;
      if (needs_one_place) place.add(group, sizes[group], fractions_.values[0], kind_, fractions_.descending);
      const std::span words(cells_of<int64_t>(cells) + extents.begin(group), sizes[group]);
      needs_one_place ? place_ranks(words, std::min(place.lower.back(), place.upper.back()),
                                    std::max(place.lower.back(), place.upper.back()))
                      : place_ranks(words, 0, words.size() - 1);
    }
  } else {
    if (is_integer(cells.physical())) cells.measure_range();
    const Vector keys[] = {extents.group_numbers(), cells};
    const SortOrder ascending[2];
    cells = gather(cells, sort_rows(keys, ascending));
  }
  return compute(sizes, [&](Rows sets, Rows ranks) {
    const Selection rows(sets.size());
    for (size_t i = 0; i < sets.size(); ++i) rows[i] = extents.begin(sets[i]) + ranks[i];
    return from_cells(gather(cells, rows), signature().parameters[0]);
  });
}

void define_quantiles(AggregateEntries& entries) {
  const Parameter any = Parameter::any();
  const std::vector<Signature> with_fractions{{{any, TypeId::kDouble}}, {{any, Type::list(TypeId::kDouble)}}};
  entries.push_back({"median",
                     {},
                     "The middle value; between the middle two for numbers and times.",
                     {{{any}}},
                     bind_continuous});
  entries.push_back({"mad", {}, "The median distance from the median.", {{{any}}}, bind_continuous});
  entries.push_back(
      {"quantile_cont",
       {},
       "The point at a constant fraction of the sorted values, interpolated, or at each of a list of "
       "fractions. Negative ones count from the top. Also `percentile_cont(f) WITHIN GROUP (ORDER BY x)`.",
       with_fractions,
       bind_continuous});
  entries.push_back(
      {"quantile_disc",
       {"quantile"},
       "As `quantile_cont`, but the first value at or past the fraction. Also `percentile_disc`.",
       with_fractions,
       bind_discrete});
}

}  // namespace rabbet
