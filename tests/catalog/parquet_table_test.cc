// What SQL cannot see of a Parquet table: waiting for bytes, which bytes are read, statistics and fetching.
#include "catalog/parquet_table.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

#include "catalog/statistics/column_figures.h"
#include "expr/build.h"

namespace rabbet {
namespace {

// Written by pyarrow, in two row groups: k INTEGER is 1, 2 | 3, 4 and v BIGINT is 10, NULL | 30, 30.
constexpr std::string_view kFileInHex =
    "504152311504151015104c1504150012000001000000020000001506150a150a5c150415001504151015041500121c180402"
    "0000001804010000001600280402000000180401000000111100000004010103021504151015104c150215001200000a0000"
    "00000000001506150a150a5c150415021504151015041500121c18080a0000000000000018080a0000000000000016022808"
    "0a0000000000000018080a00000000000000111100000003010102001504151015104c150415001200000300000004000000"
    "1506150a150a5c150415001504151015041500121c1804040000001804030000001600280404000000180403000000111100"
    "000004010103021504151015104c150215001200001e000000000000001506150a150a5c150415001504151015041500121c"
    "18081e0000000000000018081e00000000000000160028081e0000000000000018081e000000000000001111000000040101"
    "04001504193c35001806736368656d611504001502250218016b0015042502180176001608192c192c26001c150219350006"
    "101918016b15001604169e01169e01263426081c180402000000180401000000160028040200000018040100000011110019"
    "2c15041500150200150015101502003c29061926000400000026001c15041935000610191801761500160416be0116be0126"
    "d20126a6011c18080a0000000000000018080a00000000000000160228080a0000000000000018080a000000000000001111"
    "00192c15041500150200150015101502003c29061926020200000016dc021604260816dc0200192c26001c15021935000610"
    "1918016b15001604169e01169e0126900326e4021c1804040000001804030000001600280404000000180403000000111100"
    "192c15041500150200150015101502003c29061926000400000026001c15041935000610191801761500160416be0116be01"
    "26ae042682041c18081e0000000000000018081e00000000000000160028081e0000000000000018081e0000000000000011"
    "1100192c15041500150200150015101502003c29061926000400000016dc02160426e40216dc02002820706172717565742d"
    "6370702d6172726f772076657273696f6e2032372e302e30192c1c00001c000000e101000050415231";

constexpr ByteRange kLastChunk = {257, 95};  // Of v.

// A file whose ranges arrive only when the test says so.
class SlowFile final : public ByteSource {
 public:
  SlowFile() {
    for (size_t i = 0; i < kFileInHex.size(); i += 2) {
      bytes_ += static_cast<char>(std::stoi(std::string(kFileInHex.substr(i, 2)), nullptr, 16));
    }
  }

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] uint64_t size() const override { return bytes_.size(); }
  [[nodiscard]] uint64_t version() const override { return 1; }
  [[nodiscard]] bool is_remote() const override { return true; }

  [[nodiscard]] EventPtr request(std::span<const ByteRange> ranges) const override {
    for (const ByteRange& range : ranges) {
      if (!has_arrived(range.offset, range.size)) pending_.push_back(range);
    }
    return pending_.empty() ? nullptr : std::make_shared<Event>();
  }

  void read(uint64_t offset, std::span<std::byte> into) const override {
    if (!has_arrived(offset, into.size())) ++unannounced_reads;
    std::memcpy(into.data(), &bytes_.at(offset), into.size());
  }

  void forget_footer() {
    pending_.clear();
    unannounced_reads = 0;
  }

  void deliver() {
    arrived.insert(arrived.end(), pending_.begin(), pending_.end());
    pending_.clear();
  }

  std::vector<ByteRange> arrived;
  mutable size_t unannounced_reads = 0;

 private:
  [[nodiscard]] bool has_arrived(uint64_t offset, uint64_t size) const {
    return std::ranges::any_of(
        arrived, [&](ByteRange range) { return range.offset <= offset && offset + size <= range.end(); });
  }

  std::string name_ = "slow.parquet";
  std::string bytes_;
  mutable std::vector<ByteRange> pending_;
};

class ParquetTableTest : public testing::Test {
 protected:
  // The values of v where `k op bound`.
  std::vector<Value> scan(CompareOp op, int bound) {
    const Column k = {0, TypeId::kInteger, "k"};
    const Column v = {1, TypeId::kBigInt, "v"};
    const auto scan = table_->scan(
        {.columns = {{k, 0}, {v, 1}},
         .output = {v},
         .filters = {make_compare(op, make_column(k), make_constant(Value::integer(k.type, bound)))},
         .pool = pool_});
    const auto cursor = scan->open();
    file_->forget_footer();
    std::vector<Value> values;
    for (auto step = cursor->next(); !std::holds_alternative<ScanCursor::Finished>(step);
         step = cursor->next()) {
      const auto* batch = std::get_if<Batch>(&step);
      if (batch == nullptr) file_->deliver();
      for (size_t row = 0; batch != nullptr && row < batch->rows; ++row) {
        values.push_back(batch->columns[0].value(row));
      }
    }
    return values;
  }

  std::shared_ptr<MemoryPool> pool_ = MemoryPool::make_root(size_t{1} << 20);
  std::shared_ptr<SlowFile> file_ = std::make_shared<SlowFile>();
  TablePtr table_ = open_parquet_table({nullptr, {{.path = "slow.parquet", .source = file_}}, {}}, {},
                                       {.workers = std::make_shared<OneWorker>(),
                                        .cache = std::make_shared<FileCache>(),
                                        .lasting_cache = std::make_shared<FileCache>(),
                                        .pool = MemoryPool::make_root(size_t{1} << 20)});
};

TEST_F(ParquetTableTest, WaitsForEachChunkThatItReadsAndSkipsPrunedOnes) {
  EXPECT_EQ(scan(CompareOp::kEqual, 1), std::vector{Value::bigint(10)});
  EXPECT_EQ(file_->arrived.size(), 2);
  EXPECT_EQ(file_->unannounced_reads, 0);
  EXPECT_EQ(pool_->used_bytes(), 0);
}

TEST_F(ParquetTableTest, LeavesUnreadAFilterColumnThatStatisticsSettle) {
  EXPECT_EQ(scan(CompareOp::kGreater, 2), std::vector(2, Value::bigint(30)));
  // A range may be asked for again while it is awaited.
  ASSERT_FALSE(file_->arrived.empty());
  for (const ByteRange& range : file_->arrived) {
    EXPECT_EQ(range.offset, kLastChunk.offset);
    EXPECT_EQ(range.size, kLastChunk.size);
  }
}

TEST_F(ParquetTableTest, UnitesTheRowGroupsStatistics) {
  const ColumnStatistics k = table_->statistics(0);
  EXPECT_EQ(k.min, Value::integer(TypeId::kInteger, 1));
  EXPECT_EQ(k.max, Value::integer(TypeId::kInteger, 4));
  EXPECT_TRUE(k.bounds_are_values && k.clustered);
  EXPECT_EQ(column_figures(*table_, 0, k, nullptr).distinct.value, 4);
  EXPECT_EQ(table_->statistics(1).null_count, 1);
}

}  // namespace
}  // namespace rabbet
