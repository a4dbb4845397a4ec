// The methods of computing an aggregate over many frames. Each works on the indexes of a Subset.
#pragma once

#include <functional>
#include <memory>

#include "exec/window/frames.h"
#include "function/aggregate/states.h"

namespace rabbet {

// The indexes in order of partition and then of their arguments' values.
struct ValueOrder {
  Selection indexes;
  // Where each distinct value of a partition starts in `indexes`, and then their count.
  Selection value_starts;
  Selection values;  // For each index, the number of its value among those.
};

// What a method reads. It outlives the aggregator.
struct AggregateInput {
  const WindowInput& window;
  const AggregateFunction& function;
  Subset subset;
  std::vector<Vector> arguments;  // At each index.
  ValueOrder by_value;            // Only for the methods that say so.
  // In a slice, only for the method that combines states: that of the rows outside, which every frame has.
  const StateArray* outside = nullptr;

  // Adds the arguments at `indexes` to the states that `ids` name, of which there are `count`.
  void update(States states, size_t count, Rows indexes, const uint32_t* ids, Arena& arena) const;
};

class Aggregator {
 public:
  // Gives the aggregate of each frame. It may keep what it learned for the task's next frames.
  using Reader = std::function<Vector(const Frames& frames)>;

  Aggregator() = default;
  Aggregator(const Aggregator&) = delete;
  Aggregator& operator=(const Aggregator&) = delete;
  virtual ~Aggregator() = default;

  virtual Phases prepare() { return {}; }
  [[nodiscard]] virtual Reader open() const = 0;
};

using AggregatorPtr = std::unique_ptr<Aggregator>;

// Combines states, where their order does not matter: O(1) a frame if frames slide, and O(log n) at worst.
AggregatorPtr make_combining_aggregator(const AggregateInput& input);

// For an OrderStatistic: O(log n) a rank. `finder` must outlive the aggregator.
AggregatorPtr make_rank_aggregator(const AggregateInput& input, const FrameFinder& finder);

// For mode, entropy, and with DISTINCT the quantiles and the aggregates whose states have a fixed size: at
// most O(log n) for each row that enters or leaves the frame. Needs `by_value`.
AggregatorPtr make_sliding_aggregator(const AggregateInput& input, bool distinct);

// Feeds each frame's rows to the function, in order: for those whose result is as large as the frame. With
// `distinct` it needs `by_value`.
Vector aggregate_each_frame(const AggregateInput& input, const Frames& frames, bool distinct);

}  // namespace rabbet
