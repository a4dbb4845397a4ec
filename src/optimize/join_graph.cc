#include "optimize/join_graph.h"

#include <algorithm>
#include <unordered_map>

#include "expr/build.h"
#include "optimize/edit.h"
#include "plan/walk.h"

namespace rabbet {
namespace {

// To columns, in any one expression.
size_t most_references(const Project& project) {
  size_t most = 1;
  for (const Assignment& assignment : project.columns) {
    size_t references = 0;
    for_each_column(*assignment.expr, [&](const Expr&) { ++references; });
    most = std::max(most, references);
  }
  return most;
}

bool has_only_movable_exprs(const PlanNode& node, const Properties& properties) {
  bool movable = true;
  for_each_expr(node, [&](const ExprPtr& expr) { movable = movable && properties.is_movable(*expr, node); });
  return movable;
}

class GraphBuilder {
 public:
  explicit GraphBuilder(const Properties& properties) : properties_(properties) {}

  JoinGraph build(PlanPtr plan) {
    take_apart(std::move(plan), 0);
    components_.resize(graph_.relations.size());
    for (size_t i = 0; i < components_.size(); ++i) components_[i] = only(i);
    for (const ExprPtr& conjunct : movable_) add_conjunct(conjunct);
    for (const ExprPtr& conjunct : unmovable_) add_unmovable(conjunct);
    for (JoinGraph::EquivalenceClass& members : graph_.classes) keep_one_member_per_relation(members);
    std::erase_if(graph_.classes, [](const auto& members) { return members.size() < 2; });
    return std::move(graph_);
  }

 private:
  // `reserved` relations are still to come from elsewhere in the tree. Writing out the projections above
  // makes up to `copies` of an expression.
  void take_apart(PlanPtr plan, size_t reserved, size_t copies = 1) {
    constexpr size_t kMaxCopies = 1024;
    const bool has_room = graph_.relations.size() + reserved + 2 <= kMaxRelations && copies <= kMaxCopies;
    const bool is_projection = plan->as<Project>() != nullptr;
    const bool continues = is_projection ? starts_join_graph(*plan->inputs[0], properties_) &&
                                               has_only_movable_exprs(*plan, properties_)
                                         : starts_join_graph(*plan, properties_);
    if (!has_room || !continues) return add_relation({.plan = std::move(plan)});

    if (is_projection) {
      take_apart(std::move(plan->inputs[0]), reserved, copies * most_references(*plan->as<Project>()));
      for (const auto& [column, expr] : plan->as<Project>()->columns) {
        if (is_column(expr) && expr->column == column.id) continue;
        graph_.computed.push_back({column, substitute(expr, computed_)});
        computed_[column.id] = graph_.computed.back().expr;
      }
      return;
    }
    auto* join = plan->as<Join>();
    if (join != nullptr) prefer_left_kind(*plan);
    if (join != nullptr && join->kind != JoinKind::kInner) return attach(std::move(plan), reserved, copies);

    Conjuncts movable = std::move(join != nullptr ? join->conditions : plan->as<Filter>()->conjuncts);
    const Conjuncts unmovable =
        extract_if(movable, [&](const ExprPtr& e) { return !properties_.is_movable(*e, *plan); });
    for (size_t i = 0; i < plan->inputs.size(); ++i) {
      take_apart(std::move(plan->inputs[i]), reserved + plan->inputs.size() - 1 - i, copies);
    }
    for (const ExprPtr& conjunct : movable) movable_.push_back(substitute(conjunct, computed_));
    for (const ExprPtr& conjunct : unmovable) unmovable_.push_back(substitute(conjunct, computed_));
  }

  void attach(PlanPtr plan, size_t reserved, size_t copies) {
    const RelationSet first_on_left = only(graph_.relations.size());
    take_apart(std::move(plan->inputs[0]), reserved + 1, copies);
    RelationSet needs = 0;
    for_each_expr(*plan, [&](ExprPtr& expr) {
      expr = substitute(expr, computed_);
      needs |= relations_of(*expr);
    });
    add_relation(
        {std::move(plan->inputs[1]), std::move(*plan->as<Join>()), needs != 0 ? needs : first_on_left});
  }

  void add_relation(JoinGraph::Relation relation) {
    const RelationSet self = only(graph_.relations.size());
    for (const Column& column : output_columns(*relation.plan)) owners_[column.id] = self;
    if (relation.attachment && relation.attachment->mark) owners_[relation.attachment->mark->id] = self;
    graph_.relations.push_back(std::move(relation));
  }

  [[nodiscard]] RelationSet relations_of(const Expr& expr) const {
    RelationSet set = 0;
    for_each_column(expr, [&](const Expr& reference) {
      if (const auto owner = owners_.find(reference.column); owner != owners_.end()) set |= owner->second;
    });
    return set;
  }

  [[nodiscard]] bool is_plain_relation(RelationSet set) const {
    return std::has_single_bit(set) && graph_.attached(set) == nullptr;
  }

  void connect(RelationSet set) {
    RelationSet merged = 0;
    for (const RelationSet component : components_) merged |= (component & set) != 0 ? component : 0;
    for (RelationSet& component : components_) component = (component & set) != 0 ? merged : component;
  }

  void add_conjunct(const ExprPtr& conjunct) {
    const RelationSet set = relations_of(*conjunct);
    if (set == 0) return graph_.final_filter.push_back(conjunct);
    if (is_plain_relation(set)) return add_filter(graph_.relations[first_of(set)].plan, {&conjunct, 1});
    if (is_equality(*conjunct)) connect(set);
    if (is_comparison(*conjunct, CompareOp::kEqual) && !conjunct->arguments[0]->type.is_nested()) {
      const RelationSet left = relations_of(*conjunct->arguments[0]);
      const RelationSet right = relations_of(*conjunct->arguments[1]);
      if (is_plain_relation(left) && is_plain_relation(right)) {
        return equate({first_of(left), conjunct->arguments[0]}, {first_of(right), conjunct->arguments[1]});
      }
    }
    graph_.predicates.push_back({conjunct, set});
  }

  // It waits for the last join, unless that would leave a cross product to be made first.
  void add_unmovable(const ExprPtr& conjunct) {
    const RelationSet set = relations_of(*conjunct);
    if (set != 0 && !is_subset(set, components_[first_of(set)]) && !is_volatile(*conjunct)) {
      graph_.predicates.push_back({conjunct, set});
    } else {
      graph_.final_filter.push_back(conjunct);
    }
  }

  size_t class_of(const JoinGraph::Member& member) {
    const auto [entry, is_new] = class_by_expr_.try_emplace(member.expr, graph_.classes.size());
    if (is_new) graph_.classes.push_back({member});
    return entry->second;
  }

  void equate(const JoinGraph::Member& a, const JoinGraph::Member& b) {
    const size_t target = class_of(a);
    const size_t source = class_of(b);
    if (source == target) return;
    for (JoinGraph::Member& member : std::exchange(graph_.classes[source], {})) {
      class_by_expr_[member.expr] = target;
      graph_.classes[target].push_back(std::move(member));
    }
  }

  void keep_one_member_per_relation(JoinGraph::EquivalenceClass& members) {
    JoinGraph::EquivalenceClass kept;
    for (const JoinGraph::Member& member : members) {
      const auto twin = std::ranges::find(kept, member.relation, &JoinGraph::Member::relation);
      if (twin == kept.end()) {
        kept.push_back(member);
        continue;
      }
      const ExprPtr equal = make_compare(CompareOp::kEqual, twin->expr, member.expr);
      add_filter(graph_.relations[member.relation].plan, {&equal, 1});
    }
    members = std::move(kept);
  }

  const Properties& properties_;
  JoinGraph graph_;
  Conjuncts movable_;
  Conjuncts unmovable_;
  Substitution computed_;
  ExprMap<size_t> class_by_expr_;
  std::unordered_map<ColumnId, RelationSet> owners_;
  std::vector<RelationSet> components_;  // For each relation, those that equalities link it to.
};

}  // namespace

bool starts_join_graph(const PlanNode& node, const Properties& properties) {
  if (node.as<Filter>() != nullptr) return starts_join_graph(*node.inputs[0], properties);
  const auto* join = node.as<Join>();
  if (join == nullptr || join->as_of || join->kind == JoinKind::kFull || join->kind == JoinKind::kSingle) {
    return false;
  }
  return join->kind == JoinKind::kInner || has_only_movable_exprs(node, properties);
}

JoinGraph make_join_graph(PlanPtr plan, const Properties& properties) {
  return GraphBuilder(properties).build(std::move(plan));
}

}  // namespace rabbet
