// Export through Arrow's C data interface. What is exported keeps its memory until its receiver releases it.
//
// Arrow wants one layout for a column in every batch, so encodings and narrow widths are undone. Values that
// already lie as Arrow wants them are shared.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "rabbet/arrow_abi.h"
#include "vector/batch.h"

namespace rabbet {

// The buffers of an array, ready to be exported any number of times.
struct ArrowBuffers {
  // A struct array. Requires no selection. Throws ErrorKind::kOutOfRange if Arrow's offsets are too short.
  static ArrowBuffers of(const Batch& batch);

  [[nodiscard]] size_t bytes() const;

  int64_t rows = 0;
  int64_t nulls = 0;
  bool holds_intervals = false;   // They are still our own, as the receiver chooses their form.
  bool holds_end_of_day = false;  // A TIME of 24:00:00, which Arrow does not have.
  std::vector<Buffer> buffers;
  std::vector<ArrowBuffers> children;
};

// With `as_durations`, an interval is its length in microseconds.
//
// A struct with these fields. Timestamps with a time zone are labelled with `timezone`.
void export_arrow_fields(std::span<const Field> fields, const std::string& timezone, bool as_durations,
                         ArrowSchema& out);
// Throws for an interval or a time that the form cannot hold.
void export_arrow_buffers(const ArrowBuffers& array, bool as_durations, ArrowArray& out);

}  // namespace rabbet
