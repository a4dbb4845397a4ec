// What an ArrowSchema says, worked out once for all the arrays that follow it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "rabbet/arrow_abi.h"
#include "vector/type.h"

namespace rabbet {

// Keys of a field's metadata. The second marks a HUGEINT, or a struct whose fields have no names.
inline constexpr std::string_view kArrowExtensionKey = "ARROW:extension:name";
inline constexpr std::string_view kArrowTypeKey = "rabbet:type";

struct ArrowFormat {
  enum class Layout : uint8_t {
    kNull,
    kBits,
    kIntegers,  // Also decimals, dates, times and durations.
    kReals,
    kUuids,
    kIntervals,  // Of months, of days and milliseconds, or of months, days and nanoseconds.
    kStrings,
    kFixedStrings,
    kStringViews,
    kLists,
    kFixedLists,
    kListViews,
    kStruct,
    kDictionary,  // The children are the codes and the entries.
    kRuns,        // The children are the ends and the values.
  };

  // Throws ErrorKind::kNotSupported if no type matches.
  static ArrowFormat of(const ArrowSchema& schema);

  // About the memory that such an array holds.
  [[nodiscard]] size_t bytes_of(const ArrowArray& array) const;

  Layout layout = Layout::kNull;
  Type type;
  size_t width = 0;  // The bytes of a value or an offset, or the elements of a fixed list.
  // Our integer is Arrow's times `factor`, over `divisor`.
  Int128 factor = 1;
  int64_t divisor = 1;
  std::vector<ArrowFormat> children;
};

}  // namespace rabbet
