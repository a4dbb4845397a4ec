#include "optimize/repeatable.h"

#include "catalog/arrow/streamed_table.h"
#include "plan/properties.h"
#include "plan/walk.h"

namespace rabbet {

bool is_repeatable(const PlanNode& plan) {
  bool reads_stream = false;
  for_each_node(plan, [&](const PlanNode& node) {
    const auto* scan = node.as<Scan>();
    reads_stream = reads_stream || (scan != nullptr && is_streamed(*scan->table));
  });
  return !reads_stream && !is_volatile(plan);
}

}  // namespace rabbet
