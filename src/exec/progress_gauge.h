#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "exec/physical_plan.h"

namespace rabbet {

// Estimates what share of a plan's work is done. A source numbers its morsels, so the highest number that a
// pipeline has seen says how far it has got, and a pipeline weighs as much as the rows that its source gives.
// Safe to use from any thread.
class ProgressGauge {
 public:
  explicit ProgressGauge(const PhysicalPlan& plan);

  void start(PipelineId pipeline, size_t morsels) { pipelines_[pipeline].morsels = morsels; }
  void reach(PipelineId pipeline, uint64_t morsel);
  void end(PipelineId pipeline) { pipelines_[pipeline].has_ended = true; }

  // From 0 to 1. It never falls.
  [[nodiscard]] double done() const;

 private:
  struct Share {
    double weight = 0;
    std::atomic<uint64_t> morsels = 0;
    std::atomic<uint64_t> reached = 0;
    std::atomic<bool> has_ended = false;
  };

  std::vector<Share> pipelines_;
};

}  // namespace rabbet
