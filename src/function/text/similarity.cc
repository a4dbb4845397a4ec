// How alike two strings are, character by character.
#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <vector>

#include "base/interrupt.h"
#include "function/builtins.h"
#include "function/text/utf8.h"

namespace rabbet {
namespace {

using enum TypeId;
using Text = std::string_view;

// These measures take time in proportion to the product of the lengths, and one takes that much memory too.
constexpr size_t kMaxCharacterPairs = size_t{1} << 26;

struct Pair {
  Pair(Text first, Text second) : a(decode_characters(first)), b(decode_characters(second)) {
    if (a.size() * b.size() > kMaxCharacterPairs) {
      throw Error(ErrorKind::kOutOfRange,
                  "the strings are too long to compare: their lengths multiply to over 2^26");
    }
  }

  std::u32string a;
  std::u32string b;
};

// Short ASCII strings are compared 64 positions at a time, through a word for each character that says where
// in one of them it stands.
using Positions = std::array<uint64_t, 128>;

bool fit_in_words(Text a, Text b) { return a.size() < 64 && b.size() < 64 && is_ascii(a) && is_ascii(b); }

Positions positions_in(Text text) {
  Positions positions = {};
  for (size_t i = 0; i < text.size(); ++i) positions[text[i]] |= uint64_t{1} << i;
  return positions;
}

// Myers' method, which holds a column of the table as the places where it steps up and down.
int64_t levenshtein_in_words(Text a, Text b) {
  const Positions positions = positions_in(b);
  uint64_t ups = ~uint64_t{0};
  uint64_t downs = 0;
  for (const char character : a) {
    const uint64_t equal = positions[character];
    const uint64_t level = (((equal & ups) + ups) ^ ups) | equal | downs;
    const uint64_t rises = (downs | ~(level | ups)) << 1 | 1;
    const uint64_t falls = (level & ups) << 1;
    ups = falls | ~(level | rises);
    downs = level & rises;
  }
  const uint64_t used = (uint64_t{1} << b.size()) - 1;
  return static_cast<int64_t>(a.size()) + std::popcount(ups & used) - std::popcount(downs & used);
}

int64_t levenshtein(Text first, Text second) {
  if (fit_in_words(first, second)) return levenshtein_in_words(first, second);
  const auto [a, b] = Pair(first, second);
  std::vector<uint32_t> distances(b.size() + 1);
  std::iota(distances.begin(), distances.end(), 0);
  InterruptPacer pacer;
  for (const char32_t character : a) {
    pacer.add_steps(b.size());
    uint32_t diagonal = distances[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const uint32_t best =
          std::min({diagonal + (character != b[j] ? 1 : 0), distances[j] + 1, distances[j + 1] + 1});
      diagonal = std::exchange(distances[j + 1], best);
    }
  }
  return distances.back();
}

// Lowrance and Wagner's method, in which characters that have been swapped can be edited further.
int64_t damerau_levenshtein(Text first, Text second) {
  const auto [a, b] = Pair(first, second);
  const Buffer cells = Buffer::of<uint32_t>((a.size() + 1) * (b.size() + 1));
  const std::span table(cells.as<uint32_t>(), cells.size() / sizeof(uint32_t));
  const auto distance = [&, width = b.size() + 1](size_t i, size_t j) -> uint32_t& {
    return table[i * width + j];
  };
  std::iota(table.begin(), table.begin() + static_cast<ptrdiff_t>(b.size()) + 1, 0);
  std::vector<uint32_t> last_match_row(b.size() + 1);
  InterruptPacer pacer;
  for (uint32_t i = 1; i <= a.size(); ++i) {
    pacer.add_steps(b.size());
    distance(i, 0) = i;
    uint32_t last_match_column = 0;
    for (uint32_t j = 1; j <= b.size(); ++j) {
      const bool same = a[i - 1] == b[j - 1];
      uint32_t best =
          std::min({distance(i - 1, j - 1) + (same ? 0 : 1), distance(i - 1, j) + 1, distance(i, j - 1) + 1});
      if (const uint32_t k = last_match_row[j], l = last_match_column; k > 0 && l > 0) {
        best = std::min(best, distance(k - 1, l - 1) + (i - k) + (j - l) - 1);
      }
      distance(i, j) = best;
      if (same) {
        last_match_row[j] = i;
        last_match_column = j;
      }
    }
  }
  return table.back();
}

int64_t hamming(Text a, Text b) {
  if (count_characters(a) != count_characters(b) || a.empty()) {
    throw Error(ErrorKind::kInvalidInput, "the strings of hamming must be of equal length, and not empty");
  }
  int64_t mismatches = 0;
  while (!a.empty()) mismatches += pop_character(a) != pop_character(b) ? 1 : 0;
  return mismatches;
}

std::u32string distinct_characters(Text text) {
  std::u32string characters = decode_characters(text);
  std::ranges::sort(characters);
  characters.erase(std::unique(characters.begin(), characters.end()), characters.end());
  return characters;
}

double jaccard(Text first, Text second) {
  if (first.empty() || second.empty()) {
    throw Error(ErrorKind::kInvalidInput, "the strings of jaccard must not be empty");
  }
  const std::u32string a = distinct_characters(first);
  const std::u32string b = distinct_characters(second);
  const auto shared = static_cast<double>(
      std::ranges::count_if(a, [&](char32_t c) { return std::ranges::binary_search(b, c); }));
  return shared / (static_cast<double>(a.size() + b.size()) - shared);
}

// How far apart two characters may stand and still match.
size_t jaro_reach(size_t a_size, size_t b_size) {
  return std::max<size_t>(std::max(a_size, b_size) / 2, 1) - 1;
}

double jaro_score(size_t a_size, size_t b_size, size_t matches, size_t misplaced) {
  const auto share = [](size_t part, size_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  return matches == 0
             ? 0
             : (share(matches, a_size) + share(matches, b_size) + share(matches - misplaced / 2, matches)) /
                   3;
}

double jaro_in_words(Text a, Text b) {
  const Positions positions = positions_in(b);
  const size_t reach = jaro_reach(a.size(), b.size());
  uint64_t window = (uint64_t{2} << reach) - 1;
  uint64_t a_matched = 0;
  uint64_t b_matched = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    const uint64_t candidates = positions[a[i]] & window & ~b_matched;
    b_matched |= candidates & -candidates;
    a_matched |= uint64_t{candidates != 0} << i;
    window = window << 1 | uint64_t{i < reach};
  }
  size_t matches = 0;
  size_t misplaced = 0;
  for (; a_matched != 0; a_matched &= a_matched - 1, b_matched &= b_matched - 1, ++matches) {
    misplaced += a[std::countr_zero(a_matched)] != b[std::countr_zero(b_matched)] ? 1 : 0;
  }
  return jaro_score(a.size(), b.size(), matches, misplaced);
}

double jaro(Text first, Text second) {
  if (fit_in_words(first, second)) return jaro_in_words(first, second);
  const auto [a, b] = Pair(first, second);
  const size_t reach = jaro_reach(a.size(), b.size());
  std::vector<uint8_t> is_taken(b.size());
  std::u32string matched;
  InterruptPacer pacer;
  for (size_t i = 0; i < a.size(); ++i) {
    pacer.add_steps(reach);
    for (size_t j = i - std::min(i, reach); j < std::min(b.size(), i + reach + 1); ++j) {
      if (is_taken[j] != 0 || a[i] != b[j]) continue;
      is_taken[j] = 1;
      matched += a[i];
      break;
    }
  }
  size_t misplaced = 0;
  for (size_t j = 0, next = 0; j < b.size(); ++j) {
    misplaced += is_taken[j] != 0 && b[j] != matched[next++] ? 1 : 0;
  }
  return jaro_score(a.size(), b.size(), matched.size(), misplaced);
}

double jaro_winkler(Text a, Text b) {
  constexpr double kBoostThreshold = 0.7;
  constexpr double kBoostPerCharacter = 0.1;
  constexpr int kMaxPrefix = 4;
  const double similarity = jaro(a, b);
  int prefix = 0;
  while (prefix < kMaxPrefix && !a.empty() && !b.empty() && pop_character(a) == pop_character(b)) ++prefix;
  return similarity > kBoostThreshold ? similarity + prefix * kBoostPerCharacter * (1 - similarity)
                                      : similarity;
}

template <double (*kMeasure)(Text, Text)>
void add_with_cutoff(FunctionEntry& entry) {
  entry.add_fallible({kVarchar, kVarchar}, kDouble, kMeasure)
      .add_fallible(
          {kVarchar, kVarchar, kDouble}, kDouble, +[](Text a, Text b, double cutoff) {
            const double similarity = kMeasure(a, b);
            return similarity >= cutoff ? similarity : 0;
          });
}

}  // namespace

void register_similarity(FunctionRegistry& registry) {
  constexpr Category kText = Category::kText;
  registry
      .define("levenshtein", kText,
              "The fewest insertions, deletions and substitutions that turn one string into the other.")
      .alias("editdist3")
      .add_fallible({kVarchar, kVarchar}, kBigInt, &levenshtein);
  registry
      .define("damerau_levenshtein", kText, "`levenshtein`, where swapping two neighbours is one edit too.")
      .add_fallible({kVarchar, kVarchar}, kBigInt, &damerau_levenshtein);
  registry.define("hamming", kText, "The number of positions at which two strings of equal length differ.")
      .alias("mismatches")
      .add_fallible({kVarchar, kVarchar}, kBigInt, &hamming);
  registry.define("jaccard", kText, "Of the characters in either string, the share that is in both.")
      .add_fallible({kVarchar, kVarchar}, kDouble, &jaccard);
  add_with_cutoff<jaro>(
      registry.define("jaro_similarity", kText, "Jaro's similarity from 0 to 1, or 0 below a cutoff."));
  add_with_cutoff<jaro_winkler>(
      registry.define("jaro_winkler_similarity", kText, "`jaro_similarity`, favouring a common prefix."));
}

}  // namespace rabbet
