#include "vector/arrow/stream.h"

#include <string>
#include <utility>

#include "base/interrupt.h"
#include "rabbet/error.h"

namespace rabbet {

ArrowStreamReader::ArrowStreamReader(ArrowArrayStream& stream, Ownership ownership)
    : stream_(ownership == Ownership::kTake ? taken_ : stream) {
  if (stream.release == nullptr)
    throw Error(ErrorKind::kInvalidInput, "an Arrow stream has already been released");
  if (ownership == Ownership::kTake) stream_ = std::exchange(stream, {});
  check(stream_.get_schema(&stream_, &schema_));
}

ArrowArrayPtr ArrowStreamReader::next() {
  while (true) {
    const auto array = std::make_shared<Owned<ArrowArray>>();
    check(stream_.get_next(&stream_, array.get()));
    if (array->release == nullptr) return nullptr;
    if (array->length > 0) return array;
    check_interrupt();
  }
}

void ArrowStreamReader::check(int status) const {
  if (status == 0) return;
  const char* cause = stream_.get_last_error(&stream_);
  throw Error(ErrorKind::kIo,
              std::string("an Arrow stream failed: ") + (cause != nullptr ? cause : "no cause given"));
}

}  // namespace rabbet
