#pragma once

#include <memory>

#include "rabbet/arrow_abi.h"

namespace rabbet {

// It is released with its last holder, on whichever thread that is.
using ArrowArrayPtr = std::shared_ptr<const ArrowArray>;

// Draws on an application's stream. Use from one thread at a time. A stream that fails throws ErrorKind::kIo.
class ArrowStreamReader {
 public:
  enum class Ownership : uint8_t { kBorrow, kTake };

  // A stream that is taken is marked as released, also if this throws.
  ArrowStreamReader(ArrowArrayStream& stream, Ownership ownership);

  [[nodiscard]] const ArrowSchema& schema() const { return schema_; }
  // The next array that has rows, or null at the end. It may outlive the reader.
  ArrowArrayPtr next();

 private:
  template <typename Node>
  struct Owned : Node {
    Owned() : Node{} {}
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
    ~Owned() {
      if (this->release != nullptr) this->release(this);
    }
  };

  void check(int status) const;

  Owned<ArrowArrayStream> taken_;
  ArrowArrayStream& stream_;
  Owned<ArrowSchema> schema_;
};

}  // namespace rabbet
