// range and generate_series as lists. A step that leads away from the end, or nowhere, gives an empty list.
#include <algorithm>

#include "base/long_loops.h"
#include "function/nested/functions.h"
#include "function/nested/lists.h"
#include "function/temporal/timestamp.h"
#include "function/temporal/vectors.h"

namespace rabbet {
namespace {

using enum TypeId;

// `fill(row, values)` appends the values of a row.
template <typename Fill>
Vector make_series(const Type& result, Arguments arguments, Fill fill) {
  const Buffer validity = common_validity(arguments);
  std::vector<int64_t> values;
  ListLayout layout;
  InterruptPacer pacer;
  for (size_t row = 0; row < arguments[0].size(); ++row) {
    const size_t before = values.size();
    if (!validity || validity.as<uint8_t>()[row] != 0) fill(row, values);
    pacer.add_steps(values.size() - before);
    layout.end_list(values.size());
  }
  Vector elements = Vector::allocate(result.element(), values.size());
  copy_long(elements.mutable_data<int64_t>(), values.data(), values.size() * sizeof(int64_t));
  elements.measure_range();
  return with_validity(layout.finish(result, elements), validity);
}

// How many values lie from `start` to `stop`.
Int128 count_steps(int64_t start, int64_t stop, Int128 step, bool inclusive) {
  const Int128 distance = (Int128{stop} - start) * (step < 0 ? -1 : 1) - (inclusive ? 0 : 1);
  return step == 0 || distance < 0 ? 0 : distance / (step < 0 ? -step : step) + 1;
}

Vector integer_series(Arguments arguments, bool inclusive) {
  const size_t rows = arguments[0].size();
  const auto constant = [rows](int64_t value) { return Vector::constant(Value::bigint(value), rows); };
  const Vector starts = to_full_width(arguments.size() > 1 ? arguments[0] : constant(0));
  const Vector stops = to_full_width(arguments[arguments.size() > 1 ? 1 : 0]);
  const Vector steps = to_full_width(arguments.size() > 2 ? arguments[2] : constant(1));
  return make_series(Type::list(kBigInt), arguments, [&](size_t row, std::vector<int64_t>& values) {
    const int64_t start = starts.data<int64_t>()[row];
    const int64_t step = steps.data<int64_t>()[row];
    const Int128 count = count_steps(start, stops.data<int64_t>()[row], step, inclusive);
    check_element_count(count + values.size());
    const size_t size = values.size() + static_cast<size_t>(count);
    if (size > values.capacity()) values.reserve(std::max(size, 2 * values.capacity()));
    for_each_step(static_cast<size_t>(count),
                  [&](size_t i) { values.push_back(static_cast<int64_t>(start + Int128{i} * step)); });
  });
}

Vector time_series(Arguments arguments, bool inclusive, const TimeZone& zone) {
  const Vector starts = to_full_width(arguments[0]);
  const Vector stops = to_full_width(arguments[1]);
  return make_series(Type::list(starts.type()), arguments, [&](size_t row, std::vector<int64_t>& values) {
    int64_t time = starts.data<int64_t>()[row];
    const int64_t stop = stops.data<int64_t>()[row];
    const Interval step = arguments[2].data<Interval>()[row];
    if (!is_finite_timestamp(time) || !is_finite_timestamp(stop)) {
      throw Error(ErrorKind::kInvalidInput, "a series of timestamps cannot have an infinite bound");
    }
    const bool forwards = step.months > 0 || step.days > 0 || step.micros > 0;
    if (forwards && (step.months < 0 || step.days < 0 || step.micros < 0)) {
      throw Error(ErrorKind::kInvalidInput,
                  "the step of a series cannot have both positive and negative parts");
    }
    const Int128 estimate = count_steps(time, stop, step.length_micros(), inclusive);
    check_element_count(estimate + values.size());
    while (estimate > 0 && (time == stop ? inclusive : (time < stop) == forwards)) {
      if (values.size() % kStepsBetweenChecks == 0) check_interrupt();
      values.push_back(time);
      // A day that a zone skipped can leave the time where it was.
      if (const int64_t next = add_interval(time, step, zone); std::exchange(time, next) == next) break;
    }
  });
}

ScalarFunction bind_series(const Call& call) {
  const Type& type = call.parameters[0];
  const auto run = [inclusive = call.name == "generate_series",
                    zone = zone_for(type, call.context)](Arguments arguments) {
    return arguments[0].type() == kBigInt ? integer_series(arguments, inclusive)
                                          : time_series(arguments, inclusive, zone);
  };
  return {.result = Type::list(type), .kernel = flat_kernel(run)};
}

}  // namespace

void register_series(FunctionRegistry& registry) {
  const auto define = [&](std::string_view name, std::string_view description) {
    FunctionEntry& entry = registry.define(name, Category::kList, description);
    for (size_t count = 1; count <= 3; ++count) {
      entry.add_binder({std::vector<Parameter>(count, kBigInt)}, Type::list(kBigInt), bind_series);
    }
    for (const TypeId type : {kTimestamp, kTimestampTz}) {
      entry.add_binder({{type, type, kInterval}}, Type::list(type), bind_series);
    }
  };
  define("range", "The values from a start (0) up to but not including a stop, by a step (1).");
  define("generate_series", "As `range`, but including the stop.");
}

}  // namespace rabbet
