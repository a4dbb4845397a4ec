// libFuzzer's way into the target that --target=NAME picks, and mutations that know a little of each format.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "base/ascii.h"
#include "base/bits.h"
#include "fuzz/targets.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace rabbet::fuzz {
namespace {

using Random = std::minstd_rand;

const Target* chosen_target = nullptr;

std::string mutate_bytes(std::string bytes, size_t max_size) {
  const size_t size = std::min(bytes.size(), max_size);
  bytes.resize(max_size);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size, max_size));
  return bytes;
}

// Parquet is full of offsets. So pages keep their size, and the footer's length follows the footer.
std::string mutate_parquet(std::string file, Random& random) {
  constexpr size_t kTailBytes = 8;
  constexpr size_t kWindowBytes = 24;
  if (file.size() <= kTailBytes) return file + "PAR1";
  const size_t tail = file.size() - kTailBytes;
  const size_t footer_bytes = std::min<size_t>(load<uint32_t>(&file[tail]), tail);
  const size_t footer = tail - footer_bytes;
  if (random() % 6 == 0) {
    const std::string changed = mutate_bytes(file.substr(footer, footer_bytes), footer_bytes + kWindowBytes);
    store(&file[tail], static_cast<uint32_t>(changed.size()));
    return file.replace(footer, footer_bytes, changed);
  }
  const size_t begin = random() % (random() % 2 == 0 || footer == 0 ? tail : footer);
  const size_t size = std::min(1 + random() % kWindowBytes, tail - begin);
  const std::string changed = mutate_bytes(file.substr(begin, size), size);
  return file.replace(begin, changed.size(), changed);
}

// Words, strings and single marks, each with the spaces that follow it.
std::vector<std::string_view> split_words(std::string_view sql) {
  const auto is_in_word = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  std::vector<std::string_view> words;
  for (size_t begin = 0, end = 0; begin < sql.size(); begin = end) {
    end = sql[begin] == '\'' ? std::min(sql.find('\'', begin + 1), sql.size() - 1) + 1 : begin + 1;
    while (is_in_word(sql[begin]) && end < sql.size() && is_in_word(sql[end])) ++end;
    while (end < sql.size() && is_space(sql[end])) ++end;
    words.push_back(sql.substr(begin, end - begin));
  }
  return words;
}

// The word at `first`, and with it any parentheses that it starts or is followed by.
std::string_view phrase_at(std::span<const std::string_view> words, size_t first) {
  size_t last = first + 1 < words.size() && is_letter(words[first][0]) && words[first + 1][0] == '('
                    ? first + 1
                    : first;
  for (int depth = 0; last + 1 < words.size(); ++last) {
    depth += words[last][0] == '(' ? 1 : words[last][0] == ')' ? -1 : 0;
    if (depth <= 0) break;
  }
  return {words[first].begin(), words[last].end()};
}

// Replaces a phrase by one that starts alike, from `donor`, or by an awkward operand. That often still
// parses.
std::string graft_sql(std::string_view sql, std::string_view donor, Random& random) {
  constexpr std::array kOperands = {"NULL",
                                    "0",
                                    "-1",
                                    "2147483648",
                                    "9223372036854775807",
                                    "(-9223372036854775807 - 1)",
                                    "1e308",
                                    "0.5",
                                    "''",
                                    "'a'",
                                    "'nan'::DOUBLE",
                                    "'infinity'::DATE",
                                    "INTERVAL 1 DAY",
                                    "[]",
                                    "[NULL]",
                                    "[[1]]",
                                    "{'a': NULL}",
                                    "(1, 2)",
                                    "MAP {}",
                                    "true",
                                    "random()",
                                    "count(*)",
                                    "row_number() OVER ()",
                                    "unnest([1, 2])",
                                    "COLUMNS(*)",
                                    "#1",
                                    "x -> x"};
  const std::vector<std::string_view> words = split_words(sql);
  const std::vector<std::string_view> offered = split_words(donor);
  if (words.empty() || offered.empty()) return "FROM range(3)";
  const auto is_operand = [](std::string_view word) {
    return is_digit(word[0]) || word[0] == '\'' || word[0] != to_upper(word[0]);
  };
  const auto pick = [&](std::span<const std::string_view> among, const auto& suits) {
    size_t word = random() % among.size();
    for (int tries = 0; tries < 8 && !suits(among[word]); ++tries) word = random() % among.size();
    return phrase_at(among, word);
  };
  const bool wants_operand = random() % 4 != 0;
  const std::string_view old =
      pick(words, [&](std::string_view word) { return is_operand(word) == wants_operand; });
  std::string graft;
  switch (wants_operand ? random() % 5 : 0) {
    case 1:
    case 2: graft = kOperands[random() % kOperands.size()]; break;
    case 3: graft = "(SELECT " + std::string(old) + ")"; break;
    default:
      graft = pick(offered, [&](std::string_view word) {
        return is_operand(word) == wants_operand && (word[0] == '(') == (old[0] == '(');
      });
  }
  return std::string(sql).replace(old.data() - sql.data(), old.size(), " " + graft + " ");
}

std::string mutate(std::string_view input, size_t max_size, Random& random) {
  if (chosen_target->name == "parquet") return mutate_parquet(std::string(input), random);
  if (chosen_target->name == "sql" && random() % 3 != 0) return graft_sql(input, input, random);
  constexpr size_t kMostGrowth = 64;
  return mutate_bytes(std::string(input), std::min(input.size() + kMostGrowth, max_size));
}

std::string_view text_of(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  for (const std::string_view argument : std::span(*argv, *argc)) {
    for (const Target& target : kTargets) {
      if (argument == "--target=" + std::string(target.name)) chosen_target = &target;
    }
  }
  if (chosen_target != nullptr) return 0;
  std::fputs("Name a target of tests/fuzz/targets.h, as in --target=sql.\n", stderr);
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen_target->check(text_of(data, size));
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  Random random(seed);
  return mutate(text_of(data, size), max_size, random).copy(reinterpret_cast<char*>(data), max_size);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* other,
                                            size_t other_size, uint8_t* out, size_t max_size, unsigned seed) {
  Random random(seed);
  const std::string_view input = text_of(data, size);
  const std::string child = chosen_target->name == "sql"
                                ? graft_sql(input, text_of(other, other_size), random)
                                : mutate(input, max_size, random);
  return child.copy(reinterpret_cast<char*>(out), max_size);
}

}  // namespace rabbet::fuzz
