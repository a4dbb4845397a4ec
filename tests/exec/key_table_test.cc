#include "exec/rows/key_table.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "base/memory_pool.h"
#include "vector/value.h"

namespace rabbet {
namespace {

Value key_of(const Type& type, int64_t number) {
  if (type.id() == TypeId::kBigInt) return Value::bigint(number);
  return Value::text((number % 2 == 0 ? "" : "a prefix that is not inline ") + std::to_string(number));
}

// With few bits of hash, buckets overflow and most candidates are wrong.
void check_against_map(const Type& type, uint32_t hash_mask) {
  const auto pool = MemoryPool::make_root(1 << 30);
  const RowLayout layout({type});
  KeyTable table(layout, *pool);
  KeyEncoder encoder(layout);
  Arena strings;
  std::mt19937 random(hash_mask);
  std::map<int64_t, uint32_t> expected;
  for (int round = 0; round < 12; ++round) {
    if (round == 8) {
      table.clear();
      expected.clear();
    }
    std::vector<int64_t> numbers(1 + random() % 600);
    std::vector<Value> values;
    values.reserve(numbers.size());
    for (int64_t& number : numbers) values.push_back(key_of(type, number = random() % 2000));
    const std::vector keys = {Vector::from_values(type, values)};
    const RowSpan rows = encoder.encode(keys, numbers.size());
    for (size_t i = 0; i < rows.count; ++i) store(rows.row(i), row_hash(rows.row(i)) & hash_mask);

    const Selection ids(rows.count);
    table.find(rows, ids.data());
    for (size_t i = 0; i < rows.count; ++i) {
      ASSERT_EQ(ids[i], expected.contains(numbers[i]) ? expected[numbers[i]] : kNoRow);
    }
    const size_t before = table.size();
    table.find_or_add(rows, ids.data());
    layout.move_strings(table.rows().part(before, table.size() - before), strings);
    for (size_t i = 0; i < rows.count; ++i) {
      ASSERT_EQ(ids[i], expected.emplace(numbers[i], expected.size()).first->second);
    }
    ASSERT_EQ(table.size(), expected.size());
  }
}

TEST(KeyTable, NumbersKeysInOrderWhateverTheirHashes) {
  for (const TypeId type : {TypeId::kBigInt, TypeId::kVarchar}) {
    for (const uint32_t hash_mask : {UINT32_MAX, 0xF000000FU, 0x3EU}) check_against_map(type, hash_mask);
  }
}

}  // namespace
}  // namespace rabbet
