#include "exec/join/key_index.h"

#include <algorithm>
#include <atomic>

#include "base/long_loops.h"
#include "vector/kernels.h"
#include "vector/reshape.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exec/join/key_index.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rabbet::HWY_NAMESPACE {

void rank_codes(const uint64_t* HWY_RESTRICT ranks, uint32_t absent, uint32_t* HWY_RESTRICT codes,
                size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const uint64_t entry = ranks[codes[i] / 32];
    const uint32_t up_to_code = static_cast<uint32_t>(entry) << (31 - codes[i] % 32);
    const uint32_t rank = static_cast<uint32_t>(entry >> 32) + std::popcount(up_to_code) - 1;
    codes[i] = up_to_code >> 31 != 0 ? rank : absent;
  }
}

uint32_t count_ranks(uint64_t* ranks, size_t entries) {
  uint64_t before = 0;
  for (size_t i = 0; i < entries; ++i) {
    const uint64_t bits = ranks[i];
    ranks[i] = bits | before << 32;
    before += std::popcount(bits);
  }
  return before;
}

}  // namespace rabbet::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rabbet {
namespace {

HWY_EXPORT(rank_codes);
HWY_EXPORT(count_ranks);

Buffer no_rows(size_t count, MemoryPool& pool) {
  Buffer array = Buffer::of<uint32_t>(count, &pool);
  in_stretches(count, [&](size_t begin, size_t end) {
    std::fill_n(array.as<uint32_t>() + begin, end - begin, UINT32_MAX);
  });
  return array;
}

std::vector<Vector> slices(std::span<const Vector> keys, size_t begin, size_t end) {
  std::vector<Vector> parts;
  for (const Vector& key : keys) parts.push_back(key.slice(begin, end - begin));
  return parts;
}

}  // namespace

Phases KeyIndex::build(std::vector<Vector> keys, Morsels morsels, uint32_t* leaders) {
  const uint64_t max_array_codes = std::clamp<uint64_t>(256 * morsels.rows, 1 << 22, 1U << 31);
  const std::optional<uint64_t> code_count = choose_digits(keys);
  if (code_count && *code_count <= max_array_codes) {
    return build_array(std::move(keys), morsels, *code_count, leaders);
  }
  if (!code_count || keys.size() == 1) digits_.clear();
  return build_hash_table(std::move(keys), morsels, leaders);
}

std::optional<uint64_t> KeyIndex::choose_digits(std::span<Vector> keys) {
  UInt128 code_count = 1;
  for (Vector& key : keys) {
    if (!Digit::suits(key.physical())) return std::nullopt;
    key = flatten(key);
    key.measure_range();
    const Digit& digit = digits_.emplace_back(Digit{Digit::range_of(key), key.may_have_nulls()});
    if (digit.range.span() > INT64_MAX) return std::nullopt;
    code_count *= digit.radix();
    if (code_count > INT64_MAX) return std::nullopt;
  }
  return static_cast<uint64_t>(code_count);
}

// Until its last phase, `leaders` holds each row's code and then its position in the array.
Phases KeyIndex::build_array(std::vector<Vector> keys, Morsels morsels, uint32_t code_count,
                             uint32_t* leaders) {
  co_yield morsels.each([&](size_t begin, size_t end) { pack(slices(keys, begin, end), leaders + begin); });
  if (code_count > std::max<uint64_t>(2 * morsels.rows, 1 << 18)) {
    fill_ranks({leaders, morsels.rows}, code_count);
  } else {
    array_ = no_rows(code_count, pool_);
  }
  auto* array = array_.as<uint32_t>();
  co_yield morsels.each([=, this](size_t begin, size_t end) {
    to_positions(leaders + begin, end - begin);
    // Whichever row with the key is written last will do.
    for (size_t row = begin; row < end; ++row) {
      std::atomic_ref(array[leaders[row]]).store(row, std::memory_order_relaxed);
    }
  });
  co_yield morsels.each([=](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) leaders[row] = array[leaders[row]];
  });
}

void KeyIndex::fill_ranks(Rows codes, uint32_t code_count) {
  const size_t entries = ceil_div(code_count, 32);
  ranks_ = Buffer::zeroed(entries * sizeof(uint64_t), &pool_);
  auto* ranks = ranks_.as<uint64_t>();
  for_each_step(codes.size(), [=](size_t i) { ranks[codes[i] / 32] |= uint64_t{1} << (codes[i] % 32); });
  array_ = no_rows(HWY_DYNAMIC_DISPATCH(count_ranks)(ranks, entries) + 1, pool_);
}

void KeyIndex::to_positions(uint32_t* codes, size_t count) const {
  if (ranks_) {
    HWY_DYNAMIC_DISPATCH(rank_codes)(ranks_.as<uint64_t>(), array_.size() / sizeof(uint32_t) - 1, codes,
                                     count);
  }
}

Phases KeyIndex::build_hash_table(std::vector<Vector> keys, Morsels morsels, uint32_t* leaders) {
  std::vector<Type> types;
  for (const Vector& key : hashed_keys(slices(keys, 0, 0))) types.push_back(key.type());
  table_.emplace(layout_.emplace(std::move(types)), morsels.rows, pool_);
  heaps_.resize(morsels.count());
  co_yield morsels.each([&](size_t begin, size_t end) {
    KeyEncoder encoder(*layout_);
    encoder.encode_into(hashed_keys(slices(keys, begin, end)), table_->rows().part(begin, end - begin));
    table_->link(begin, end - begin, leaders + begin);
    KeepAlive& heap = heaps_[morsels.index_of(begin)];
    for (const Vector& source : encoder.sources()) heap = keep_both(heap, source.heap());
  });
}

template <typename Code>
void KeyIndex::pack(std::span<const Vector> keys, Code* codes) const {
  for (size_t k = 0; k < keys.size(); ++k) append_digits(keys[k], digits_[k], k == 0, codes);
}

std::vector<Vector> KeyIndex::hashed_keys(std::span<const Vector> keys) const {
  if (digits_.empty()) return {keys.begin(), keys.end()};
  const Vector packed = Vector::allocate(TypeId::kBigInt, keys.front().size());
  pack(keys, packed.data_buffer().as<uint64_t>());
  return {packed};
}

KeyIndex::Finder::Finder(const KeyIndex& index) : index_(index) {
  if (index.layout_) encoder_.emplace(*index.layout_);
}

void KeyIndex::Finder::find(std::span<const Vector> keys, uint32_t* leaders) {
  if (keys.size() > 1 || !keys[0].is_coded() || !find_entries(keys[0], leaders)) find_rows(keys, leaders);
}

void KeyIndex::Finder::find_rows(std::span<const Vector> keys, uint32_t* leaders) {
  const size_t rows = keys.front().size();
  if (index_.table_) {
    const std::vector<Vector> hashed = index_.hashed_keys(keys);
    return index_.table_->find(encoder_->encode(hashed, rows), leaders);
  }
  const Selection positions(rows);
  index_.pack(keys, positions.data());
  index_.to_positions(positions.data(), rows);
  gather_values(index_.array_.as(), index_.array_.size() / sizeof(uint32_t), sizeof(uint32_t), positions,
                leaders);
}

// Searches once for each dictionary entry, as soon as as many rows as there are entries have come.
bool KeyIndex::Finder::find_entries(const Vector& key, uint32_t* leaders) {
  if (key.dictionary() != dictionary_) {
    dictionary_ = key.dictionary();
    dictionary_rows_ = 0;
    entry_leaders_ = {};
  }
  dictionary_rows_ += key.size();
  if (dictionary_rows_ < dictionary_->size()) return false;
  if (entry_leaders_.empty()) {
    entry_leaders_ = Selection(dictionary_->size());
    find_rows({dictionary_.get(), 1}, entry_leaders_.data());
  }
  gather_values(entry_leaders_.data(), entry_leaders_.size(), sizeof(uint32_t), {key.codes(), key.size()},
                leaders);
  return true;
}

}  // namespace rabbet
#endif
