#include "exec/spill/spiller.h"

#include <algorithm>

#include "base/interrupt.h"
#include "exec/options.h"
#include "exec/spill/contender.h"
#include "io/temp_file.h"

namespace rabbet {
namespace {

// A part is held twice while it is put together, and the operators that it feeds need room too.
constexpr size_t kPartsInBudget = 6;
constexpr size_t kMinPartBytes = size_t{64} << 10;

}  // namespace

Buffer SpilledBlock::read(MemoryPool& pool) const {
  Buffer buffer = Buffer::allocate(bytes, &pool);
  file->read(offset, {buffer.as(), bytes});
  return buffer;
}

size_t Spiller::contenders() const { return options_.contender ? options_.contender->contend() : 1; }

bool Spiller::is_short(size_t more_bytes) const {
  if (options_.force_spilling) return true;
  // What is small beside the limit is not what the budget lacks.
  constexpr size_t kLeastShare = 64;
  // Scans, writers and the operators that cannot spill live on this.
  constexpr size_t kSpareShare = 16;
  const size_t held = pool_->used_bytes();
  const size_t needed = held + more_bytes;
  const size_t limit = pool_->limit_bytes();
  if (needed <= limit / kLeastShare) return false;
  return needed * (contenders() + 1) + limit / kSpareShare > held + pool_->free_bytes();
}

bool Spiller::must_spill(size_t task_bytes, size_t more_bytes) const {
  // A task with far less than the others would write small blocks, and free little.
  constexpr size_t kLeastOfEvenShare = 4;
  if (task_bytes == 0 || !is_short(more_bytes)) return false;
  return options_.force_spilling || task_bytes * kLeastOfEvenShare * options_.tasks >= pool_->used_bytes();
}

size_t Spiller::part_bytes(size_t whole_bytes) const {
  constexpr size_t kForcedParts = 3;
  const size_t share = pool_->free_bytes() / kPartsInBudget / options_.tasks / contenders();
  const size_t affordable = std::max(share, kMinPartBytes);
  return options_.force_spilling ? std::min(affordable, whole_bytes / kForcedParts + 1) : affordable;
}

size_t Spiller::block_bytes() const {
  constexpr size_t kBlocksInPart = 8;
  return std::max(pool_->limit_bytes() / kPartsInBudget / options_.tasks / kBlocksInPart, kMinPartBytes / 2);
}

// Tasks that write at the same moment get different files, since the system lets one write to a file at a
// time.
std::shared_ptr<TempFile> Spiller::take_file() {
  for (const std::scoped_lock lock(mutex_); !idle_files_.empty();) {
    std::shared_ptr<TempFile> file = idle_files_.back().lock();
    idle_files_.pop_back();
    if (file) return file;
  }
  return std::make_shared<TempFile>(options_.temp_directory);
}

SpilledBlock Spiller::write(std::string_view bytes) {
  // Several files give the disk back sooner than one, but each takes a descriptor.
  constexpr uint64_t kFileBytes = uint64_t{1} << 30;
  check_interrupt();
  const std::shared_ptr<TempFile> file = take_file();
  SpilledBlock block{file, file->size(), bytes.size()};
  file->append(std::as_bytes(std::span(bytes)));
  if (written_bytes_ != nullptr) *written_bytes_ += bytes.size();
  const std::scoped_lock lock(mutex_);
  if (file->size() < kFileBytes) idle_files_.emplace_back(file);
  return block;
}

}  // namespace rabbet
