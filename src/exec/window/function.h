// How one call is computed over a window's sorted rows.
#pragma once

#include <functional>
#include <memory>

#include "exec/window/input.h"

namespace rabbet {

class WindowFunction {
 public:
  // Gives the call's value at each place. A task's places ascend from one batch to the next.
  using Reader = std::function<Vector(const Places& places)>;

  WindowFunction() = default;
  WindowFunction(const WindowFunction&) = delete;
  WindowFunction& operator=(const WindowFunction&) = delete;
  virtual ~WindowFunction() = default;

  // Builds what tasks share, once the input is sorted.
  virtual Phases prepare() { return {}; }
  // Nothing if it may read any row of the partition.
  [[nodiscard]] virtual std::optional<Reach> reach() const { return std::nullopt; }
  // Called by each task.
  [[nodiscard]] virtual Reader open() const = 0;
};

using WindowFunctionPtr = std::unique_ptr<WindowFunction>;

// These ask the input's store for the columns that they need. `input` and `call` must outlive the function.
WindowFunctionPtr make_ranking(const WindowInput& input, const WindowCall& call);
WindowFunctionPtr make_navigation(const WindowInput& input, const WindowCall& call);
WindowFunctionPtr make_framed_aggregate(const WindowInput& input, const WindowCall& call);

}  // namespace rabbet
