// A sample of the keys gives the bounds of the ranges. Rows that equal a bound get a range of their own, so
// however skewed the keys, every other range is smaller than the whole, and can be divided again if it is
// still too large.
#include "exec/spill/key_ranges.h"

#include <algorithm>

#include "base/hash.h"
#include "exec/spill/division.h"

namespace rabbet {
namespace {

// Ascending keys to search among. Their first bytes, as numbers, settle most comparisons.
class Bounds {
 public:
  explicit Bounds(std::vector<std::string> keys) : keys_(std::move(keys)) {
    for (const std::string& key : keys_) heads_.push_back(head_of(key));
    heads_.resize(std::bit_ceil(keys_.size() + 1), UINT64_MAX);
  }

  [[nodiscard]] size_t part_count() const { return 2 * keys_.size() + 1; }
  // Part 2i has the keys between bounds i - 1 and i, and part 2i + 1 those that equal bound i.
  [[nodiscard]] uint32_t part_of(std::string_view key) const {
    const uint64_t head = head_of(key);
    size_t below = 0;
    for (size_t step = heads_.size() / 2; step > 0; step /= 2) {
      below += heads_[below + step - 1] < head ? step : 0;
    }
    if (below == keys_.size() || heads_[below] != head) return 2 * below;
    const auto bound = std::lower_bound(keys_.begin() + static_cast<ptrdiff_t>(below), keys_.end(), key);
    return 2 * (bound - keys_.begin()) + (bound != keys_.end() && *bound == key ? 1 : 0);
  }
  // Null for the last.
  [[nodiscard]] const std::string* upper_bound_of(size_t part) const {
    return part / 2 < keys_.size() ? &keys_[part / 2] : nullptr;
  }

 private:
  static uint64_t head_of(std::string_view key) {
    uint64_t head = 0;
    if (key.size() >= sizeof(head)) return __builtin_bswap64(load<uint64_t>(key.data()));
    for (size_t i = 0; i < key.size(); ++i) head |= uint64_t{static_cast<uint8_t>(key[i])} << (56 - 8 * i);
    return head;
  }

  std::vector<std::string> keys_;
  std::vector<uint64_t> heads_;
};

class RangeDivider {
 public:
  RangeDivider(KeysOf keys_of, size_t max_weight, Spiller& spiller, std::vector<KeyRange>& ranges)
      : keys_of_(std::move(keys_of)), max_weight_(max_weight), spiller_(spiller), ranges_(ranges) {}

  Phases divide(SpilledRows rows, const std::string* upper_bound) {
    if (!keys_of_ || weight_of(rows) <= max_weight_) {
      add(std::move(rows), upper_bound);
      co_return;
    }
    std::vector<std::string> keys;
    co_yield choose_bounds(rows, keys);
    const Bounds bounds(std::move(keys));
    const auto part_of = [&](const Batch& batch, uint32_t* parts) {
      const Vector batch_keys = keys_of_(batch);
      std::ranges::transform(std::span(batch_keys.data<StringView>(), batch.rows), parts,
                             [&](const StringView& key) { return bounds.part_of(key.view()); });
    };
    std::vector<SpilledRows> parts;
    co_yield divide_spilled(std::move(rows), {bounds.part_count(), part_of}, max_weight_, spiller_, parts);
    for (size_t part = 0; part < parts.size(); ++part) {
      const std::string* bound = bounds.upper_bound_of(part);
      if (part % 2 == 0) {
        co_yield divide(std::move(parts[part]), bound != nullptr ? bound : upper_bound);
      } else {
        add(std::move(parts[part]), bound);
      }
    }
  }

 private:
  // From batches all over `rows`, since neighbouring rows tend to have like keys.
  Phases choose_bounds(const SpilledRows& rows, std::vector<std::string>& bounds) {
    constexpr size_t kBatchesPerPart = 2;
    constexpr size_t kKeysPerPart = 64;
    const size_t weight = weight_of(rows);
    const size_t parts = parts_for(weight, max_weight_);
    // Keys can be as long as their rows, and the sample must fit too.
    const size_t keys =
        std::clamp<size_t>(max_weight_ / ceil_div(weight, rows_in(rows)), parts, kKeysPerPart * parts);
    const size_t batches = std::min({rows.size(), kBatchesPerPart * parts, keys});
    const size_t keys_per_batch = keys / batches;
    std::vector<std::string> sample(batches * keys_per_batch);
    co_yield Work{batches, [&](size_t piece) {
                    const Batch batch = rows[piece * rows.size() / batches].load(spiller_.pool());
                    const Vector batch_keys = keys_of_(batch);
                    for (size_t i = piece * keys_per_batch; i < (piece + 1) * keys_per_batch; ++i) {
                      sample[i] = batch_keys.data<StringView>()[hash_word(i + 1) % batch.rows].view();
                    }
                  }};
    std::ranges::sort(sample);
    for (size_t i = 1; i < parts; ++i) {
      const std::string& bound = sample[i * sample.size() / parts];
      if (bounds.empty() || bounds.back() != bound) bounds.push_back(bound);
    }
  }

  // Small ranges join the one before.
  void add(SpilledRows rows, const std::string* upper_bound) {
    if (rows.empty()) return;
    const size_t weight = weight_of(rows);
    if (ranges_.empty() || last_weight_ + weight > max_weight_) {
      ranges_.push_back({.is_heavy = weight > max_weight_});
      last_weight_ = 0;
    }
    last_weight_ += weight;
    std::ranges::move(rows, std::back_inserter(ranges_.back().rows));
    ranges_.back().upper_bound = upper_bound != nullptr ? std::optional(*upper_bound) : std::nullopt;
  }

  KeysOf keys_of_;
  size_t max_weight_;
  Spiller& spiller_;
  std::vector<KeyRange>& ranges_;
  size_t last_weight_ = 0;
};

}  // namespace

Phases divide_into_ranges(SpilledRows rows, KeysOf keys_of, size_t max_weight, Spiller& spiller,
                          std::vector<KeyRange>& ranges) {
  ranges.clear();
  RangeDivider divider(std::move(keys_of), max_weight, spiller, ranges);
  co_yield divider.divide(std::move(rows), nullptr);
}

}  // namespace rabbet
