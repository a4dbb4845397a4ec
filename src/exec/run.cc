#include "exec/run.h"

#include "catalog/scan_feedback.h"

namespace rabbet {
namespace {

template <typename T>
std::shared_ptr<T> made_once(std::shared_ptr<T>& slot) {
  if (!slot) slot = std::make_shared<T>();
  return slot;
}

}  // namespace

template <typename T>
std::shared_ptr<const T> Run::find(const Published<T>& published, uint32_t id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = published.find(id);
  return found == published.end() ? nullptr : found->second;
}

void Run::publish(RuntimeFilterId id, KeyFilterPtr filter) {
  const std::scoped_lock lock(mutex_);
  key_filters_[id] = std::move(filter);
}

void Run::publish(RuntimeFilterId id, std::shared_ptr<const Threshold> threshold) {
  const std::scoped_lock lock(mutex_);
  thresholds_[id] = std::move(threshold);
}

void Run::publish(RuntimeFilterId id, std::shared_ptr<const std::vector<Value>> keys) {
  const std::scoped_lock lock(mutex_);
  few_keys_[id] = std::move(keys);
}

std::shared_ptr<const std::vector<Value>> Run::few_keys(RuntimeFilterId id) const {
  return find(few_keys_, id);
}

std::shared_ptr<Tally> Run::tally(RuntimeFilterId id) {
  const std::scoped_lock lock(mutex_);
  return made_once(tallies_[id]);
}

std::shared_ptr<Deferral> Run::deferral(RuntimeFilterId id) {
  const std::scoped_lock lock(mutex_);
  return made_once(deferrals_[id]);
}

void Run::share(SharedId id, std::shared_ptr<const SharedRows> rows) {
  const std::scoped_lock lock(mutex_);
  shared_rows_[id] = std::move(rows);
}

KeyFilterPtr Run::key_filter(RuntimeFilterId id) const { return find(key_filters_, id); }

std::shared_ptr<const Threshold> Run::threshold(RuntimeFilterId id) const { return find(thresholds_, id); }

std::shared_ptr<const SharedRows> Run::shared_rows(SharedId id) const {
  if (auto rows = find(shared_rows_, id)) return rows;
  RABBET_CHECK(parent_ != nullptr);
  return parent_->shared_rows(id);
}

}  // namespace rabbet
