#include "optimize/split_aggregate.h"

#include <algorithm>
#include <array>
#include <utility>

#include "expr/build.h"
#include "optimize/aggregate_builder.h"
#include "plan/calls.h"

namespace rabbet {
namespace {

// For these, the aggregate of the parts' results is the aggregate of the whole.
constexpr auto kSelfMerging = std::to_array<std::string_view>(
    {"sum", "min", "max", "bool_and", "bool_or", "bit_and", "bit_or", "bit_xor"});

AggregateCall with_new_output(AggregateCall call, const std::string& name, Query& query) {
  call.output = query.columns.make(call.output.type, name);
  return call;
}

// States start as zero bytes.
Value value_over_no_rows(const AggregateFunction& function) {
  const size_t bytes = function.signature().state_bytes;
  std::vector<uint64_t> state(bytes / sizeof(uint64_t) + 1);
  return function.finalize({reinterpret_cast<std::byte*>(state.data()), bytes}, 1).value(0);
}

}  // namespace

bool is_splittable(const AggregateCall& call) {
  if (call.distinct || call.arguments.size() > 1 || !call.function->signature().options.empty()) return false;
  return is_plain_average(call) || is_count(call) || std::ranges::count(kSelfMerging, name_of(call)) > 0;
}

std::vector<AggregateCall> partial_calls(std::span<const AggregateCall> calls, Query& query) {
  std::vector<AggregateCall> partials;
  for (const AggregateCall& call : calls) {
    if (!is_plain_average(call)) {
      partials.push_back(with_new_output(call, call.output.name, query));
      continue;
    }
    for (const char* part : {"sum", "count"}) {
      partials.push_back(with_new_output(make_aggregate(part, call.arguments), part, query));
      partials.back().filter = call.filter;
    }
  }
  return partials;
}

std::vector<AggregateCall> merging_calls(std::span<const AggregateCall> earlier,
                                         std::span<const Column> partials, Query& query) {
  std::vector<AggregateCall> merges;
  for (size_t i = 0; i < earlier.size(); ++i) {
    AggregateCall merge =
        make_aggregate(is_count(earlier[i]) ? "sum" : name_of(earlier[i]), {make_column(partials[i])});
    merges.push_back(with_new_output(std::move(merge), partials[i].name, query));
  }
  return merges;
}

std::vector<ExprPtr> finish_calls(std::span<const AggregateCall> calls, std::span<const Column> partials) {
  std::vector<ExprPtr> values;
  size_t next = 0;
  for (const AggregateCall& call : calls) {
    const ExprPtr partial = make_column(partials[next++]);
    if (is_plain_average(call)) {
      values.push_back(make_mean(partial, make_cast(make_column(partials[next++]), TypeId::kBigInt)));
      continue;
    }
    const ExprPtr value = make_cast(partial, call.output.type);
    values.push_back(is_count(call) ? make_coalesce({value, make_constant(Value::bigint(0))}) : value);
  }
  return values;
}

Layout outputs_of(std::span<const AggregateCall> calls) {
  Layout outputs;
  for (const AggregateCall& call : calls) outputs.push_back(call.output);
  return outputs;
}

std::vector<Assignment> restore_empty_values(Aggregate& aggregate, Query& query) {
  std::vector<Assignment> restored;
  for (AggregateCall& call : aggregate.calls) {
    const Value empty = value_over_no_rows(*call.function);
    if (empty.is_null()) continue;
    const Column output = std::exchange(call.output, query.columns.make(call.output.type, call.output.name));
    restored.push_back({output, make_coalesce({make_column(call.output), make_constant(empty)})});
  }
  return restored;
}

}  // namespace rabbet
