#pragma once

#include <span>
#include <vector>

#include "exec/window/input.h"

namespace rabbet {

// Half-open, with begin <= end.
struct Stretch {
  uint32_t begin = 0;
  uint32_t end = 0;

  [[nodiscard]] uint32_t size() const { return end - begin; }
  bool operator==(const Stretch&) const = default;
};

// The least stretch that holds all of some stretches, of which there is at least one.
inline Stretch hull_of(std::span<const Stretch> stretches) {
  Stretch hull = stretches.front();
  for (const Stretch& part : stretches) {
    hull = {std::min(hull.begin, part.begin), std::max(hull.end, part.end)};
  }
  return hull;
}

// Some frames, each of which is a few ascending stretches of a Subset's indexes: one, unless EXCLUDE cuts it.
struct Frames {
  static constexpr size_t kMaxParts = 3;

  size_t parts = 1;
  std::vector<Stretch> stretches;

  [[nodiscard]] size_t size() const { return stretches.size() / parts; }
  std::span<const Stretch> operator[](size_t frame) const {
    return {stretches.data() + frame * parts, parts};
  }
  [[nodiscard]] uint32_t rows_in(size_t frame) const {
    uint32_t rows = 0;
    for (const Stretch& part : (*this)[frame]) rows += part.size();
    return rows;
  }
  [[nodiscard]] Frames pick(Rows frames) const {
    Frames picked{parts, std::vector<Stretch>(frames.size() * parts)};
    Stretch* out = picked.stretches.data();
    for (const uint32_t frame : frames) {
      for (const Stretch& part : (*this)[frame]) *out++ = part;
    }
    return picked;
  }
  bool operator==(const Frames&) const = default;
};

// The value of a BIGINT expression that is the same for all rows, within the range of positions. NULL is 0.
std::optional<int64_t> fixed_count(const ExprPtr& expr);

// Works out the frames of one call. Once prepared, it is safe to use from any thread.
class FrameFinder {
 public:
  // Both must outlive the finder. Asks the input's store for the offsets.
  FrameFinder(const WindowInput& input, const Frame& frame);

  Phases prepare();

  [[nodiscard]] Frames find(const Places& places, const Subset& subset) const;

  // The same with one of each run of equal frames. Writes which of those each place has.
  [[nodiscard]] Frames find_distinct(const Places& places, const Subset& subset, uint32_t* numbers) const;

  // The reach of a function that has this need of the frames, unless their size can be anything.
  [[nodiscard]] std::optional<Reach> reach(Reach::Need need, uint64_t count = 0) const;

  // Every frame starts where its partition does, and has no gap.
  [[nodiscard]] bool is_prefix() const;
  [[nodiscard]] bool is_whole_partition() const;

 private:
  struct Bound {
    FrameBound::Kind kind = FrameBound::Kind::kCurrentRow;
    bool is_end = false;
    std::optional<size_t> offset_column;
    // For an offset in a RANGE frame: the sort key in the offset's type, and then its cells in sorted order.
    std::optional<size_t> key_column;
    Vector keys;
  };

  [[nodiscard]] std::optional<Reach::Edge> edge_of(const Bound& bound) const;
  // These write the bound's position for each place.
  void locate(const Bound& bound, const Places& places, uint32_t* out) const;
  void locate_by_count(const Bound& bound, const Places& places, uint32_t* out) const;
  template <typename Cell>
  void locate_by_key(const Bound& bound, const Places& places, uint32_t* out) const;

  const WindowInput& input_;
  const Frame& frame_;
  Bound bounds_[2];
};

}  // namespace rabbet
