#include "engine/boundary.h"

#include <exception>

#include "rabbet/error.h"

namespace rabbet {
namespace {

Error no_memory() {
  return Error(ErrorKind::kOutOfMemory, "the system has no more memory to give")
      .hint("With a lower memory_limit, Rabbet spills to disk sooner.");
}

// Throwing it again takes only the runtime's own reserve.
const std::exception_ptr& spare_error() {
  static const std::exception_ptr spare = std::make_exception_ptr(no_memory());
  return spare;
}

}  // namespace

void prepare_for_no_memory() { spare_error(); }

void fail_for_no_memory() {
  try {
    throw no_memory();
  } catch (const std::bad_alloc&) {
    std::rethrow_exception(spare_error());
  }
}

}  // namespace rabbet
