#include "exec/aggregate/numbering.h"

#include <algorithm>
#include <mutex>

#include "vector/reshape.h"

namespace rabbet {

void Numbering::look_up(const RowSpan& keys, uint32_t* numbers) {
  const std::span<uint32_t> found(numbers, keys.count);
  std::shared_lock reading(mutex_);
  table_.find(keys, numbers);
  const bool may_add = !is_closed_;
  reading.unlock();
  if (may_add && std::ranges::count(found, kNoRow) > 0) add(keys, numbers);
  for (uint32_t& number : found) number = std::min(number, limit_);
}

void Numbering::add(const RowSpan& keys, uint32_t* numbers) {
  size_t bytes = 0;
  for (size_t i = 0; i < keys.count; ++i) {
    if (numbers[i] != kNoRow) continue;
    for (const StringView& text : layout_.strings(keys.row(i))) bytes += text.size();
  }
  const std::scoped_lock lock(mutex_);
  const size_t before = table_.size();
  bytes += strings_.allocated_bytes() + 2 * (before + keys.count) * layout_.row_bytes();
  is_closed_ = is_closed_ || before >= limit_ || bytes > max_bytes_;
  if (is_closed_) return;
  table_.find_or_add(keys, numbers);
  layout_.move_strings(table_.rows().part(before, table_.size() - before), strings_);
}

void Numbering::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
}

Selection Numberer::number(std::span<const Vector> keys, size_t rows) {
  Selection numbers(rows);
  const auto look_up_some = [&](Rows some, uint32_t* found) {
    numbering_.look_up(encoder_.encode(gather(keys, some), some.size()), found);
  };
  if (keys.empty()) {
    std::ranges::fill(numbers, 0);
  } else if (!code_map_.assign(keys, rows, numbers.data(), look_up_some)) {
    numbering_.look_up(encoder_.encode(keys, rows), numbers.data());
  }
  return numbers;
}

}  // namespace rabbet
