#include "optimize/join_search.h"

#include <utility>

#include "base/interrupt.h"

namespace rabbet {
namespace {

// Keeps the exhaustive search to a few milliseconds.
constexpr size_t kMaxSubgraphs = 20'000;

// The relations up to and including `relation`.
constexpr RelationSet up_to(size_t relation) { return only(relation) | (only(relation) - 1); }

// From 0, this steps through the subsets of `set` in ascending order, and ends at 0 again.
constexpr RelationSet next_subset(RelationSet subset, RelationSet set) { return (subset - set) & set; }

class JoinSearch {
 public:
  explicit JoinSearch(JoinCosts& costs) : costs_(costs) {}

  JoinChoices run() {
    for (const JoinChoice& leaf : costs_.leaves()) best_[leaf.relations] = leaf;
    // A pass that only counts finds out cheaply whether the search would end in time.
    enumerate([](RelationSet /*a*/, RelationSet /*b*/) {});
    const bool is_exhaustive = steps_ <= kMaxSubgraphs;
    if (is_exhaustive) enumerate([&](RelationSet a, RelationSet b) { consider(a, b); });
    join_greedily(solved_parts());
    return std::move(best_);
  }

 private:
  // Visits the connected supersets of `set` that avoid `excluded`, smaller ones first.
  template <typename Visit>
  void grow(RelationSet set, RelationSet excluded, const Visit& visit) {
    const RelationSet frontier = costs_.neighbours(set) & ~excluded;
    for (RelationSet added = 0; (added = next_subset(added, frontier)) != 0 && ++steps_ <= kMaxSubgraphs;) {
      visit(set | added);
    }
    for (RelationSet added = 0; (added = next_subset(added, frontier)) != 0 && steps_ <= kMaxSubgraphs;) {
      grow(set | added, excluded | frontier, visit);
    }
  }

  // Visits each pair of linked, connected and disjoint sets once, after the pairs that make up either.
  template <typename Visit>
  void enumerate(const Visit& visit) {
    steps_ = 0;
    const auto visit_partners = [&](RelationSet set) {
      const RelationSet excluded = set | up_to(first_of(set));
      const RelationSet frontier = costs_.neighbours(set) & ~excluded;
      for (RelationSet rest = frontier; rest != 0; rest &= rest - 1) {
        const size_t start = first_of(rest);
        ++steps_;
        visit(set, only(start));
        grow(only(start), excluded | (frontier & up_to(start)),
             [&](RelationSet other) { visit(set, other); });
      }
    };
    for (size_t relation = costs_.leaves().size(); relation-- > 0;) {
      visit_partners(only(relation));
      grow(only(relation), up_to(relation), visit_partners);
    }
  }

  void consider(RelationSet a, RelationSet b) {
    check_interrupt();
    const auto first = best_.find(a);
    const auto second = best_.find(b);
    if (first == best_.end() || second == best_.end()) return;
    const std::optional<JoinChoice> choice = costs_.join(first->second, second->second);
    if (!choice) return;
    JoinChoice& best = best_.try_emplace(a | b, *choice).first->second;
    if (choice->cost() < best.cost()) best = *choice;
  }

  // Each connected component that has a plan, and the single relations of the others.
  [[nodiscard]] std::vector<RelationSet> solved_parts() const {
    std::vector<RelationSet> parts;
    RelationSet covered = 0;
    for (const JoinChoice& leaf : costs_.leaves()) {
      if ((covered & leaf.relations) != 0) continue;
      RelationSet component = leaf.relations;
      while (const RelationSet more = costs_.neighbours(component)) component |= more;
      parts.push_back(best_.contains(component) ? component : leaf.relations);
      covered |= parts.back();
    }
    return parts;
  }

  // Joins the two parts with the smallest result, again and again. Cross products come last.
  void join_greedily(std::vector<RelationSet> parts) {
    while (parts.size() > 1) {
      std::optional<JoinChoice> next = smallest_join(parts, true);
      if (!next) next = smallest_join(parts, false);
      RABBET_CHECK(next.has_value());
      std::erase_if(parts, [&](RelationSet part) { return is_subset(part, next->relations); });
      parts.push_back(next->relations);
      best_[next->relations] = *next;
    }
  }

  std::optional<JoinChoice> smallest_join(const std::vector<RelationSet>& parts, bool only_linked) {
    std::optional<JoinChoice> best;
    for (size_t i = 0; i < parts.size(); ++i) {
      check_interrupt();
      const RelationSet linked = costs_.neighbours(parts[i]);
      for (size_t j = i + 1; j < parts.size(); ++j) {
        if (only_linked && (linked & parts[j]) == 0) continue;
        const std::optional<JoinChoice> choice = costs_.join(best_.at(parts[i]), best_.at(parts[j]));
        if (choice &&
            (!best || std::pair(choice->rows, choice->cost()) < std::pair(best->rows, best->cost()))) {
          best = choice;
        }
      }
    }
    return best;
  }

  JoinCosts& costs_;
  JoinChoices best_;
  size_t steps_ = 0;
};

}  // namespace

JoinChoices search_joins(JoinCosts& costs) { return JoinSearch(costs).run(); }

}  // namespace rabbet
