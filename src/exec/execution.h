#pragma once

#include <memory>
#include <optional>

#include "base/memory_pool.h"
#include "exec/options.h"
#include "exec/physical_plan.h"
#include "exec/scheduler.h"

namespace rabbet {

class ExecutionMeter;
struct ArrowBuffers;

// One run of a plan, whose result streams: it runs only a little ahead of `next`. Use from one thread at a
// time. Destroying it stops the run, waits for its tasks and returns its memory. Whatever interrupts the
// thread that makes it (base/interrupt.h) interrupts it too, for as long as it lasts.
class Execution {
 public:
  // Memory is charged to a child of `pool`. With a `meter`, made for the same plan, the run is measured.
  Execution(std::shared_ptr<const PhysicalPlan> plan, ExecutionOptions options,
            std::shared_ptr<Scheduler> scheduler, MemoryPool& pool, ExecutionMeter* meter = nullptr);
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  ~Execution();

  // The next rows of the query's output, without a selection, or nothing at the end. They may outlive the
  // execution. Throws the first error that any task met.
  std::optional<Batch> next(std::shared_ptr<const ArrowBuffers>* arrow = nullptr);
  // From now on tasks also lay out their batches for Arrow, and `next` hands that over where they have.
  void lay_out_for_arrow();

  // Once `next` has given the end: the rows that the limit with Total::kOfResult chose from, or 0 without
  // one.
  [[nodiscard]] uint64_t counted_rows() const;

  // Ends the run as destroying it would, after which its meter can be read. Do not call `next` again.
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rabbet
