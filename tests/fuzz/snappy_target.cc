// The input is a byte that picks the SIMD target, and then pages to decode side by side: each has a byte of
// flags and its Snappy data, and "PAGE" parts them. The decoder must agree with libsnappy on each.
#include <hwy/targets.h>
#include <snappy.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/buffer.h"
#include "format/parquet/snappy.h"
#include "fuzz/harness.h"
#include "fuzz/targets.h"

namespace rabbet::fuzz {
namespace {

constexpr uint8_t kMendsLength = 1;
constexpr uint8_t kHoldsWords = 2;
constexpr uint8_t kWantsPrefix = 4;  // The bits above say how much of the page.

// Puts the length that `tags` add up to in front of them. Without it, nearly every mutation would be refused.
std::string with_length(std::string_view tags) {
  uint64_t length = 0;
  for (std::string_view rest = tags; !rest.empty();) {
    const uint8_t tag = take_byte(rest);
    const uint8_t kind = tag & 3;
    uint64_t bytes = kind == 1 ? 4 + (tag >> 2 & 7) : 1 + (tag >> 2);
    if (kind == 0 && bytes > 60) {
      const uint64_t length_bytes = std::exchange(bytes, 1) - 60;
      for (uint64_t i = 0; i < length_bytes; ++i) bytes += uint64_t{take_byte(rest)} << (8 * i);
    }
    length += bytes;
    rest.remove_prefix(std::min<uint64_t>(rest.size(), kind == 0 ? bytes : 1 << (kind - 1)));
  }
  std::string page;
  for (; length >= 128; length >>= 7) page += static_cast<char>(length | 128);
  return page + static_cast<char>(length) + std::string(tags);
}

struct SnappyPage {
  Buffer input;
  Buffer output;
  std::optional<std::string> expected;
};

void require(bool holds, const char* fault) {
  if (!holds) throw Finding(fault);
}

void add_page(std::string_view bytes, std::vector<SnappyPage>& pages, std::vector<parquet::SnappyJob>& jobs) {
  const uint8_t flags = take_byte(bytes);
  const std::string stored = (flags & kMendsLength) != 0 ? with_length(bytes) : std::string(bytes);
  SnappyPage page = {Buffer::allocate(stored.size())};
  stored.copy(page.input.as<char>(), stored.size());
  if (snappy::IsValidCompressedBuffer(stored.data(), stored.size())) {
    snappy::Uncompress(stored.data(), stored.size(), &page.expected.emplace());
  }

  const std::span input(page.input.as(), stored.size());
  const std::optional<size_t> length = parquet::snappy_length(input);
  require(!page.expected || length == page.expected->size(), "the length of a sound page is wrong");
  if (!length) return;
  if (const std::optional<size_t> start = parquet::snappy_sole_literal(input, *length)) {
    require(page.expected == stored.substr(*start, *length), "a sole literal is wrong");
  }
  page.output = Buffer::zeroed((flags & kWantsPrefix) != 0 ? *length * (flags >> 3) / 32 : *length);
  jobs.push_back({.input = input,
                  .output = {page.output.as(), page.output.size()},
                  .is_prefix = page.output.size() < *length,
                  .holds_words = (flags & kHoldsWords) != 0});
  pages.push_back(std::move(page));
}

}  // namespace

void check_snappy(std::string_view input) {
  static const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  const int64_t target = targets[take_byte(input) % targets.size()];
  std::vector<SnappyPage> pages;
  std::vector<parquet::SnappyJob> jobs;
  constexpr std::string_view kSeparator = "PAGE";
  for (size_t begin = 0, end = 0; begin < input.size(); begin = end + kSeparator.size()) {
    end = std::min(input.find(kSeparator, begin), input.size());
    add_page(input.substr(begin, end - begin), pages, jobs);
  }

  hwy::SetSupportedTargetsForTest(target);
  parquet::snappy_decompress(jobs);
  hwy::SetSupportedTargetsForTest(0);
  for (size_t i = 0; i < jobs.size(); ++i) {
    const auto& [stored, output, expected] = pages[i];
    if (expected) {
      require(!jobs[i].failed, "a sound page is refused");
      require(expected->starts_with(std::string_view(output.as<char>(), output.size())),
              "a page decodes wrongly");
    } else {
      // The damage may lie past the prefix.
      require(jobs[i].failed || jobs[i].is_prefix, "a damaged page is accepted");
    }
  }
}

}  // namespace rabbet::fuzz
