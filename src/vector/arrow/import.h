#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "vector/arrow/format.h"
#include "vector/vector.h"

namespace rabbet {

struct ArrowSlice;

// Reads the arrays of one schema as vectors, which share the numbers and the strings' bytes that already lie
// as they should. Safe to use from any thread.
class ArrowImporter {
 public:
  // Throws ErrorKind::kNotSupported if no type matches.
  explicit ArrowImporter(const ArrowSchema& schema) : format_(ArrowFormat::of(schema)) {}

  [[nodiscard]] const ArrowFormat& format() const { return format_; }

  // `owner` keeps `array` from being released. As the interface has it, the buffers are trusted to be as long
  // as the array says. A value that its type cannot hold throws ErrorKind::kInvalidInput.
  [[nodiscard]] Vector read(const ArrowArray& array, const KeepAlive& owner, size_t first_row,
                            size_t rows) const {
    return read(format_, array, owner, first_row, rows);
  }

 private:
  struct KnownDictionary {
    std::vector<uintptr_t> identity;
    KeepAlive owner;  // While it lasts, those addresses can mean no other dictionary.
    DictionaryPtr entries;
  };

  [[nodiscard]] Vector read(const ArrowFormat& format, const ArrowArray& array, const KeepAlive& owner,
                            size_t first_row, size_t rows) const;
  [[nodiscard]] Vector child(const ArrowSlice& slice, size_t index, size_t first_row, size_t rows) const;
  [[nodiscard]] Vector values(const ArrowSlice& slice) const;
  [[nodiscard]] Vector lists(const ArrowSlice& slice) const;
  [[nodiscard]] Vector runs(const ArrowSlice& slice) const;
  [[nodiscard]] Vector coded(const ArrowSlice& slice) const;
  [[nodiscard]] DictionaryPtr dictionary(const ArrowSlice& slice) const;

  const ArrowFormat format_;
  mutable std::mutex mutex_;
  mutable std::deque<KnownDictionary> dictionaries_;  // The latest few.
};

}  // namespace rabbet
