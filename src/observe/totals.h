// Adds the meters of tasks together, once their workers are done.
#pragma once

#include <map>
#include <thread>
#include <vector>

#include "observe/task_meter.h"
#include "rabbet/snapshot.h"

namespace rabbet {

class Totals {
 public:
  // What the plan and the memory budget know of a stage.
  struct Stage {
    StageSnapshot outline;  // Without figures or tasks, but for a 0 in those that apply to it.
    // Its rows leave as they came, and on one side by no pipeline: a result, a shared plan or its reader.
    bool relays_rows = false;
    uint64_t charged_bytes = 0;  // The peak of its pool.
    uint64_t spilled_bytes = 0;
  };

  // Times count from `start`.
  Totals(std::vector<Stage> stages, WallClock::time_point start);

  // `retained` is what each station held when the query was stopped, or empty if it ran to its end.
  void add_task(TaskMeter& meter, size_t pipeline, size_t index, std::span<const uint64_t> retained);
  // One worker's part in what a sink does after its input. It counts towards one of the sink's tasks, so it
  // comes after them.
  void add_finisher(TaskMeter& meter, size_t index, std::span<const uint64_t> retained);

  // The stages, the timeline and the figures that follow from them.
  [[nodiscard]] Snapshot finish() &&;

 private:
  Figures read_station(TaskMeter& meter, size_t station, std::span<const uint64_t> retained);
  void add_spans(const TaskMeter& meter, TimelineSpan task);
  void prune_skipped_groups(StageSnapshot& stage) const;

  std::vector<Stage> stages_;
  WallClock::time_point start_;
  std::vector<std::map<size_t, SkippedRows>> skipped_;  // For each stage.
  std::vector<std::pair<TimelineSpan, std::thread::id>> spans_;
};

}  // namespace rabbet
