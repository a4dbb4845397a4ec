#include "exec/aggregate/call_sets.h"

#include <unordered_map>

#include "base/hash.h"
#include "plan/calls.h"

namespace rabbet {
namespace {

struct HashOfWork {
  size_t operator()(const AggregateCall* call) const {
    uint64_t hash = call->filter ? hash_expr(*call->filter) : 0;
    if (!call->distinct) return hash;
    for (const ExprPtr& argument : call->arguments) hash = hash_word(hash) + hash_expr(*argument);
    return hash;
  }
};

struct SharesWork {
  bool operator()(const AggregateCall* a, const AggregateCall* b) const {
    return a->distinct ? see_same_values(*a, *b) : see_same_rows(*a, *b);
  }
};

CallSets sets_of(const Aggregate& node, bool distinct) {
  CallSets sets;
  std::unordered_map<const AggregateCall*, size_t, HashOfWork, SharesWork> numbers;
  for (size_t c = 0; c < node.calls.size(); ++c) {
    const AggregateCall& call = node.calls[c];
    if (call.distinct != distinct || (!distinct && !call.filter)) continue;
    const auto [entry, is_new] = numbers.try_emplace(&call, sets.size());
    if (is_new) sets.emplace_back();
    sets[entry->second].push_back(c);
  }
  return sets;
}

}  // namespace

CallSets distinct_lists_of(const Aggregate& node) { return sets_of(node, /*distinct=*/true); }
CallSets filtered_sets_of(const Aggregate& node) { return sets_of(node, /*distinct=*/false); }

}  // namespace rabbet
