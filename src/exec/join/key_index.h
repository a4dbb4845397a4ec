// Finds the leader of a key: one of the build side's rows that has it, always the same one. NULL equals NULL
// here.
//
// The data picks the structure. Integer keys pack into one code. If the codes are dense, an array holds each
// code's leader; if they are sparser, a bitmap with running counts leads to the same in a quarter of a byte
// for each code. All other keys go through a hash table.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "exec/phases.h"
#include "exec/rows/fixed_key_table.h"
#include "exec/rows/radix_code.h"

namespace rabbet {

class KeyIndex {
 public:
  // `pool` outlives the index.
  explicit KeyIndex(MemoryPool& pool) : pool_(pool) {}

  // Indexes at least one row, and writes each row's leader. Afterwards the index is immutable.
  Phases build(std::vector<Vector> keys, Morsels morsels, uint32_t* leaders);

  // The slots of its hash table or array, and the memory of the whole.
  [[nodiscard]] size_t capacity() const {
    return table_ ? table_->slot_count() : array_.size() / sizeof(uint32_t);
  }
  [[nodiscard]] size_t bytes() const { return table_ ? table_->bytes() : array_.size() + ranks_.size(); }

  // One task's means of searching.
  class Finder {
   public:
    explicit Finder(const KeyIndex& index);

    // Writes each row's leader, or kNoRow.
    void find(std::span<const Vector> keys, uint32_t* leaders);

   private:
    void find_rows(std::span<const Vector> keys, uint32_t* leaders);
    bool find_entries(const Vector& key, uint32_t* leaders);

    const KeyIndex& index_;
    std::optional<KeyEncoder> encoder_;
    DictionaryPtr dictionary_;
    size_t dictionary_rows_ = 0;
    Selection entry_leaders_;
  };

 private:
  // Nothing if the keys do not pack into 64 bits.
  std::optional<uint64_t> choose_digits(std::span<Vector> keys);
  Phases build_array(std::vector<Vector> keys, Morsels morsels, uint32_t code_count, uint32_t* leaders);
  Phases build_hash_table(std::vector<Vector> keys, Morsels morsels, uint32_t* leaders);

  template <typename Code>
  void pack(std::span<const Vector> keys, Code* codes) const;
  // The keys as the hash table stores them.
  [[nodiscard]] std::vector<Vector> hashed_keys(std::span<const Vector> keys) const;
  void fill_ranks(Rows codes, uint32_t code_count);
  // Turns codes into positions in `array_`.
  void to_positions(uint32_t* codes, size_t count) const;

  MemoryPool& pool_;
  std::vector<Digit> digits_;  // Empty unless the keys are packed.

  Buffer array_;  // Leaders by code, or by rank and then kNoRow.
  Buffer ranks_;  // For each 32 codes: their bits, and above those the number of bits before.

  std::optional<RowLayout> layout_;
  std::optional<FixedKeyTable> table_;
  std::vector<KeepAlive> heaps_;  // Of the table's strings.
};

}  // namespace rabbet
