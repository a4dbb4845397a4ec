#include "exec/aggregate/grouping_setup.h"

#include <algorithm>

#include "vector/reshape.h"
#include "vector/sampled_bytes.h"

namespace rabbet {

GroupingSetup::GroupingSetup(const OperatorContext& context, size_t grouping_count, RowLayout row_layout,
                             std::vector<size_t> output_positions)
    : options(context.options),
      pool(context.pool),
      spiller(context.spiller),
      layout(std::move(row_layout)),
      groupings(grouping_count),
      task_share(pool->limit_bytes() / 3 / options.tasks / groupings),
      output(std::move(output_positions)) {}

std::unique_ptr<Exchange> GroupingSetup::make_exchange(std::optional<int> used_bits) const {
  constexpr int kMaxBits = 12;
  constexpr int kDefaultBits = 8;
  constexpr int kFewestBits = 4;
  // Every task holds a page of every partition, so a small share of memory means fewer of them.
  constexpr size_t kBytesPerPartition = size_t{16} << 10;
  const int affordable = std::bit_width(task_share / kBytesPerPartition) - 1;
  int bits =
      used_bits || options.force_spilling ? kFewestBits : std::clamp(affordable, kFewestBits, kDefaultBits);
  if (!used_bits && options.partitions > 0) {
    bits =
        std::min<int>(std::bit_width(options.partitions - 1), std::clamp(affordable, kFewestBits, kMaxBits));
  }
  return std::make_unique<Exchange>(layout, Partitioning{used_bits.value_or(0), bits}, spiller);
}

bool GroupingSetup::is_too_large(std::span<const Vector> values) const {
  size_t bytes = 0;
  for (const Vector& value : values) {
    if (value.size() <= 1) return false;
    const bool is_string = value.physical() == Physical::kString;
    if (is_string && value.is_flat()) {
      bytes += estimate_bytes(value);
    } else if (is_string || value.type().is_nested()) {
      bytes += sampled_bytes(value);  // Even a pass over the codes would slow the cheapest groupings.
    }
  }
  return bytes > task_share / 8;
}

}  // namespace rabbet
