// The one way to the disk. Each stage has a spiller, which says when memory is short, holds the blocks that
// the stage writes, and counts their bytes. A block is a batch (spilled_batch.h) or a page of an exchange's
// rows.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/memory_pool.h"

namespace rabbet {

class TempFile;
struct ExecutionOptions;

// Bytes in a spill file. The file goes with the last of its blocks.
struct SpilledBlock {
  std::shared_ptr<const TempFile> file;
  uint64_t offset = 0;
  size_t bytes = 0;

  [[nodiscard]] Buffer read(MemoryPool& pool) const;
};

// Safe to use from any thread.
class Spiller {
 public:
  // `pool` is the stage's own. `options` outlives the spiller, and so does `written_bytes`, which may be
  // null.
  Spiller(const ExecutionOptions& options, std::shared_ptr<MemoryPool> pool,
          std::atomic<uint64_t>* written_bytes)
      : options_(options), pool_(std::move(pool)), written_bytes_(written_bytes) {}

  [[nodiscard]] const ExecutionOptions& options() const { return options_; }
  [[nodiscard]] MemoryPool& pool() const { return *pool_; }

  // Whether the stage should spill: with `more_bytes` than it holds, it would take more of the budget than it
  // leaves for each other query that needs much.
  [[nodiscard]] bool is_short(size_t more_bytes = 0) const;
  // Where each task spills for itself: whether one that can give back `task_bytes` should.
  [[nodiscard]] bool must_spill(size_t task_bytes, size_t more_bytes = 0) const;
  // How much of `whole_bytes` on disk each task can afford to load, as the budget stands now.
  [[nodiscard]] size_t part_bytes(size_t whole_bytes) const;
  // The most that a block should take once loaded, so that any part is made of several.
  [[nodiscard]] size_t block_bytes() const;

  // Throws ErrorKind::kIo if the disk is full.
  SpilledBlock write(std::string_view bytes);

 private:
  [[nodiscard]] size_t contenders() const;
  std::shared_ptr<TempFile> take_file();

  const ExecutionOptions& options_;
  std::shared_ptr<MemoryPool> pool_;
  std::atomic<uint64_t>* written_bytes_;
  std::mutex mutex_;
  std::vector<std::weak_ptr<TempFile>> idle_files_;  // Those with room that no task is writing to.
};

}  // namespace rabbet
