// What one look at each block of a large partition tells about it. A block is a range of the ordering keys,
// or a part of one group of peers; within it the rows are in no order.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "exec/sort/row_store.h"
#include "exec/window/slice.h"

namespace rabbet {

// The least and greatest of some normalised keys.
struct KeySpan {
  std::string least;
  std::string greatest;
};

struct BlockSurvey {
  // For one function, as far as it has a use for them.
  struct Findings {
    uint64_t seen_rows = 0;
    StateArray state;
    // For each edge of the frame: the block's keys, and their targets.
    std::array<KeySpan, 2> keys;
    std::array<KeySpan, 2> targets;
  };

  uint64_t peer_groups = 0;  // If a function needs them.
  std::vector<Findings> findings;
  KeepAlive state_heap;
};

// Reads the block only if a function needs more than its size.
BlockSurvey survey_block(const SpilledRows& block, const StoredKeys& order_keys,
                         std::span<const Reach> reaches, MemoryPool& pool);

}  // namespace rabbet
