#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "exec/operator.h"
#include "observe/holdings.h"
#include "vector/arrow/export.h"

namespace rabbet {

// A sink that puts the batches of a pipeline's tasks back in their source's order, and blocks tasks that run
// too far ahead of the reader. Safe to use from any thread.
//
// Each task has a floor, below which it will push no sequence number. A batch is due once no floor is below
// it. A task that has yet to open can only claim later morsels than those that were claimed before, so it
// holds nothing up.
class SequencedSink : public Sink {
 public:
  // What it holds stays within a small part of the limit of `pool`.
  SequencedSink(const ExecutionOptions& options, const MemoryPool& pool);

  StepPtr open_sink() override;

  // The next batch in order, if it is due. `arrow` gets what `to_arrow` made of it.
  std::optional<Batch> take(std::shared_ptr<const ArrowBuffers>* arrow = nullptr);

 protected:
  // A batch may have become due. Called without the lock.
  virtual void on_progress() = 0;
  [[nodiscard]] virtual bool wants_more() const { return true; }
  // Called by the task that made the batch, while that is still in its cache.
  [[nodiscard]] virtual std::shared_ptr<const ArrowBuffers> to_arrow(const Batch& /*batch*/) const {
    return nullptr;
  }

 private:
  class TaskStep;
  using Floor = std::multiset<uint64_t>::iterator;

  struct Held {
    Batch batch;
    size_t bytes = 0;
    Hold hold;
    std::shared_ptr<const ArrowBuffers> arrow;
  };

  [[nodiscard]] bool has_room() const { return held_.size() < max_batches_ && held_bytes_ <= max_bytes_; }
  [[nodiscard]] bool is_first_due() const;
  // Null if the task may go on.
  EventPtr admit(Floor floor);
  // Unlocks, and lets blocked tasks try again.
  void reconsider(std::unique_lock<std::mutex>& lock);

  size_t max_batches_;
  size_t max_bytes_;
  std::mutex mutex_;
  std::multiset<uint64_t> floors_;
  std::multimap<uint64_t, Held> held_;  // Equal numbers keep the order in which they came.
  size_t held_bytes_ = 0;
  EventPtr room_;
};

}  // namespace rabbet
