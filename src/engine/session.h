#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <stop_token>
#include <string_view>

#include "catalog/catalog.h"
#include "engine/instance.h"

namespace rabbet {

class Confinement;

// The state of one connection. Safe to use from any thread.
class Session {
 public:
  explicit Session(std::shared_ptr<Instance> instance)
      : instance_(std::move(instance)), settings_(instance_->initial_settings()) {}

  [[nodiscard]] Instance& instance() const { return *instance_; }
  [[nodiscard]] SchemaStore& temporary_schema() { return temporary_schema_; }

  [[nodiscard]] Settings settings() const;
  void set(std::string_view name, std::string_view value);
  void reset(std::string_view name);

  // Null unless the connection is confined.
  [[nodiscard]] std::shared_ptr<const Confinement> confinement() const;
  void confine(std::span<const std::string> folders);

  // For a statement that starts now: the next interrupt stops it.
  [[nodiscard]] std::stop_token next_interrupt();
  void interrupt();

 private:
  const std::shared_ptr<Instance> instance_;
  SchemaStore temporary_schema_;

  mutable std::mutex mutex_;  // Guards the rest.
  Settings settings_;
  std::shared_ptr<const Confinement> confinement_;
  std::stop_source interruption_;
};

}  // namespace rabbet
