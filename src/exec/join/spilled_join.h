// A join whose right input has gone to disk. Both inputs are divided by the hash of their keys, and each pair
// of parts is joined by one task. Where hashing cannot make a right part small enough (one key has too many
// rows, or there are no keys), its left part meets it a stretch at a time. An ASOF join's stretches are
// ranges of the compared value, so a left row starts at the nearest and goes on only until it has a match.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "exec/join/join_setup.h"
#include "exec/spill/division.h"
#include "exec/spill/kept_batches.h"

namespace rabbet {

class SpilledJoin {
 public:
  // `right` has the batches of a JoinTable's store, with the keys at `key_positions`. Both references outlive
  // it.
  SpilledJoin(const JoinSetup& setup, KeptBatches& right, std::vector<size_t> key_positions);

  // Divides the right input.
  std::optional<Work> next_work() { return phases_.next(); }
  // Divides the left one, and gives nothing.
  StepPtr open_stream();
  // Once the left input has ended, sources give all of the join's rows.
  [[nodiscard]] size_t part_count() const { return right_parts_.size(); }
  StepPtr open_source();

 private:
  class LeftDivider;
  class PartJoiner;

  Phases divide_right(SpilledRows rows);
  // A part that was made at one `depth` is spread out again at the next.
  [[nodiscard]] Division right_division(size_t count, size_t depth) const;
  [[nodiscard]] Division left_division(size_t count, size_t depth) const;

  const JoinSetup& setup_;
  Spiller& spiller_;
  std::vector<size_t> key_positions_;  // Empty if the inputs cannot be divided.
  size_t part_weight_ = 0;
  Phases phases_;

  std::vector<SpilledRows> right_parts_;
  std::mutex mutex_;
  std::vector<SpilledRows> left_parts_;
  std::atomic<size_t> next_part_ = 0;
  std::atomic<uint64_t> next_sequence_ = 0;
};

}  // namespace rabbet
