// A partition that does not fit in memory is computed a slice at a time. A slice is some consecutive rows of
// it, loaded together with the others that its functions read, and with what it needs to know of the rest.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "expr/aggregate_call.h"
#include "function/aggregate/states.h"

namespace rabbet {

// What a function reads of a partition, beside its own row. Columns are positions in the window's store.
struct Reach {
  // One end of each row's frame.
  struct Edge {
    enum class Kind : uint8_t {
      kPartition,
      kPeers,
      kRows,  // `distance` rows ahead, or behind if that is negative.
      kKeys,  // Where `key_column` reaches the row's value of `target_column`.
    };
    Kind kind = Kind::kRows;
    int64_t distance = 0;
    size_t key_column = 0;
    size_t target_column = 0;
  };
  // What it needs of the frame.
  enum class Need : uint8_t {
    kNothing,
    kPeerGroups,  // How many come before the row.
    kFirstRows,   // `count` of those that it sees.
    kLastRows,
    kState,  // That of `call`'s aggregate, which is the same in whatever order the rows come.
    kAllRows,
  };

  Need need = Need::kNothing;
  Edge start;
  Edge end;
  bool excludes_peers = false;
  uint64_t count = 0;
  // It sees the rows that are true in `filter_column` and have a value in each of `required_columns`.
  std::optional<size_t> filter_column;
  std::vector<size_t> required_columns;
  const WindowCall* call = nullptr;
  std::vector<size_t> argument_columns;
};

struct Slice {
  // Places in the whole partition.
  struct Span {
    uint64_t begin = 0;
    uint64_t end = 0;
  };

  size_t first_position = 0;  // Of its own rows, among those loaded.
  Span rows;
  uint64_t partition_rows = 0;
  // If its own rows all tie, they and their peers. Otherwise no row of it has a peer outside.
  std::optional<Span> peers;
  uint64_t earlier_peer_groups = 0;  // If a function needs them.
  // For each call that needs a state: that of the rows that are in all its frames and are not loaded.
  std::unordered_map<const WindowCall*, StateArray> outside;
  KeepAlive outside_heap;
};

}  // namespace rabbet
