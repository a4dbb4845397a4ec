#include "exec/rows/exchange.h"

#include <gtest/gtest.h>

#include "base/memory_pool.h"
#include "exec/options.h"
#include "support/random_vectors.h"
#include "support/simd_targets.h"

namespace rabbet {
namespace {

using Row = std::vector<Value>;

void append_rows(std::span<const Vector> columns, std::vector<Row>& rows) {
  for (size_t i = 0; i < columns.front().size(); ++i) {
    Row& row = rows.emplace_back();
    for (const Vector& column : columns) row.push_back(column.value(i));
  }
}

void sort_rows(std::vector<Row>& rows) {
  std::ranges::sort(rows, [](const Row& a, const Row& b) {
    return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end(), compare) < 0;
  });
}

void check_round_trip() {
  const auto pool = MemoryPool::make_root(1 << 30);
  const RowLayout layout(sample_types());
  const ExecutionOptions options{.temp_directory = testing::TempDir()};
  Spiller spiller(options, pool, nullptr);
  Exchange exchange(layout, {.used_bits = 3, .bits = 2}, spiller);
  ExchangeWriter writer(exchange);
  KeyEncoder encoder(layout);
  Arena strings;
  RandomVectors random(5);
  std::vector<Row> sent;
  for (int round = 0; round < 6; ++round) {
    std::vector<Vector> columns;
    for (const Type& type : sample_types()) columns.push_back(random.vector(type, 60));
    append_rows(columns, sent);
    const RowSpan rows = encoder.encode(columns, 60);
    layout.move_strings(rows, strings);
    writer.write(rows);
    if (round == 1 || round == 3) {
      writer.spill();
      strings.reset();
      EXPECT_EQ(pool->used_bytes(), 0);
    }
  }
  writer.finish(strings.keep_alive());
  strings.reset();

  std::vector<Row> received;
  for (size_t partition = 0; partition < 4; ++partition) {
    for (Page& page : exchange.take(partition)) {
      const RowSpan rows = page.load(layout, strings, *pool);
      for (size_t i = 0; i < rows.count; ++i) EXPECT_EQ(row_hash(rows.row(i)) >> 27 & 3, partition);
      std::vector<Vector> columns;
      for (size_t k = 0; k < layout.key_count(); ++k) columns.push_back(layout.read_key(k, rows, nullptr));
      append_rows(columns, received);
    }
  }
  sort_rows(sent);
  sort_rows(received);
  ASSERT_EQ(received.size(), sent.size());
  for (size_t i = 0; i < sent.size(); ++i) {
    for (size_t k = 0; k < layout.key_count(); ++k) ASSERT_TRUE(compare(received[i][k], sent[i][k]) == 0);
  }
}

TEST(Exchange, RowsOfEveryTypeComeBackFromMemoryAndDisk) { for_each_simd_target(check_round_trip); }

}  // namespace
}  // namespace rabbet
