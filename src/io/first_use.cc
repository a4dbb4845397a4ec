// Loads a shared library for the stubs of first_use.s. Most queries need few of the libraries, and loading
// all of them takes longer than a short query does.
#include <dlfcn.h>

#include <atomic>
#include <string>

#include "base/error.h"

namespace rabbet {

// Each stub has one, laid out by first_use.s.
struct DeferredFunction {
  std::atomic<void*> address;
  const char* name;
  const char* library;
};

// The library stays loaded until the process ends. After a failure, the next call tries again.
extern "C" void* rabbet_find_function(DeferredFunction& function) {
  void* library = dlopen(function.library, RTLD_LAZY | RTLD_LOCAL);
  void* address = library != nullptr ? dlsym(library, function.name) : nullptr;
  if (address == nullptr) {
    const std::string reason = dlerror();  // NOLINT(concurrency-mt-unsafe): it is for each thread.
    throw Error(ErrorKind::kIo, "a library that this needs cannot be loaded: " + reason);
  }
  function.address.store(address, std::memory_order_release);
  return address;
}

}  // namespace rabbet
