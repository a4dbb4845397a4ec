#pragma once

#include <memory>

#include "base/workers.h"
#include "exec/scheduler.h"

namespace rabbet {

// Each loop runs on at most `threads` threads, as a query of its own to the pool.
std::shared_ptr<const Workers> make_workers(std::shared_ptr<ThreadPool> pool, size_t threads);

}  // namespace rabbet
