// Each SIMD loop of the Parquet reader against a plain one, on every target.
#include <algorithm>
#include <numeric>
#include <random>

#include "format/parquet/hybrid.h"
#include "format/parquet/kernels.h"
#include "rabbet/error.h"
#include "support/simd_targets.h"
#include "vector/selection.h"

namespace rabbet::parquet {
namespace {

using Random = std::mt19937_64;
using Numbers = std::vector<uint32_t>;

template <typename T>
Buffer padded(const std::vector<T>& values) {
  Buffer buffer = Buffer::of<T>(values.size());
  std::ranges::copy(values, buffer.as<T>());
  return buffer;
}

Numbers first_of(const Selection& numbers, size_t count) { return {numbers.data(), numbers.data() + count}; }

struct Runs {
  Numbers values;
  std::vector<uint8_t> bytes;

  void add_varint(uint64_t value) {
    for (; value >= 128; value >>= 7) bytes.push_back(value | 128);
    bytes.push_back(value);
  }
  void add_bits(std::span<const uint32_t> numbers, uint32_t width) {
    const size_t start = bytes.size();
    bytes.resize(start + ceil_div(numbers.size() * width, 8));
    for (size_t bit = 0; bit < numbers.size() * width; ++bit) {
      bytes[start + bit / 8] |= ((numbers[bit / width] >> (bit % width)) & 1) << (bit % 8);
    }
  }
};

Runs make_runs(Random& random, uint32_t width, size_t at_least) {
  Runs runs;
  const auto draw = [&] { return static_cast<uint32_t>(random() % (uint64_t{1} << width)); };
  while (runs.values.size() < at_least) {
    const size_t length = 1 + random() % (random() % 4 == 0 ? 90 : 9);
    const bool packed = random() % 2 == 0;
    Numbers run(packed ? 8 * length : length, draw());
    if (packed) std::ranges::generate(run, draw);
    runs.add_varint(2 * length + (packed ? 1 : 0));
    runs.add_bits(std::span(run).first(packed ? run.size() : 1), width);
    runs.values.insert(runs.values.end(), run.begin(), run.end());
  }
  return runs;
}

// About `percent` of the numbers from `base` to `base + size`.
Numbers some_of(Random& random, uint32_t base, size_t size, uint64_t percent) {
  Numbers chosen;
  for (uint32_t i = 0; i < size; ++i) {
    if (random() % 100 < percent) chosen.push_back(base + i);
  }
  return chosen;
}

template <typename ValueAt>
Numbers map_rows(RowSet rows, const ValueAt& value_at) {
  Numbers values;
  for (size_t i = 0; i < rows.size(); ++i) values.push_back(value_at(rows[i]));
  return values;
}

TEST(HybridDecoder, ReadsRangesAndListsOfEveryWidth) {
  Random random(1);
  constexpr uint32_t kBase = 1000;
  for (uint32_t width = 0; width <= 32; ++width) {
    const Runs runs = make_runs(random, width, 5000);
    for_each_simd_target([&] {
      HybridDecoder decoder(padded(runs.bytes), width);
      const auto check = [&](RowSet rows) {
        const Selection out(rows.size());
        decoder.read(rows, kBase, out.data());
        ASSERT_EQ(first_of(out, rows.size()),
                  map_rows(rows, [&](uint32_t row) { return runs.values[row - kBase]; }))
            << width;
      };
      check(RowSet::range(kBase, runs.values.size()));
      check(RowSet::range(kBase + random() % 2000, random() % 2000));
      for (const uint64_t percent : {2, 30, 68, 97}) {
        check(RowSet::list(some_of(random, kBase, runs.values.size(), percent)));
      }
    });
  }
}

TEST(HybridDecoder, RefusesToReadPastItsRuns) {
  Random random(2);
  const Runs runs = make_runs(random, 7, 100);
  const Selection out(runs.values.size() + 1);
  EXPECT_THROW(HybridDecoder(padded(runs.bytes), 7).read(RowSet::range(0, out.size()), 0, out.data()), Error);
}

// As writers store scattered NULLs: runs of ones, with headers of one to three bytes, between packed bytes.
Runs make_scattered_levels(Random& random, size_t at_least) {
  Runs runs;
  while (runs.values.size() < at_least) {
    const size_t ones = 1 + random() % (size_t{1} << (3 + random() % 12));
    runs.add_varint(2 * ones);
    runs.bytes.push_back(1);
    runs.values.insert(runs.values.end(), ones, 1);
    Numbers packed(8 * (1 + random() % 9));
    std::ranges::generate(packed, [&] { return random() % 2; });
    runs.add_varint(packed.size() / 4 + 1);
    runs.add_bits(packed, 1);
    runs.values.insert(runs.values.end(), packed.begin(), packed.end());
  }
  return runs;
}

TEST(PageValidity, LocatesAndSpreadsValues) {
  Random random(3);
  for (int round = 0; round < 20; ++round) {
    const Runs levels = round % 2 == 0 ? make_runs(random, 1, 2000) : make_scattered_levels(random, 40'000);
    const auto rows = static_cast<uint32_t>(levels.values.size() - random() % 8);
    Numbers before(rows + 1);
    std::partial_sum(levels.values.begin(), levels.values.begin() + rows, before.begin() + 1);
    for_each_simd_target([&] {
      const PageValidity validity(padded(levels.bytes), 1, rows, nullptr);
      ASSERT_EQ(validity.value_count(), before.back());
      const Numbers chosen = some_of(random, 5, rows, 40);
      const Selection out(rows);
      const Buffer valid = Buffer::allocate(rows);
      validity.locate(RowSet::list(chosen), 5, out.data(), valid.as<uint8_t>());
      for (size_t i = 0; i < chosen.size(); ++i) {
        ASSERT_EQ(out[i], std::min(before[chosen[i] - 5], before.back() - 1));
        ASSERT_EQ(valid.as<uint8_t>()[i], levels.values[chosen[i] - 5]);
      }
      const RowSet range = RowSet::range(random() % 500, random() % 1000);
      validity.spread(Selection::sequence(rows, before[range.front()]).data(), range.front(), range.size(),
                      rows, out.data());
      ASSERT_EQ(first_of(out, range.size()),
                map_rows(range, [&](uint32_t row) { return levels.values[row] != 0 ? before[row] : rows; }));
    });
  }
}

TEST(DecodingKernels, SelectInPlaceByCodeAndByMask) {
  Random random(4);
  for (const size_t entries : {1, 33, 500, 1025, 4096, 4097, 70'000}) {
    Numbers bits(ceil_div(entries, 32));
    std::ranges::generate(bits, std::ref(random));
    Numbers codes(1 + random() % 700);
    std::ranges::generate(codes, [&] { return random() % entries; });
    std::vector<uint8_t> mask;
    Numbers expected;
    for (const uint32_t code : codes) {
      if (mask.emplace_back((bits[code / 32] >> (code % 32)) & 1) != 0) {
        expected.push_back(9 + mask.size() - 1);
      }
    }
    for_each_simd_target([&] {
      const Selection rows = Selection::sequence(codes.size() + 1, 9);
      const size_t kept =
          select_by_code(RowSet::list({rows.data(), codes.size()}), padded(codes).as<uint32_t>(),
                         padded(bits).as<uint32_t>(), entries, rows.data());
      EXPECT_EQ(first_of(rows, kept), expected);
      EXPECT_EQ(rows[codes.size()], 9 + codes.size());
      EXPECT_EQ(first_of(rows, select_by_mask(RowSet::range(9, codes.size()), padded(mask).as<uint8_t>(),
                                              rows.data())),
                expected);
      EXPECT_EQ(highest_code(padded(codes).as<uint32_t>(), codes.size()), std::ranges::max(codes));
    });
  }
}

TEST(DecodingKernels, NullCodesComeAndGo) {
  Random random(5);
  std::vector<uint8_t> valid(301);
  std::ranges::generate(valid, [&] { return random() % 2; });
  const RowSet all = RowSet::range(0, valid.size());
  for_each_simd_target([&] {
    const Selection codes = Selection::sequence(valid.size());
    set_null_codes(codes.data(), padded(valid).as<uint8_t>(), valid.size(), 999);
    EXPECT_EQ(first_of(codes, valid.size()),
              map_rows(all, [&](uint32_t row) { return valid[row] != 0 ? row : 999; }));
    const Buffer found = Buffer::allocate(valid.size());
    clear_null_codes(codes.data(), found.as<uint8_t>(), valid.size(), 999);
    EXPECT_EQ(first_of(codes, valid.size()), map_rows(all, [&](uint32_t row) { return valid[row] * row; }));
    EXPECT_TRUE(std::equal(valid.begin(), valid.end(), found.as<uint8_t>()));
  });
}

TEST(DecodingKernels, NarrowsAndMeasures) {
  Random random(6);
  for (const size_t size : {1, 15, 64, 333}) {
    std::vector<int64_t> values(size);
    std::ranges::generate(values, [&] { return static_cast<int64_t>(random()) >> (size == 64 ? 0 : 33); });
    for_each_simd_target([&] {
      const Buffer out = Buffer::of<int32_t>(size);
      EXPECT_TRUE(narrow_int64(padded(values).as(), size, out.as<int32_t>()) ==
                  (Range{std::ranges::min(values), std::ranges::max(values)}));
      for (size_t i = 0; i < size; ++i) ASSERT_EQ(out.as<int32_t>()[i], static_cast<int32_t>(values[i]));
      std::vector<int64_t> whole(size);
      EXPECT_TRUE(copy_int64(padded(values).as(), size, whole.data()) ==
                  (Range{std::ranges::min(values), std::ranges::max(values)}));
      EXPECT_EQ(whole, values);
    });
  }
}

}  // namespace
}  // namespace rabbet::parquet
