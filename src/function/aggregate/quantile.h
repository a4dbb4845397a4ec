#pragma once

#include <functional>
#include <vector>

#include "function/aggregate/collect.h"
#include "function/registry.h"
#include "vector/selection.h"

namespace rabbet {

// The quantiles that a call asks for.
struct Fractions {
  // From the constant number or list of numbers that is the call's second argument; the median without one.
  static Fractions of(const Call& call);

  [[nodiscard]] Type result_of(const Type& each) const { return as_list ? Type::list(each) : each; }

  std::vector<double> values;
  bool descending = false;  // They were negative, and count from the top.
  bool as_list = false;
  std::string sql;
};

// median, quantile_cont, quantile_disc and mad: the aggregates that depend only on the values at a few ranks.
class OrderStatistic final : public Collector {
 public:
  enum class Kind : uint8_t { kDiscrete, kContinuous, kMedianDeviation };

  OrderStatistic(const Call& call, Kind kind, const Type& parameter, const Type& result, Fractions fractions);

  [[nodiscard]] Vector finalize(States states, size_t count) const override;

  // What the first of `states` has been given, in no order.
  [[nodiscard]] size_t size_of(States states) const { return extents_of(states, 1).total(); }
  [[nodiscard]] Vector values_of(States states) const {
    return collected_values(states, extents_of(states, 1), 0);
  }

  // The value that has rank `ranks[i]`, counting up from 0, in set `sets[i]`.
  using Select = std::function<Vector(Rows sets, Rows ranks)>;
  // The result for each of some sets of values that are held elsewhere, as a window's frames are.
  [[nodiscard]] Vector compute(Rows sizes, const Select& select) const;

 private:
  [[nodiscard]] Vector finalize_at_once(States states, const Extents& extents) const;

  Kind kind_;
  Type each_;  // The type of one quantile.
  Fractions fractions_;
};

}  // namespace rabbet
