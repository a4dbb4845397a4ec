#pragma once

#include <optional>
#include <span>

#include "vector/selection.h"
#include "vector/vector.h"

namespace rabbet {

// The rows of a batch, cut where their keys change, and perhaps elsewhere too.
class Runs {
 public:
  // Nothing if the first rows show that fewer than this share of rows repeat the keys before them.
  static std::optional<Runs> find(std::span<const Vector> keys, size_t rows, double min_repeats);

  // The last row of each.
  [[nodiscard]] const Selection& ends() const { return ends_; }
  // A uint64_t for each.
  [[nodiscard]] Buffer lengths() const;
  // Repeats the value of each run for its rows.
  [[nodiscard]] Selection spread(Rows values) const;

 private:
  Runs(Buffer continues, size_t rows)
      : continues_(std::move(continues)), ends_(Selection::where(continues_.as<uint8_t>(), rows, false)) {}

  Buffer continues_;  // A byte for each row: whether the next is in its run.
  Selection ends_;
};

}  // namespace rabbet
