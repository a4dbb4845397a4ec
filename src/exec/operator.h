// An operator is what the tasks of one stage share during one execution. It plays one or more of three roles,
// and in each it opens a step for every task. Those calls come from several threads at once.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/memory_pool.h"
#include "exec/options.h"
#include "exec/physical_plan.h"
#include "exec/step.h"

namespace rabbet {

class Run;
class Spiller;

// All that it refers to outlives the operator, which outlives its steps.
struct OperatorContext {
  const Stage& stage;
  const ExecutionOptions& options;
  std::shared_ptr<MemoryPool> pool;  // The stage's own.
  Spiller& spiller;                  // So is this.
  Run& run;
};

class Operator {
 public:
  Operator() = default;
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;
  virtual ~Operator() = default;
};

using OperatorPtr = std::unique_ptr<Operator>;

// Starts a pipeline. Its batches have the stage's `output` columns, at most `batch_rows` rows, and sequence
// numbers.
class Source : public virtual Operator {
 public:
  // Called once, when all that the pipeline waits for is done. Returns how many tasks could find work.
  virtual size_t start() = 0;
  virtual StepPtr open_source() = 0;
};

// Turns batches of one of the stage's inputs into batches of its output, which keep their sequence numbers.
class Stream : public virtual Operator {
 public:
  virtual StepPtr open_stream(size_t input) = 0;
};

// Pieces of work that may run in parallel. Each should be short, since cancellation is checked between them.
struct Work {
  size_t pieces = 0;
  std::function<void(size_t piece)> run;
};

// Ends pipelines. A step that finishes before it is closed says that no task of any pipeline need send more.
class Sink : public virtual Operator {
 public:
  virtual StepPtr open_sink() = 0;
  // Called once all steps have finished, and again each time that the work it returned is done, until it has
  // none.
  virtual std::optional<Work> next_work() { return std::nullopt; }
  // If this is not null and fires, the pipelines that wait for the sink start before it is complete.
  [[nodiscard]] virtual EventPtr early_release() const { return nullptr; }
  // In a measured run, called once `next_work` has no more: for what the sink has built that is no one
  // step's.
  virtual void report(StepMeter& /*meter*/) const {}
};

}  // namespace rabbet
