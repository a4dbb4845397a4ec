// Highway's sort and selection, in pieces short enough to be interrupted between.
#pragma once

#include <hwy/base.h>

#include <cstdint>
#include <span>

namespace rabbet {

// Ascending.
void sort_words(std::span<int64_t> words);
void sort_words(std::span<uint64_t> words);
void sort_words(std::span<hwy::uint128_t> words);

// Puts the word of this rank in its place, with none greater before it and none less after.
void select_word(std::span<int64_t> words, size_t rank);

}  // namespace rabbet
