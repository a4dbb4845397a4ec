#pragma once

#include <memory>
#include <mutex>
#include <stop_token>
#include <unordered_map>

#include "expr/key_filter.h"
#include "expr/threshold.h"
#include "plan/node.h"

namespace rabbet {

class ExecutionMeter;
class Scheduler;
class SharedRows;
struct ExecutionOptions;
struct PhysicalPlan;

// What an execution is given. It outlives every job of the execution.
struct Environment {
  const PhysicalPlan& plan;
  const ExecutionOptions& options;
  Scheduler& scheduler;
  MemoryPool& pool;
  std::stop_token stop;             // Interrupts the slices.
  ExecutionMeter* meter = nullptr;  // Null unless the execution is measured.
};

// What the operators of one job share. Safe to use from any thread.
class Run {
 public:
  // A round of a recursive CTE has the run around it as its `parent`.
  Run(const Environment& environment, const Run* parent) : environment_(environment), parent_(parent) {}

  [[nodiscard]] const Environment& environment() const { return environment_; }

  // A join publishes its filters before any scan that uses them starts, or never: the filter is null if it
  // was not worth making, or if the join has spilled or has let its left input start early.
  void publish(RuntimeFilterId id, KeyFilterPtr filter);
  [[nodiscard]] KeyFilterPtr key_filter(RuntimeFilterId id) const;
  // Beside the filter, the keys themselves if they are few.
  void publish(RuntimeFilterId id, std::shared_ptr<const std::vector<Value>> keys);
  [[nodiscard]] std::shared_ptr<const std::vector<Value>> few_keys(RuntimeFilterId id) const;

  // A top-N publishes its threshold when it is made, which is before any pipeline starts.
  void publish(RuntimeFilterId id, std::shared_ptr<const Threshold> threshold);
  [[nodiscard]] std::shared_ptr<const Threshold> threshold(RuntimeFilterId id) const;

  // These are made by whoever asks first.
  [[nodiscard]] std::shared_ptr<Tally> tally(RuntimeFilterId id);
  [[nodiscard]] std::shared_ptr<Deferral> deferral(RuntimeFilterId id);

  // Shared rows are published before their readers start, in this run or one around it.
  void share(SharedId id, std::shared_ptr<const SharedRows> rows);
  [[nodiscard]] std::shared_ptr<const SharedRows> shared_rows(SharedId id) const;

 private:
  template <typename T>
  using Published = std::unordered_map<uint32_t, std::shared_ptr<const T>>;

  template <typename T>
  std::shared_ptr<const T> find(const Published<T>& published, uint32_t id) const;

  Environment environment_;
  const Run* parent_;
  mutable std::mutex mutex_;
  Published<KeyFilter> key_filters_;
  Published<std::vector<Value>> few_keys_;
  Published<Threshold> thresholds_;
  std::unordered_map<RuntimeFilterId, std::shared_ptr<Tally>> tallies_;
  std::unordered_map<RuntimeFilterId, std::shared_ptr<Deferral>> deferrals_;
  Published<SharedRows> shared_rows_;
};

}  // namespace rabbet
