#include "engine/session.h"

#include "io/confinement.h"

namespace rabbet {

Settings Session::settings() const {
  const std::scoped_lock lock(mutex_);
  return instance_->with_shared_settings(settings_);
}

void Session::set(std::string_view name, std::string_view value) {
  const std::scoped_lock lock(mutex_);
  const Settings before = instance_->with_shared_settings(settings_);
  Settings after = before;
  after.set(name, value);
  instance_->change_shared_settings(before, after);
  settings_ = std::move(after);
}

void Session::reset(std::string_view name) { set(name, instance_->initial_settings().get(name)); }

ConfinementPtr Session::confinement() const {
  const std::scoped_lock lock(mutex_);
  return confinement_;
}

void Session::confine(std::span<const std::string> folders) {
  const std::scoped_lock lock(mutex_);
  confinement_ = std::make_shared<const Confinement>(folders, confinement_.get());
}

std::stop_token Session::next_interrupt() {
  const std::scoped_lock lock(mutex_);
  if (interruption_.stop_requested()) interruption_ = std::stop_source();
  return interruption_.get_token();
}

void Session::interrupt() {
  const std::scoped_lock lock(mutex_);
  interruption_.request_stop();
}

}  // namespace rabbet
