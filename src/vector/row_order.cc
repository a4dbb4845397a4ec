#include "vector/row_order.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/long_loops.h"
#include "base/memory_pool.h"
#include "vector/ordered_bits.h"
#include "vector/reshape.h"
#include "vector/sort_words.h"

namespace rabbet {
namespace {

constexpr int kWordBits = 64;
constexpr size_t kPrefetchRows = 24;

constexpr uint64_t low_bits(int count) {
  return count >= kWordBits ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

int width_in_bits(UInt128 value) {
  const auto high = static_cast<uint64_t>(value >> kWordBits);
  return high != 0 ? kWordBits + std::bit_width(high) : std::bit_width(static_cast<uint64_t>(value));
}

// An ascending digit of a string is 7 of its bytes, then 1 + how many bytes are left from there, up to 8.
constexpr size_t kDigitBytes = 7;

uint64_t string_digit(const StringView& text, size_t depth) {
  const size_t left = std::min(text.size() - depth, kDigitBytes + 1);
  // An inline string is the tail of its view, and views lie in a padded buffer.
  const uint64_t bytes = __builtin_bswap64(load<uint64_t>(text.data() + depth));
  return (bytes & ~(~uint64_t{0} >> (8 * std::min(left, kDigitBytes)))) | (left + 1);
}

// NULL, whose digit is all zeros or all ones, has none.
size_t bytes_left(uint64_t digit, SortOrder order) {
  const auto tag = static_cast<uint8_t>(order.descending ? ~digit : digit);
  return tag == 0 || tag == UINT8_MAX ? 0 : tag - 1;
}

// The same codes over a dictionary of each entry's rank.
Vector rank_entries(const Vector& coded) {
  const Vector& entries = *coded.dictionary();
  std::vector<Break> breaks(entries.size());
  const SortOrder ascending;
  const Selection sorted = sort_rows({&entries, 1}, {&ascending, 1}, breaks.data());
  Vector ranks = Vector::allocate(TypeId::kInteger, entries.size());
  auto* out = ranks.mutable_data<int32_t>();
  int32_t rank = -1;
  for (size_t i = 0; i < sorted.size(); ++i) out[sorted[i]] = rank += breaks[i] == Break::kNone ? 0 : 1;
  ranks.set_range({0, std::max(rank, 0)});
  ranks.set_validity(entries.validity_buffer());
  return Vector::coded(std::make_shared<const Vector>(std::move(ranks)), coded.data_buffer(), coded.size());
}

// An interval's length in microseconds fits this many bits, with its sign.
constexpr int kIntervalBits = 75;

// The width of the unsigned code that `value_code` gives each value of a column that is not a string or
// nested.
int code_bits(const Vector& column) {
  switch (column.physical()) {
    case Physical::kBool: return 1;
    case Physical::kFloat: return 32;
    case Physical::kDouble: return 64;
    case Physical::kInterval: return kIntervalBits;
    default: return width_in_bits(column.range().span());
  }
}

template <typename T>
auto value_code(const T& value, Int128 min) {
  if constexpr (std::is_floating_point_v<T>) {
    using Unsigned = std::make_unsigned_t<OrderedBits<T>>;
    return static_cast<Unsigned>(to_ordered_bits(value + 0)) ^ (Unsigned{1} << (8 * sizeof(T) - 1));
  } else if constexpr (std::is_same_v<T, Interval>) {
    return static_cast<UInt128>(value.length_micros() + (Int128{1} << (kIntervalBits - 1)));
  } else if constexpr (kIsInteger<T>) {
    using Unsigned = std::make_unsigned_t<T>;
    return static_cast<Unsigned>(static_cast<Unsigned>(value) - static_cast<Unsigned>(min));
  } else {
    return uint32_t{value};
  }
}

}  // namespace

RowOrder::RowOrder(std::span<const Vector> columns, std::span<const SortOrder> orders, size_t leading_columns,
                   MemoryPool* pool)
    : rows_(columns.front().size()), pool_(pool) {
  for (size_t i = 0; i < columns.size(); ++i) add_column(columns[i], orders[i], i < leading_columns);
}

void RowOrder::add_column(const Vector& column, SortOrder order, bool leading) {
  // Entries are ranked on one thread, so there should be few.
  constexpr size_t kMaxRankedEntries = size_t{1} << 20;
  if (column.is_constant()) return;
  if (column.physical() == Physical::kString || column.type().is_nested()) {
    const bool rank = column.is_coded() && column.dictionary()->size() <= std::min(rows_, kMaxRankedEntries);
    rank ? add_column(rank_entries(column), order, leading) : add_bytes(column, order, leading);
    return;
  }
  if (column.may_have_nulls()) add_bits({column, order, true}, 1, leading);
  add_bits({column, order}, code_bits(column), leading);
}

void RowOrder::add_bits(Field field, int bits, bool leading) {
  while (bits > 0) {
    if (levels_.empty() || levels_.back().free_bits == 0) {
      levels_.push_back({.words = Buffer::of<uint64_t>(rows_, pool_), .free_bits = kWordBits});
    }
    Level& level = levels_.back();
    field.bits = std::min(bits, level.free_bits);
    field.source_shift = bits -= field.bits;
    field.word_shift = level.free_bits -= field.bits;
    if (leading) level.leading_mask |= low_bits(field.bits) << field.word_shift;
    level.fields.push_back(field);
  }
}

void RowOrder::add_bytes(const Vector& column, SortOrder order, bool leading) {
  const bool as_is = column.is_flat() && column.physical() == Physical::kString;
  levels_.push_back({.leading_mask = leading ? ~uint64_t{0} : 0,
                     .column = as_is ? Vector() : column,
                     .order = order,
                     .strings = as_is ? column.data_buffer() : Buffer::of<StringView>(rows_, pool_),
                     .validity = validity_of(column)});
  heaps_.push_back(column.heap());
}

void RowOrder::encode_bytes(const Level& level, size_t begin, size_t end) {
  if (level.column.size() == 0) return;
  Vector strings = level.column.slice(begin, end - begin);
  if (strings.type().is_nested()) {
    strings = detach(encode_sort_keys(strings), pool_);
    const std::scoped_lock lock(heaps_mutex_);
    heaps_.push_back(strings.heap());
  }
  std::copy_n(flatten(strings).data<StringView>(), end - begin, level.strings.as<StringView>() + begin);
}

void RowOrder::encode(size_t begin, size_t end) {
  const size_t count = end - begin;
  for (const Level& level : levels_) {
    if (!level.words) {
      encode_bytes(level, begin, end);
      continue;
    }
    uint64_t* __restrict words = level.words.as<uint64_t>() + begin;
    std::fill_n(words, count, 0);
    for (const Field& field : level.fields) {
      const Vector column = flatten(field.column.slice(begin, count));
      const uint8_t* valid = column.validity();
      const int word_shift = field.word_shift;
      if (field.is_null_flag) {
        const uint64_t flip = field.order.nulls_first ? 0 : 1;
        for (size_t i = 0; i < count; ++i) {
          words[i] |= ((valid != nullptr ? valid[i] : 1) ^ flip) << word_shift;
        }
        continue;
      }
      dispatch_type(column.physical(), [&]<typename T>() {
        if constexpr (!std::is_same_v<T, StringView>) {
          const T* values = column.data<T>();
          const Int128 min = field.column.range().min;
          const int source_shift = field.source_shift;
          const uint64_t mask = low_bits(field.bits);
          const uint64_t flip = field.order.descending ? mask : 0;
          const auto bits = [&](size_t i) {
            return ((static_cast<uint64_t>(value_code(values[i], min) >> source_shift) & mask) ^ flip)
                   << word_shift;
          };
          if (valid == nullptr) {
            for (size_t i = 0; i < count; ++i) words[i] |= bits(i);
          } else {
            for (size_t i = 0; i < count; ++i) words[i] |= bits(i) & -uint64_t{valid[i]};
          }
        }
      });
    }
  }
}

inline void RowOrder::Level::prefetch_slot(uint32_t row) const {
  words ? __builtin_prefetch(words.as<uint64_t>() + row) : __builtin_prefetch(strings.as<StringView>() + row);
}

inline void RowOrder::Level::prefetch_bytes(uint32_t row, size_t depth) const {
  // An inline string's tail is no address, which does a prefetch no harm.
  if (!words) __builtin_prefetch(std::bit_cast<const char*>(strings.as<StringView>()[row].tail() + depth));
}

void RowOrder::Level::read_digits(Rows rows, size_t depth, uint64_t* digits) const {
  if (words) {
    const auto* all = words.as<uint64_t>();
    for (size_t i = 0; i < rows.size(); ++i) digits[i] = all[rows[i]];
    return;
  }
  const auto* texts = strings.as<StringView>();
  const auto* valid = validity.as<uint8_t>();
  const uint64_t flip = order.descending ? ~uint64_t{0} : 0;
  const uint64_t null_digit = order.nulls_first ? 0 : ~uint64_t{0};
  for (size_t i = 0; i < rows.size(); ++i) {
    if (i + 2 * kPrefetchRows < rows.size()) {
      prefetch_slot(rows[i + 2 * kPrefetchRows]);
      prefetch_bytes(rows[i + kPrefetchRows], depth);
    }
    const uint32_t row = rows[i];
    digits[i] = valid == nullptr || valid[row] != 0 ? string_digit(texts[row], depth) ^ flip : null_digit;
  }
}

void RowOrder::first_digits(Rows rows, uint64_t* digits) const {
  levels_.front().read_digits(rows, 0, digits);
}

RowOrder::Comparison RowOrder::compare(uint32_t a, uint32_t b) const {
  for (const Level& level : levels_) {
    const auto differ = [&](bool less, uint64_t bits = ~uint64_t{0}) {
      return Comparison{less, (bits & level.leading_mask) != 0 ? Break::kLeading : Break::kKey};
    };
    if (level.words) {
      const auto* words = level.words.as<uint64_t>();
      if (words[a] != words[b]) return differ(words[a] < words[b], words[a] ^ words[b]);
      continue;
    }
    if (const auto* valid = level.validity.as<uint8_t>()) {
      if (valid[a] != valid[b]) return differ((valid[a] == 0) == level.order.nulls_first);
      if (valid[a] == 0) continue;
    }
    const auto* texts = level.strings.as<StringView>();
    const std::strong_ordering sign = texts[a] <=> texts[b];
    if (sign != 0) return differ((sign < 0) != level.order.descending);
  }
  return {};
}

bool RowOrder::is_sorted(size_t begin, size_t end, Break* breaks) const {
  if (begin == 0 && begin++ < end && breaks != nullptr) breaks[0] = Break::kLeading;
  if (levels_.empty()) {
    if (breaks != nullptr && begin < end) std::fill(breaks + begin, breaks + end, Break::kNone);
    return true;
  }
  for (size_t row = begin; row < end; ++row) {
    const Comparison comparison = compare(row, row - 1);
    if (comparison.less) return false;
    if (breaks != nullptr) breaks[row] = comparison.difference;
  }
  return true;
}

// One call of `sort`. A digit's varying bits share a word with the row's place, so that sorting plain
// integers is stable; bits that do not fit are left to the rows that tie on the others.
class RowOrder::Sorter {
 public:
  Sorter(const RowOrder& order, std::span<uint32_t> rows, Break* breaks)
      : levels_(order.levels_),
        rows_(rows),
        breaks_(breaks),
        scratch_(Buffer::allocate(rows.size() * (2 * sizeof(uint64_t) + sizeof(uint32_t)), order.pool_)),
        digits_(scratch_.as<uint64_t>()),
        packed_(digits_ + rows.size()),
        unsorted_(reinterpret_cast<uint32_t*>(packed_ + rows.size())) {}

  void run() {
    add_tie({0, rows_.size(), 0, 0});
    while (!large_ties_.empty() || !small_ties_.empty()) {
      if (large_ties_.empty() || small_ties_.size() >= kPrefetchRows) {
        resolve_small_ties();
      } else {
        const Tie tie = large_ties_.back();
        large_ties_.pop_back();
        resolve(tie);
      }
    }
  }

 private:
  // Rows whose keys are equal before `level`, and in its first `depth` bytes.
  struct Tie {
    size_t begin = 0;
    size_t size = 0;
    size_t level = 0;
    size_t depth = 0;
  };

  void add_tie(const Tie& tie) {
    if (tie.size > 1 && tie.level < levels_.size()) {
      (tie.size > kPrefetchRows ? large_ties_ : small_ties_).push_back(tie);
    }
  }

  // Each has too few rows to hide its own cache misses, so those of the next ones are started early.
  void resolve_small_ties() {
    constexpr size_t kAhead = 4;
    round_.clear();
    round_.swap(small_ties_);
    for (size_t i = 0; i < round_.size(); ++i) {
      if (i + 2 * kAhead < round_.size()) {
        const Tie& far = round_[i + 2 * kAhead];
        for (const uint32_t row : rows_.subspan(far.begin, far.size)) levels_[far.level].prefetch_slot(row);
        const Tie& near = round_[i + kAhead];
        for (const uint32_t row : rows_.subspan(near.begin, near.size)) {
          levels_[near.level].prefetch_bytes(row, near.depth);
        }
      }
      resolve(round_[i]);
    }
  }

  // For rows that share all of `digit`.
  void add_tie_after(uint64_t digit, Tie tie) {
    const Level& level = levels_[tie.level];
    const bool goes_on = !level.words && bytes_left(digit, level.order) > kDigitBytes;
    add_tie(
        {tie.begin, tie.size, goes_on ? tie.level : tie.level + 1, goes_on ? tie.depth + kDigitBytes : 0});
  }

  // How far the strings of rows that share a digit go on agreeing.
  [[nodiscard]] size_t common_prefix(const Tie& tie) const {
    const auto* texts = levels_[tie.level].strings.as<StringView>();
    std::string_view prefix = texts[rows_[tie.begin]].view().substr(tie.depth);
    InterruptPacer pacer;
    for (const uint32_t row : rows_.subspan(tie.begin + 1, tie.size - 1)) {
      pacer.add_steps();
      const std::string_view text = texts[row].view().substr(tie.depth);
      if (text.starts_with(prefix)) continue;
      prefix = {prefix.begin(), std::ranges::mismatch(prefix, text).in1};
      if (prefix.size() <= kDigitBytes) break;
    }
    return prefix.size();
  }

  void resolve(Tie tie) {
    const Level& level = levels_[tie.level];
    const std::span<uint32_t> rows = rows_.subspan(tie.begin, tie.size);
    pacer_.add_steps(tie.size);
    if (tie.size <= kStepsBetweenChecks) {
      level.read_digits(rows, tie.depth, digits_);
    } else {
      in_stretches(tie.size, [&](size_t begin, size_t end) {
        level.read_digits(rows.subspan(begin, end - begin), tie.depth, digits_ + begin);
      });
    }
    uint64_t varying = 0;
    for (size_t i = 0; i < tie.size; ++i) varying |= digits_[i] ^ digits_[0];
    if (varying == 0) {
      if (!level.words && bytes_left(digits_[0], level.order) > kDigitBytes) {
        tie.depth += common_prefix(tie) - kDigitBytes;
      }
      add_tie_after(digits_[0], tie);
      return;
    }

    const int place_bits = std::bit_width(tie.size - 1);
    const int dropped = std::max(0, static_cast<int>(std::bit_width(varying)) + place_bits - kWordBits);
    for_each_step(tie.size, [=, packed = packed_, digits = digits_](size_t i) {
      packed[i] = (digits[i] >> dropped << place_bits) | i;
    });
    sort_packed(tie.size);
    const uint64_t place_mask = low_bits(place_bits);
    copy_long(unsorted_, rows.data(), rows.size_bytes());
    for_each_step(tie.size, [&](size_t i) { rows[i] = unsorted_[packed_[i] & place_mask]; });

    if (breaks_ != nullptr) mark_breaks(tie, level.leading_mask >> dropped << place_bits, place_mask);
    const bool whole_digit = (varying & low_bits(dropped)) == 0;
    if (whole_digit && level.words && tie.level + 1 == levels_.size()) return;
    for (size_t begin = 0, end = 1; begin < tie.size; begin = end++) {
      while (end < tie.size && (packed_[end] ^ packed_[begin]) <= place_mask) ++end;
      if (end - begin == 1) continue;
      pacer_.add_steps();
      Tie rest{tie.begin + begin, end - begin, tie.level, tie.depth};
      if (whole_digit) {
        add_tie_after(digits_[packed_[begin] & place_mask], rest);
        continue;
      }
      if (!level.words) {
        size_t settled = (kWordBits - dropped) / 8;
        for (size_t i = begin; i < end; ++i) {
          settled = std::min(settled, bytes_left(digits_[packed_[i] & place_mask], level.order));
        }
        rest.depth += settled;
      }
      add_tie(rest);
    }
  }

  void sort_packed(size_t size) {
    constexpr size_t kMaxInsertionSort = 6;
    if (size <= kMaxInsertionSort) {
      for (size_t i = 1; i < size; ++i) {
        for (size_t k = i; k > 0; --k) {
          std::tie(packed_[k - 1], packed_[k]) = ordered(packed_[k - 1], packed_[k]);
        }
      }
    } else if (!std::is_sorted(packed_, packed_ + size)) {
      sort_words({packed_, size});
    }
  }

  static std::pair<uint64_t, uint64_t> ordered(uint64_t a, uint64_t b) {
    return {std::min(a, b), std::max(a, b)};
  }

  void mark_breaks(const Tie& tie, uint64_t leading_mask, uint64_t place_mask) const {
    Break* __restrict out = breaks_ + tie.begin;
    for (size_t i = 1; i < tie.size; ++i) {
      const uint64_t change = packed_[i] ^ packed_[i - 1];
      out[i] = static_cast<Break>(int{change > place_mask} + int{(change & leading_mask) != 0});
    }
  }

  std::span<const Level> levels_;
  std::span<uint32_t> rows_;
  Break* breaks_;
  Buffer scratch_;
  uint64_t* digits_;
  uint64_t* packed_;
  uint32_t* unsorted_;
  std::vector<Tie> large_ties_;
  std::vector<Tie> small_ties_;
  std::vector<Tie> round_;
  InterruptPacer pacer_;
};

void RowOrder::sort(std::span<uint32_t> rows, Break* breaks) const {
  if (rows.empty()) return;
  if (breaks != nullptr) {
    std::fill_n(breaks, rows.size(), Break::kNone);
    breaks[0] = Break::kLeading;
  }
  Sorter(*this, rows, breaks).run();
}

Selection sort_rows(std::span<const Vector> columns, std::span<const SortOrder> orders, Break* breaks,
                    size_t leading_columns) {
  const size_t count = columns.front().size();
  RowOrder order(columns, orders, leading_columns);
  in_stretches(count, [&](size_t begin, size_t end) { order.encode(begin, end); });
  Selection rows = Selection::sequence(count);
  order.sort({rows.data(), count}, breaks);
  return rows;
}

}  // namespace rabbet
