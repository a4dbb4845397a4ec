#include "exec/spill/division.h"

#include <algorithm>
#include <numeric>

#include "vector/reshape.h"

namespace rabbet {

size_t parts_for(size_t weight, size_t part_weight) {
  // With more, what a task loads would fall into pieces too short to be worth a write each.
  constexpr size_t kMinPieceWeight = size_t{32} << 10;
  const size_t most = std::clamp<size_t>(part_weight / kMinPieceWeight, 8, 1024);
  return std::clamp<size_t>(ceil_div(weight + weight / 2, part_weight), 2, most);
}

std::vector<SpilledRows> divide_batches(std::vector<Batch> batches, const Division& division,
                                        Spiller& spiller) {
  std::vector<SpilledRows> written(division.count);
  if (batches.empty()) return written;
  size_t rows = 0;
  for (const Batch& batch : batches) rows += batch.rows;
  const Selection parts(rows);
  uint32_t* next_part = parts.data();
  for (const Batch& batch : batches)
    division.part_of(batch, std::exchange(next_part, next_part + batch.rows));
  const Batch all = concatenate(std::exchange(batches, {}));

  // A counting sort, after which each of `next` has come to the end of its part.
  std::vector<uint32_t> next(division.count + 1);
  for (const uint32_t part : parts) ++next[part + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  const Selection by_part(rows);
  for (uint32_t row = 0; row < rows; ++row) by_part[next[parts[row]]++] = row;

  const size_t batch_rows = spiller.options().batch_rows;
  const ColumnTypes types = column_types(all);
  for (size_t part = 0, begin = 0; part < division.count; ++part) {
    while (begin < next[part]) {
      const Rows piece = Rows(by_part).subspan(begin, std::min(next[part] - begin, batch_rows));
      spill_batch({gather(all.columns, piece), piece.size()}, types, spiller, written[part]);
      begin += piece.size();
    }
  }
  return written;
}

void append_parts(std::vector<SpilledRows>& parts, std::vector<SpilledRows> more) {
  for (size_t part = 0; part < more.size(); ++part)
    std::ranges::move(more[part], std::back_inserter(parts[part]));
}

Phases divide_spilled(SpilledRows rows, Division division, size_t part_weight, Spiller& spiller,
                      std::vector<SpilledRows>& parts) {
  std::vector<SpilledRows> stretches = cut_by_weight(std::move(rows), part_weight);
  parts.resize(division.count);
  // What each stretch has written joins the parts as soon as all before it have.
  std::vector<std::vector<SpilledRows>> written(stretches.size());
  size_t appended = 0;
  std::mutex mutex;
  co_yield Work{stretches.size(), [&](size_t piece) {
                  std::vector<Batch> batches;
                  for (const SpilledBatch& batch : std::exchange(stretches[piece], {})) {
                    batches.push_back(batch.load(spiller.pool()));
                  }
                  std::vector<SpilledRows> divided = divide_batches(std::move(batches), division, spiller);
                  const std::scoped_lock lock(mutex);
                  written[piece] = std::move(divided);
                  while (appended < written.size() && !written[appended].empty()) {
                    append_parts(parts, std::move(written[appended++]));
                  }
                }};
}

}  // namespace rabbet
