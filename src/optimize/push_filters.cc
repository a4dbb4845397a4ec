// Moves each conjunct as far down as it can go, together with what it implies.
//   Filter [a.k = b.k, a.k < 5]          Join inner conditions=[a.k = b.k]
//     Join inner                   =>      Scan a filters=[a.k < 5]
//       Scan a                             Scan b filters=[b.k < 5]
//       Scan b
// A conjunct that may fail never moves to where it would see rows that it did not see before: a copy that
// passes the rows on which it fails goes ahead of it. A volatile conjunct does not move at all.
#include <algorithm>

#include "expr/build.h"
#include "expr/positions.h"
#include "optimize/edit.h"
#include "optimize/implied_predicates.h"
#include "optimize/rules.h"
#include "optimize/simplify.h"
#include "plan/properties.h"
#include "plan/walk.h"

namespace rabbet {
namespace {

Conjuncts translated(Conjuncts conjuncts, const Substitution& replacements) {
  for (ExprPtr& conjunct : conjuncts) conjunct = simplify(substitute(conjunct, replacements));
  Conjuncts result;
  add_conjuncts(result, conjuncts);
  return result;
}

class FilterPusher {
 public:
  explicit FilterPusher(const PlanNode& root) : properties_(root) {}

  // Filters `plan` by `conjuncts`, none of which is volatile.
  void push(PlanPtr& plan, Conjuncts conjuncts) {
    if (auto* filter = plan->as<Filter>()) {
      const Conjuncts pinned =
          extract_if(filter->conjuncts, [](const ExprPtr& e) { return is_volatile(*e); });
      // What may fail must not get ahead of them.
      const Conjuncts later = pinned.empty() ? Conjuncts() : extract_fallible(conjuncts, *plan);
      Conjuncts all = std::move(filter->conjuncts);
      add_conjuncts(all, conjuncts);
      replace_by_input(plan);
      push(plan, std::move(all));
      add_filter(plan, pinned);
      add_filter(plan, later);
      return;
    }
    std::visit([&](auto& operation) { push_into(*plan, operation, conjuncts); }, plan->operation);
    add_filter(plan, conjuncts);
  }

 private:
  // Each of these leaves in `conjuncts` what must still be tested above the node.
  template <typename Barrier>
  void push_into(PlanNode& node, Barrier& /*operation*/, Conjuncts& /*conjuncts*/) {
    for (PlanPtr& input : node.inputs) push(input, {});
  }

  void push_into(PlanNode& node, Sort& /*sort*/, Conjuncts& conjuncts) {
    push(node.inputs[0], std::exchange(conjuncts, {}));
  }

  void push_into(PlanNode& node, With& /*with*/, Conjuncts& conjuncts) {
    push(node.inputs[0], {});
    push(node.inputs[1], std::exchange(conjuncts, {}));
  }

  void push_into(PlanNode& node, Project& project, Conjuncts& conjuncts) {
    const Substitution replacements = definitions(project.columns);
    ColumnSet unrepeatable;
    for (const auto& [column, expr] : project.columns) {
      if (!conjuncts.empty() && is_volatile(*expr)) unrepeatable.add(column.id);
    }
    const auto can_pass = [&](const ExprPtr& conjunct) {
      return !reads_any(*conjunct, unrepeatable) && can_substitute(*conjunct, replacements);
    };
    const bool all_pass = std::ranges::all_of(conjuncts, can_pass);
    const Conjuncts passing = extract_if(conjuncts, [&](const ExprPtr& conjunct) {
      return all_pass || (can_pass(conjunct) && !properties_.may_fail(*conjunct, node));
    });
    push(node.inputs[0], translated(passing, replacements));
  }

  void push_into(PlanNode& node, UnionAll& all, Conjuncts& conjuncts) {
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      Substitution sources;
      if (!conjuncts.empty()) {
        const Layout available = output_columns(*node.inputs[i]);
        for (size_t c = 0; const size_t position : positions_of(all.sources[i], available)) {
          sources[all.columns[c++].id] = make_column(available[position]);
        }
      }
      push(node.inputs[i], translated(conjuncts, sources));
    }
    conjuncts.clear();
  }

  void push_into(PlanNode& node, Aggregate& aggregate, Conjuncts& conjuncts) {
    // An aggregate without keys gives a row even for no input, as does an empty grouping set.
    ColumnSet keys;
    bool any_key = false;
    for (size_t k = 0; k < aggregate.keys.size(); ++k) {
      const auto has_key = [&](const std::vector<size_t>& set) { return std::ranges::count(set, k) > 0; };
      const auto& [column, expr] = aggregate.keys[k];
      if (!std::ranges::all_of(aggregate.grouping_sets, has_key) || is_volatile(*expr)) continue;
      keys.add(column.id);
      any_key = true;
    }
    const Substitution replacements = definitions(aggregate.keys);
    const auto fits = [&](const ExprPtr& conjunct) { return can_substitute(*conjunct, replacements); };
    const bool computes =
        std::ranges::any_of(aggregate.keys, [](const Assignment& key) { return !is_column(key.expr); });
    const bool may_pass = any_key && (!computes || std::ranges::all_of(conjuncts, fits));
    push(node.inputs[0],
         translated(may_pass ? take_for_groups(conjuncts, keys, node) : Conjuncts(), replacements));
  }

  void push_into(PlanNode& node, Window& window, Conjuncts& conjuncts) {
    ColumnSet keys;
    for (const ExprPtr& key : window.partition_by) {
      if (is_column(key)) keys.add(key->column);
    }
    push(node.inputs[0], take_for_groups(conjuncts, keys, node));
  }

  void push_into(PlanNode& node, Unnest& /*unnest*/, Conjuncts& conjuncts) {
    push(node.inputs[0], take(conjuncts, output_set(*node.inputs[0]), node));
  }

  void push_into(PlanNode& node, Join& join, Conjuncts& conjuncts) {
    prefer_left_kind(node);
    const ColumnSet left = output_set(*node.inputs[0]);
    const ColumnSet right = output_set(*node.inputs[1]);
    Conjuncts to_left;
    Conjuncts to_right;
    if (join.kind == JoinKind::kInner && !join.as_of) {
      add_conjuncts(conjuncts, join.conditions);
      add_implied_by_equalities(conjuncts);
      to_left = take(conjuncts, left, node);
      to_right = take(conjuncts, right, node);
      join.conditions = std::exchange(conjuncts, {});
    } else if (join.kind != JoinKind::kFull) {
      to_left = take(conjuncts, left, node);
      // A right row matters only if it matches a left row that passes.
      Conjuncts known = to_left;
      add_conjuncts(known, join.conditions);
      add_implied_by_equalities(known);
      std::erase_if(known, [&](const ExprPtr& e) { return !tests_column(*e) || !reads_only(*e, right); });
      to_right = take(join.conditions, right, node);
      add_conjuncts(to_right, known);
      if (join.kind == JoinKind::kSemi) {
        add_conjuncts(to_left, take(join.conditions, left, node));
      }
    }
    push(node.inputs[0], std::move(to_left));
    push(node.inputs[1], std::move(to_right));
  }

  Conjuncts extract_fallible(Conjuncts& conjuncts, const PlanNode& node) const {
    return extract_if(conjuncts,
                      [&](const ExprPtr& conjunct) { return properties_.may_fail(*conjunct, node); });
  }

  // Removes the conjuncts that can be tested on `columns` alone. Returns them, and what the others imply
  // there.
  Conjuncts take(Conjuncts& conjuncts, const ColumnSet& columns, const PlanNode& node) const {
    const auto usable = [&](const Expr& expr) {
      return reads_only(expr, columns) && properties_.is_movable(expr, node);
    };
    Conjuncts taken = extract_if(conjuncts, [&](const ExprPtr& conjunct) { return usable(*conjunct); });
    Conjuncts implied;
    for (const ExprPtr& conjunct : conjuncts) {
      if (ExprPtr part = implied_part(conjunct, usable)) implied.push_back(std::move(part));
      if (reads_only(*conjunct, columns) && !is_volatile(*conjunct)) {
        implied.push_back(unless_it_fails(conjunct));
      }
    }
    add_conjuncts(taken, implied);
    return taken;
  }

  // The same for what must pass or reject each group of equal `keys` as a whole.
  Conjuncts take_for_groups(Conjuncts& conjuncts, const ColumnSet& keys, const PlanNode& node) const {
    const Conjuncts discerning = extract_if(conjuncts, [&](const ExprPtr& conjunct) {
      bool discerns = false;
      for_each_column(*conjunct, [&](const Expr& reference) {
        discerns = discerns || (keys.contains(reference.column) && !equal_means_same(reference.type));
      });
      return discerns && !tests_column(*conjunct);
    });
    Conjuncts taken = take(conjuncts, keys, node);
    conjuncts.insert(conjuncts.end(), discerning.begin(), discerning.end());
    return taken;
  }

  Properties properties_;
};

}  // namespace

void push_filters(Query& query) { FilterPusher(*query.root).push(query.root, {}); }

}  // namespace rabbet
