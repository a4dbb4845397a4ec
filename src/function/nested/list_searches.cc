// Functions that compare the elements of lists: membership, set operations and sorting.
#include <algorithm>

#include "base/ascii.h"
#include "base/interrupt.h"
#include "function/nested/functions.h"
#include "function/nested/search.h"
#include "vector/reshape.h"
#include "vector/row_order.h"
#include "vector/sort_key.h"

namespace rabbet {
namespace {

using enum TypeId;

template <typename T, typename Compute>
Vector compute_rows(const Type& type, size_t rows, const Buffer& validity, Compute compute) {
  Vector result = Vector::allocate(type, kPhysicalOf<T>, rows);
  T* out = result.mutable_data<T>();
  for (size_t row = 0; row < rows; ++row) out[row] = static_cast<T>(compute(row));
  result.set_validity(validity);
  result.measure_range();
  return result;
}

Vector contains_value(Arguments arguments, const Type&) {
  return contains_values(Lists(arguments[0]), arguments[1]);
}

Vector position_of_value(Arguments arguments, const Type& result) {
  const Lists lists(arguments[0]);
  const Selection found = find_elements(lists, Lists::singletons(arguments[1]));
  const Vector present =
      compute_rows<uint8_t>(kBoolean, found.size(), {}, [&](size_t row) { return found[row] != kNoElement; });
  return compute_rows<int32_t>(result, found.size(), present.data_buffer(), [&](size_t row) {
    return found[row] == kNoElement ? 1 : found[row] - lists[row].offset + 1;
  });
}

ScalarFunction bind_search(const Call& call) {
  const Type element = common_element_type(call.parameters[0].element(), call.arguments[1]);
  const std::vector parameters = {Type::list(element), element};
  if (call.name == "list_position") {
    return infallible(lenient(nested_function(kInteger, position_of_value, parameters)));
  }
  ScalarFunction function = infallible(lenient(nested_function(kBoolean, contains_value, parameters)));
  // A constant is sought faster if it is not made flat first.
  function.kernel = [general = function.kernel](Arguments arguments, size_t rows) {
    return arguments[0].is_flat() && arguments[1].is_constant() ? contains_value(arguments, kBoolean)
                                                                : general(arguments, rows);
  };
  return function;
}

// The elements of some lists, each with the first equal element of others. Set operations ignore NULL.
class Matches {
 public:
  Matches(const Lists& haystacks, const Lists& needles)
      : needles_(needles), found_(find_elements(haystacks, needles)) {}

  // Calls `visit(needle, match)`.
  template <typename Visit>
  void for_each(size_t row, Visit visit) const {
    const uint8_t* validity = needles_.elements().validity();
    for (uint32_t i = needles_[row].offset; i < needles_[row].offset + needles_[row].length; ++i) {
      if (validity == nullptr || validity[i] != 0) visit(i, found_[i]);
    }
  }

  template <typename Predicate>
  [[nodiscard]] int64_t count(size_t row, Predicate wanted) const {
    int64_t total = 0;
    for_each(row, [&](uint32_t needle, uint32_t match) { total += wanted(needle, match) ? 1 : 0; });
    return total;
  }

  [[nodiscard]] uint32_t match_of(uint32_t needle) const { return found_[needle]; }

 private:
  Lists needles_;
  Selection found_;
};

Vector has_any(Arguments arguments, const Type& result) {
  const Matches matches(Lists(arguments[0]), Lists::packed(arguments[1]));
  return compute_rows<uint8_t>(result, arguments[0].size(), common_validity(arguments), [&](size_t row) {
    return matches.count(row, [](uint32_t, uint32_t match) { return match != kNoElement; }) > 0;
  });
}

Vector has_all(Arguments arguments, const Type& result) {
  const Matches matches(Lists(arguments[0]), Lists::packed(arguments[1]));
  return compute_rows<uint8_t>(result, arguments[0].size(), common_validity(arguments), [&](size_t row) {
    return matches.count(row, [](uint32_t, uint32_t match) { return match == kNoElement; }) == 0;
  });
}

ScalarFunction bind_overlap(const Call& call) {
  const Type type = common_container_type(call);
  ScalarFunction function =
      nested_function(kBoolean, call.name == "list_has_any" ? has_any : has_all, {type, type});
  if (call.name == "<@") function.kernel = swapped(std::move(function.kernel));
  return function;
}

// The first of each set of equal elements; given a second list, only those that it has too.
Vector distinct_elements(Arguments arguments, const Type& result) {
  const Lists lists = Lists::packed(arguments[0]);
  const Matches firsts(lists, lists);
  const auto others =
      arguments.size() == 2 ? std::optional(Matches(Lists(arguments[1]), lists)) : std::nullopt;
  return pick_lists(result, lists.elements(), lists.size(), lists.validity(),
                    [&](size_t row, ListPicker& picker) {
                      firsts.for_each(row, [&](uint32_t element, uint32_t first) {
                        if (element == first && (!others || others->match_of(element) != kNoElement)) {
                          picker.pick(element);
                        }
                      });
                    });
}

ScalarFunction bind_distinct(const Call& call) {
  const Type type = common_container_type(call);
  return lenient(nested_function(type, distinct_elements, std::vector(call.arguments.size(), type)));
}

Vector count_distinct(Arguments arguments, const Type& result) {
  const Lists lists = Lists::packed(arguments[0]);
  const Matches firsts(lists, lists);
  return compute_rows<int32_t>(result, lists.size(), lists.validity(),
                               [&](size_t row) { return firsts.count(row, std::equal_to()); });
}

// The elements of packed lists in sorted order. Equal ones keep theirs.
Selection sort_elements(const Lists& lists, SortOrder order) {
  const Vector values = comparable_form(lists.elements());
  const Selection sorted(values.size());
  InterruptPacer pacer;
  dispatch_type(values.physical(), [&]<typename T>() {
    const T* data = values.data<T>();
    const auto before = [&](uint32_t a, uint32_t b) {
      if (sql_equal(data[a], data[b])) return a < b;
      return sql_less(data[a], data[b]) != order.descending;
    };
    for (size_t row = 0; row < lists.size(); ++row) {
      const auto [offset, length] = lists[row];
      const uint8_t* valid = values.validity();
      const size_t nulls = valid == nullptr ? 0 : std::count(valid + offset, valid + offset + length, 0);
      uint32_t* const first_value = &sorted[offset] + (order.nulls_first ? nulls : 0);
      uint32_t* next_value = first_value;
      uint32_t* next_null = &sorted[offset] + (order.nulls_first ? 0 : length - nulls);
      for (uint32_t i = offset; i < offset + length; ++i) {
        *(nulls == 0 || valid[i] != 0 ? next_value : next_null)++ = i;
      }
      if (length <= kStepsBetweenChecks) {
        pacer.add_steps(length);
        std::sort(first_value, next_value, before);
        continue;
      }
      const Selection rows(next_value - first_value);
      std::copy(first_value, next_value, rows.data());
      const Vector keys = gather(values, rows);
      std::ranges::copy(rows.pick(sort_rows({&keys, 1}, {&order, 1})), first_value);
    }
  });
  return sorted;
}

SortOrder read_sort_order(const Call& call) {
  SortOrder order{.descending = call.name == "list_reverse_sort"};
  for (size_t i = 1; i < call.arguments.size(); ++i) {
    const Value option = call.require_constant(i, "the order");
    const bool is_direction = i == 1 && call.name != "list_reverse_sort";
    const std::string word = option.is_null() ? "NULL" : to_upper(option.as_text());
    const std::string yes = is_direction ? "DESC" : "NULLS FIRST";
    const std::string no = is_direction ? "ASC" : "NULLS LAST";
    if (word != yes && word != no) {
      throw Error(ErrorKind::kBind, "the order must be '" + no + "' or '" + yes + "', not " + quote(word));
    }
    (is_direction ? order.descending : order.nulls_first) = word == yes;
  }
  return order;
}

ScalarFunction bind_sort(const Call& call) {
  const bool grades = call.name == "list_grade_up";
  const Type result = grades ? Type::list(kBigInt) : call.parameters[0];
  const auto sort = [=, order = read_sort_order(call)](const Vector& vector) {
    const Lists lists = Lists::packed(vector);
    const Selection sorted = sort_elements(lists, order);
    if (!grades) return lists.to_vector(result, gather(lists.elements(), sorted));
    for (size_t row = 0; row < lists.size(); ++row) {
      for (uint32_t& element : std::span(&sorted[lists[row].offset], lists[row].length)) {
        element -= lists[row].offset - 1;
      }
    }
    return lists.to_vector(result, Vector::flat(kBigInt, Physical::kInt32, sorted.size(), sorted.buffer()));
  };
  return {.result = result, .kernel = unary_kernel(sort)};
}

}  // namespace

void register_list_searches(FunctionRegistry& registry) {
  const Signature list_and_value = {{kList, Parameter::any()}};
  const Signature two_lists = {{kList, kList}};
  registry.define("list_contains", Category::kList, "Whether the list has the value.")
      .alias("list_has")
      .alias("array_contains")
      .alias("array_has")
      .add_binder(list_and_value, kBoolean, bind_search);
  registry.extend("contains").add_binder(list_and_value, kBoolean, bind_search);
  registry
      .define("list_position", Category::kList,
              "The first position of the value, which may be NULL; NULL if it has none.")
      .alias("list_indexof")
      .alias("array_position")
      .alias("array_indexof")
      .add_binder(list_and_value, kInteger, bind_search);
  registry.define("list_has_any", Category::kList, "Whether the lists share an element that is not NULL.")
      .alias("array_has_any")
      .alias("&&")
      .add_binder(two_lists, kBoolean, bind_overlap);
  registry
      .define("list_has_all", Category::kList,
              "Whether the first list has every element of the second, NULL aside.")
      .alias("array_has_all")
      .alias("@>")
      .add_binder(two_lists, kBoolean, bind_overlap);
  registry
      .define("<@", Category::kList, "Whether the second list has every element of the first, NULL aside.")
      .add_binder(two_lists, kBoolean, bind_overlap);
  registry
      .define("list_distinct", Category::kList,
              "The distinct elements that are not NULL, in the order of first appearance.")
      .alias("array_distinct")
      .add_binder({{kList}}, kList, bind_distinct);
  registry
      .define("list_intersect", Category::kList,
              "The distinct elements of the first list that the second has too.")
      .alias("array_intersect")
      .add_binder(two_lists, kList, bind_distinct);
  registry.define("list_unique", Category::kList, "The number of distinct elements that are not NULL.")
      .alias("array_unique")
      .add_binder({{kList}}, kUBigInt, [](const Call&) { return nested_function(kUBigInt, count_distinct); });

  const auto add_sorts = [](FunctionEntry& entry, size_t max_options) {
    for (Signature signature = {{kList}}; signature.parameters.size() <= 1 + max_options;
         signature.parameters.emplace_back(kVarchar)) {
      entry.add_binder(signature, kList, bind_sort);
    }
  };
  add_sorts(registry
                .define("list_sort", Category::kList,
                        "The elements in order: 'ASC' or 'DESC', 'NULLS LAST' or 'NULLS FIRST'.")
                .alias("array_sort"),
            2);
  add_sorts(registry.define("list_reverse_sort", Category::kList, "The elements in descending order.")
                .alias("array_reverse_sort"),
            1);
  add_sorts(registry
                .define("list_grade_up", Category::kList,
                        "The positions of the elements as `list_sort` would order them.")
                .alias("array_grade_up")
                .alias("grade_up"),
            2);
}

}  // namespace rabbet
