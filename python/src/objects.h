#pragma once

#include <string_view>
#include <vector>

#include "rabbet/arrow_abi.h"
#include "threads.h"

namespace rabbet::python {

inline bool bit_at(const void* bits, size_t index) {
  return ((static_cast<const uint8_t*>(bits)[index / 8] >> (index % 8)) & 1) != 0;
}

// Makes Python objects of the arrays that the library exports, with intervals as durations. Requires the GIL.
class ObjectMaker {
 public:
  // The schema outlives the maker.
  explicit ObjectMaker(const ArrowSchema& schema);

  // Throws ErrorKind::kConversion for a value that Python's type cannot hold.
  std::vector<nb::object> make(const ArrowArray& array, size_t first, size_t count);
  // For a struct: a tuple of its fields for each row, NULL or not.
  std::vector<nb::object> make_tuples(const ArrowArray& array, size_t first, size_t count);

 private:
  struct Range;

  std::vector<nb::object> make_texts(const Range& range);
  std::vector<nb::object> make_dates(const Range& range);
  std::vector<nb::object> make_timestamps(const Range& range);
  std::vector<nb::object> make_decimals(const Range& range);
  std::vector<nb::object> make_lists(const Range& range);
  std::vector<nb::object> make_structs(const Range& range);

  const ArrowSchema* schema_;
  std::string_view format_;
  std::vector<ObjectMaker> children_;
  nb::object helper_;  // The class of the values, or their time zone.
  // Recent values, by their hash. One that comes again is shared, which saves more than the search costs.
  std::vector<nb::object> recent_;
  std::vector<int32_t> recent_days_;
  size_t searches_ = 0;
  size_t finds_ = 0;
};

}  // namespace rabbet::python
