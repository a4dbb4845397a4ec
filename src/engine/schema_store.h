#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include "base/pulse.h"
#include "catalog/schema.h"

namespace rabbet {

// The current version of a schema. Safe to use from any thread.
class SchemaStore {
 public:
  [[nodiscard]] std::shared_ptr<const Schema> snapshot() const {
    const std::scoped_lock lock(mutex_);
    return schema_;
  }

  // `change` works on a copy, one caller at a time, so nothing changes if it throws.
  void update(const std::function<void(Schema&)>& change) {
    // No code of the application's runs under the lock: neither its watcher, nor the release of its tables.
    const Pulse::Scope silence(nullptr);
    std::shared_ptr<const Schema> replaced;
    const std::scoped_lock lock(mutex_);
    auto copy = std::make_shared<Schema>(*schema_);
    change(*copy);
    replaced = std::exchange(schema_, std::move(copy));
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Schema> schema_ = std::make_shared<Schema>();
};

}  // namespace rabbet
