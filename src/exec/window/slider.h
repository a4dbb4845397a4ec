// Each task keeps the count of every value for one frame, and
// slides it to the next. A summary hears of every change:
//
//   void change(uint32_t value, uint32_t old_count, uint32_t new_count);
//   void record(size_t frame, size_t frames);  // The counts are now those of this frame of the batch.
//   Vector finish(const Frames& frames);
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "base/interrupt.h"
#include "exec/window/aggregator.h"

namespace rabbet {

// A partition's values have consecutive numbers, so their low bits tell them apart.
inline size_t count_slots(const AggregateInput& input) {
  return std::bit_ceil(std::min(input.by_value.value_starts.size(), input.window.largest_partition()));
}

template <typename T>
Buffer zeroed_array(const AggregateInput& input, size_t count) {
  return Buffer::zeroed(count * sizeof(T), input.window.context().pool.get());
}

// Frames that jump about are visited in Mo's order, which bounds how far the edges travel in all.
inline Selection order_of_visits(const Frames& frames) {
  if (frames.size() == 0) return {};
  const auto hull = [&](size_t i) { return Stretch{frames[i].front().begin, frames[i].back().end}; };
  Selection order = Selection::sequence(frames.size());
  bool slides = true;
  Stretch begins{hull(0).begin, hull(0).begin};
  for (size_t i = 1; i < frames.size(); ++i) {
    slides &= hull(i - 1).begin <= hull(i).begin && hull(i - 1).end <= hull(i).end;
    begins = {std::min(begins.begin, hull(i).begin), std::max(begins.end, hull(i).begin)};
  }
  if (slides) return order;
  const auto band_rows = 1 + static_cast<uint32_t>(begins.size() / std::sqrt(frames.size()));
  std::ranges::sort(order, {}, [&](uint32_t i) {
    const uint32_t band = hull(i).begin / band_rows;
    return uint64_t{band} << 32 | (band % 2 == 0 ? hull(i).end : ~hull(i).end);
  });
  return order;
}

template <typename Summary>
class Slider {
 public:
  // With `distinct`, the summary sees no count above 1.
  Slider(const AggregateInput& input, Summary summary, bool distinct)
      : input_(input),
        max_count_(distinct ? 1 : UINT32_MAX),
        summary_(std::move(summary)),
        slot_mask_(count_slots(input) - 1),
        counts_(zeroed_array<uint32_t>(input, slot_mask_ + 1)) {}

  // Calls `visit(frame, summary)` with the counts of each frame, in some order.
  template <typename Visit>
  void visit_frames(const Frames& frames, const Visit& visit) {
    for (const uint32_t frame : order_of_visits(frames)) {
      // Rows leave first, since those of another partition may hold the slots of those that enter.
      for (size_t k = 0; k < frames.parts; ++k) count_difference(current_[k], frames[frame][k], -1);
      for (size_t k = 0; k < frames.parts; ++k) count_difference(frames[frame][k], current_[k], 1);
      std::ranges::copy(frames[frame], current_.begin());
      visit(frame, summary_);
    }
  }

  Vector aggregate(const Frames& frames) {
    visit_frames(frames, [&](size_t frame, Summary& summary) { summary.record(frame, frames.size()); });
    return summary_.finish(frames);
  }

 private:
  // Counts each row of `stretch` that is not in `other`.
  void count_difference(Stretch stretch, Stretch other, int step) {
    const auto count_rows = [&](uint32_t begin, uint32_t end) {
      if (end > begin + kDefaultBatchRows) check_interrupt();
      for (uint32_t index = begin; index < end; ++index) {
        const uint32_t value = input_.by_value.values[index];
        uint32_t& count = counts_.as<uint32_t>()[value & slot_mask_];
        const uint32_t old_count = std::exchange(count, count + step);
        if (std::min(old_count, count) < max_count_) summary_.change(value, old_count, count);
      }
    };
    count_rows(stretch.begin, std::min(stretch.end, other.begin));
    count_rows(std::max(stretch.begin, other.end), stretch.end);
  }

  const AggregateInput& input_;
  uint32_t max_count_;
  Summary summary_;
  size_t slot_mask_;
  Buffer counts_;
  std::array<Stretch, Frames::kMaxParts> current_;
};

}  // namespace rabbet
