// Divides rows on disk into parts, each of which keeps its rows in their order.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "exec/phases.h"
#include "exec/spill/spilled_batch.h"

namespace rabbet {

struct Division {
  size_t count = 1;
  // Writes the part of each row. Called from several threads at once.
  std::function<void(const Batch& batch, uint32_t* parts)> part_of;
};

// How many parts to aim at, so that most come out lighter than `part_weight`.
size_t parts_for(size_t weight, size_t part_weight);

// Writes the rows of `batches`, which have no selections, and gives what it wrote for each part. The more
// rows come at once, the longer the pieces on disk.
std::vector<SpilledRows> divide_batches(std::vector<Batch> batches, const Division& division,
                                        Spiller& spiller);

// Moves each of `more` to the end of the same one of `parts`.
void append_parts(std::vector<SpilledRows>& parts, std::vector<SpilledRows> more);

// Each task loads `part_weight` at a time.
Phases divide_spilled(SpilledRows rows, Division division, size_t part_weight, Spiller& spiller,
                      std::vector<SpilledRows>& parts);

}  // namespace rabbet
