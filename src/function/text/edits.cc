// Functions that make one string from another.
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "base/long_loops.h"
#include "function/builtins.h"
#include "function/text/limits.h"
#include "function/text/needle.h"
#include "function/text/utf8.h"

namespace rabbet {
namespace {

using enum TypeId;
using Text = std::string_view;

Text reverse(Text text, std::string& out) {
  if (is_ascii(text)) return out.assign(text.rbegin(), text.rend());
  out.resize(text.size());
  while (!text.empty()) {
    const size_t bytes = grapheme_bytes(text);
    char* const to = out.data() + text.size() - bytes;
    bytes == 1 ? void(*to = text[0]) : void(text.copy(to, bytes));
    text.remove_prefix(bytes);
  }
  return out;
}

void append_normalised(Text text, int extra_options, std::string& out) {
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | extra_options);
  // The library writes the UTF-8, and a zero byte after it, over the code points.
  std::array<utf8proc_int32_t, 64> few;
  std::vector<utf8proc_int32_t> many;
  std::span<utf8proc_int32_t> points = few;
  const auto decompose = [&] {
    return utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                              points.data(), std::ssize(points), options);
  };
  utf8proc_ssize_t size = decompose();
  if (size >= std::ssize(points)) {
    many.resize(size + 1);
    points = many;
    size = decompose();
  }
  if (size >= 0) size = utf8proc_reencode(points.data(), size, options);
  if (size < 0) {
    throw Error(ErrorKind::kInvalidInput, std::string("cannot normalise text: ") + utf8proc_errmsg(size));
  }
  out.append(reinterpret_cast<const char*>(points.data()), size);
}

// No ASCII character combines with the one before it, so only the others change, each run with what it
// follows.
Text normalise(Text text, int options, std::string& out) {
  if (is_ascii(text)) return text;
  const auto is_beyond_ascii = [](char byte) { return static_cast<uint8_t>(byte) >= 0x80; };
  while (true) {
    const auto* run = std::ranges::find_if(text, is_beyond_ascii);
    if (run == text.end()) return out.append(text);
    const auto* begin = run == text.begin() ? run : run - 1;
    const auto* end = std::find_if_not(run, text.end(), is_beyond_ascii);
    append_normalised({begin, end}, options, out.append(Text(text.begin(), begin)));
    text = {end, text.end()};
  }
}

// Room for a string of a size that the user has asked for.
char* allocate_asked(Int128 bytes, Arena& arena) {
  check_built_size(bytes + arena.allocated_bytes());
  return arena.allocate(static_cast<size_t>(bytes));
}

char* write(Text text, size_t times, char* out) {
  const size_t bytes = times * text.size();
  // What has been written doubles.
  for (size_t done = text.copy(out, bytes); done < bytes; done *= 2)
    copy_long(out + done, out, std::min(done, bytes - done));
  return out + bytes;
}

StringView repeat(Text text, int64_t times, Arena& arena) {
  if (times <= 0 || text.empty()) return {};
  char* begin = allocate_asked(Int128{times} * text.size(), arena);
  return {begin, static_cast<size_t>(write(text, times, begin) - begin)};
}

template <bool kLeft>
StringView pad(Text text, int32_t length, Text filler, Arena& arena) {
  const size_t wanted = std::max(length, 0);
  const size_t present = count_characters(text);
  if (wanted <= present) return StringView(text.substr(0, prefix_bytes(text, wanted)));
  if (filler.empty()) throw Error(ErrorKind::kInvalidInput, "cannot pad with the empty string");
  const size_t per_filler = count_characters(filler);
  const size_t times = (wanted - present) / per_filler;
  const Text partial = filler.substr(0, prefix_bytes(filler, (wanted - present) % per_filler));

  char* const begin = allocate_asked(Int128{times} * filler.size() + partial.size() + text.size(), arena);
  char* end = write(text, kLeft ? 0 : 1, begin);
  end = write(partial, 1, write(filler, times, end));
  end = write(text, kLeft ? 1 : 0, end);
  return {begin, static_cast<size_t>(end - begin)};
}

Text replace(Text text, Text from, Text to, std::string& out) {
  if (from.empty()) return text;
  const Needle needle = Needle::quick(from);
  size_t done = 0;
  for (size_t hit = 0; (hit = needle.find_in(text, done)) != Text::npos; done = hit + from.size()) {
    check_built_size(out.append(text, done, hit - done).append(to).size());
  }
  return done == 0 ? text : out.append(text, done);
}

Text translate(Text text, Text from, Text to, std::string& out) {
  const bool is_bytewise = is_ascii(from) && is_ascii(to);
  while (!text.empty()) {
    const Text character = text.substr(0, character_bytes(text[0]));
    text.remove_prefix(character.size());
    const size_t found = from.find(character);
    if (found == Text::npos) {
      out += character;
      continue;
    }
    const size_t offset = is_bytewise ? found : prefix_bytes(to, count_characters(from.substr(0, found)));
    if (offset < to.size()) out.append(to, offset, character_bytes(to[offset]));
  }
  return out;
}

Text overlay(Text text, Text replacement, int64_t position, int64_t count, std::string& out) {
  const auto offset_of = [&](Int128 characters) {
    return prefix_bytes(text, std::clamp<Int128>(characters, 0, text.size()));
  };
  const Int128 start = Int128{position} - 1;
  return out.append(text, 0, offset_of(start)).append(replacement).append(text, offset_of(start + count));
}

Text from_code_point(int32_t code_point, std::string& out) {
  if (!utf8proc_codepoint_valid(code_point)) {
    throw Error(ErrorKind::kInvalidInput, std::to_string(code_point) + " is not a Unicode code point");
  }
  append_character(code_point, out);
  return out;
}

}  // namespace

void register_edits(FunctionRegistry& registry) {
  constexpr Category kText = Category::kText;
  registry.define("lower", kText, "In lower case.").alias("lcase").add({kVarchar}, kVarchar, &lower_case);
  registry.define("upper", kText, "In upper case.").alias("ucase").add({kVarchar}, kVarchar, &upper_case);
  registry.define("reverse", kText, "The grapheme clusters in the opposite order.")
      .add({kVarchar}, kVarchar, &reverse);
  registry.define("nfc_normalize", kText, "In Unicode's normal form C.")
      .add({kVarchar}, kVarchar, +[](Text text, std::string& out) { return normalise(text, 0, out); });
  registry.define("strip_accents", kText, "Without accents and other marks.")
      .add(
          {kVarchar}, kVarchar,
          +[](Text text, std::string& out) { return normalise(text, UTF8PROC_STRIPMARK, out); });
  registry.define("repeat", kText, "The string, blob or list so many times over.")
      .add_fallible({kVarchar, kBigInt}, kVarchar, &repeat)
      .add_fallible({kBlob, kBigInt}, kBlob, &repeat);
  registry.define("lpad", kText, "Filled from the left, or cut, to so many characters.")
      .add_fallible({kVarchar, kInteger, kVarchar}, kVarchar, &pad<true>);
  registry.define("rpad", kText, "Filled from the right, or cut, to so many characters.")
      .add_fallible({kVarchar, kInteger, kVarchar}, kVarchar, &pad<false>);
  registry.define("replace", kText, "With each occurrence of the second string replaced by the third.")
      .add({kVarchar, kVarchar, kVarchar}, kVarchar, &replace);
  registry
      .define("translate", kText,
              "With each character of the second string replaced by its counterpart in the third.")
      .add({kVarchar, kVarchar, kVarchar}, kVarchar, &translate);
  registry.define("overlay", kText, "With the second string written over the characters from a position.")
      .add({kVarchar, kVarchar, kBigInt, kBigInt}, kVarchar, &overlay)
      .add(
          {kVarchar, kVarchar, kBigInt}, kVarchar,
          +[](Text text, Text replacement, int64_t position, std::string& out) {
            return overlay(text, replacement, position, static_cast<int64_t>(count_characters(replacement)),
                           out);
          });
  registry.define("chr", kText, "The character with the given code point.")
      .add_fallible({kInteger}, kVarchar, &from_code_point);
}

}  // namespace rabbet
