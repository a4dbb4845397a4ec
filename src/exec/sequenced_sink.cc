#include "exec/sequenced_sink.h"

#include <algorithm>

#include "observe/step_meter.h"
#include "vector/reshape.h"

namespace rabbet {

class SequencedSink::TaskStep final : public Step {
 public:
  explicit TaskStep(SequencedSink& sink) : sink_(sink) {
    const std::scoped_lock lock(sink_.mutex_);
    floor_ = sink_.floors_.insert(0);
  }

  void reach(uint64_t sequence) override {
    update([&] {
      // In place, since a floor that failed to come back would let later batches pass.
      auto floor = sink_.floors_.extract(floor_);
      floor.value() = sequence;
      floor_ = sink_.floors_.insert(std::move(floor));
    });
  }

  void push(Batch batch) override {
    std::shared_ptr<const ArrowBuffers> arrow = sink_.to_arrow(batch);
    size_t bytes = arrow ? arrow->bytes() : 0;
    for (const Vector& column : batch.columns) bytes += estimate_bytes(column);
    Hold hold = meter_ != nullptr ? meter_->held.hold(batch) : nullptr;
    update([&] {
      const uint64_t sequence = batch.sequence;
      sink_.held_.emplace(sequence, Held{std::move(batch), bytes, std::move(hold), std::move(arrow)});
      sink_.held_bytes_ += bytes;
    });
  }

  void close() override { closed_ = true; }
  void measure(StepMeter& meter) override { meter_ = &meter; }

  Progress advance() override {
    if (closed_ || !sink_.wants_more()) {
      update([&] { sink_.floors_.erase(floor_); });
      return Progress::finished();
    }
    EventPtr room = sink_.admit(floor_);
    return room ? Progress::blocked(std::move(room)) : Progress::needs_input();
  }

 private:
  template <typename Change>
  void update(Change change) {
    std::unique_lock lock(sink_.mutex_);
    change();
    sink_.reconsider(lock);
    sink_.on_progress();
  }

  SequencedSink& sink_;
  Floor floor_;
  bool closed_ = false;
  StepMeter* meter_ = nullptr;
};

SequencedSink::SequencedSink(const ExecutionOptions& options, const MemoryPool& pool) {
  constexpr size_t kBatchesPerTask = 32;  // About a morsel, so that every task can be at work on one.
  constexpr size_t kBytesPerTask = size_t{64} << 20;
  max_batches_ = kBatchesPerTask * options.tasks;
  max_bytes_ = std::min(kBytesPerTask * options.tasks, pool.limit_bytes() / 8);
}

StepPtr SequencedSink::open_sink() { return std::make_unique<TaskStep>(*this); }

bool SequencedSink::is_first_due() const {
  return !held_.empty() && (floors_.empty() || held_.begin()->first <= *floors_.begin());
}

std::optional<Batch> SequencedSink::take(std::shared_ptr<const ArrowBuffers>* arrow) {
  std::unique_lock lock(mutex_);
  if (!is_first_due()) return std::nullopt;
  Held first = std::move(held_.extract(held_.begin()).mapped());
  held_bytes_ -= first.bytes;
  reconsider(lock);
  if (arrow != nullptr) *arrow = std::move(first.arrow);
  return std::move(first.batch);
}

EventPtr SequencedSink::admit(Floor floor) {
  const std::scoped_lock lock(mutex_);
  const bool awaited = *floor == *floors_.begin() && !is_first_due();
  if (has_room() || awaited) return nullptr;
  if (!room_) room_ = std::make_shared<Event>();
  return room_;
}

void SequencedSink::reconsider(std::unique_lock<std::mutex>& lock) {
  const bool hopeful = has_room() || !is_first_due();
  const EventPtr room = hopeful ? std::move(room_) : nullptr;
  lock.unlock();
  if (room) room->fire();
}

}  // namespace rabbet
