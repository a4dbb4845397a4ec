#include "base/block_heap.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <new>
#include <optional>
#include <span>

#include "base/bits.h"

namespace rabbet {
namespace {

constexpr size_t kPageUnits = BlockHeap::kPageBytes / BlockHeap::kUnitBytes;
constexpr size_t kRegionBytes = size_t{64} << 20;
// So many idle pages, or this share of all, may stay while the heap grows.
constexpr size_t kSparePages = 8;
constexpr size_t kSpareShare = 16;

struct Unmap {
  size_t bytes;

  void operator()(std::byte* address) const { munmap(address, bytes); }
};
using Mapping = std::unique_ptr<std::byte, Unmap>;

}  // namespace

// Consecutive pages, with a bit for each unit that is taken.
class BlockHeap::Region {
 public:
  struct Page {
    uint16_t taken_units = 0;
    bool is_resident = false;
    size_t longest_gap = SIZE_MAX;  // No gap that starts in this page is longer.

    [[nodiscard]] bool is_idle() const { return is_resident && taken_units == 0; }
  };

  // The mapping is a page longer than `bytes`, so that the pages can be aligned.
  Region(Mapping mapping, size_t bytes)
      : mapping_(std::move(mapping)),
        begin_(mapping_.get() + -reinterpret_cast<uintptr_t>(mapping_.get()) % kPageBytes),
        units_(bytes / kUnitBytes),
        taken_(units_ / 64),
        pages_(bytes / kPageBytes) {
    madvise(begin_, bytes, MADV_HUGEPAGE);
  }

  [[nodiscard]] std::byte* begin() const { return begin_; }
  [[nodiscard]] std::span<Page> pages() { return pages_; }

  std::optional<size_t> find_gap(size_t units) {
    if (units > longest_gap_) return std::nullopt;
    size_t longest = 0;
    for (size_t page = 0; page < pages_.size(); ++page) {
      if (const std::optional<size_t> first = find_gap_from(page, units)) return first;
      longest = std::max(longest, pages_[page].longest_gap);
    }
    longest_gap_ = longest;
    return std::nullopt;
  }

  // Takes units that are free, or frees units that are taken.
  void flip(size_t first, size_t units) {
    for_each_piece(first, units, 64, [&](size_t word, size_t offset, size_t count) {
      taken_[word] ^= ~uint64_t{0} >> (64 - count) << offset;
    });
  }
  // Units that have been freed may lengthen a gap that starts in an earlier page.
  void note_gap(size_t first, size_t units) {
    longest_gap_ = SIZE_MAX;
    for (size_t page = (first + units - 1) / kPageUnits;; --page) {
      pages_[page].longest_gap = SIZE_MAX;
      if (page == 0 || (page < first / kPageUnits && pages_[page].taken_units > 0)) return;
    }
  }

  // Calls `visit(page, count)` for each page that holds some of these units.
  template <typename Visit>
  void for_each_page(size_t first, size_t units, const Visit& visit) {
    for_each_piece(first, units, kPageUnits,
                   [&](size_t page, size_t /*offset*/, size_t count) { visit(pages_[page], count); });
  }

 private:
  template <typename Visit>
  static void for_each_piece(size_t first, size_t units, size_t piece_units, const Visit& visit) {
    for (const size_t end = first + units; first < end;) {
      const size_t count = std::min(end - first, piece_units - first % piece_units);
      visit(first / piece_units, first % piece_units, count);
      first += count;
    }
  }

  std::optional<size_t> find_gap_from(size_t page, size_t units) {
    if (units > pages_[page].longest_gap) return std::nullopt;
    const size_t page_end = (page + 1) * kPageUnits;
    size_t longest = 0;
    for (size_t begin = skip(true, page * kPageUnits, page_end); begin < page_end;) {
      const size_t end = skip(false, begin, std::min(begin + units, units_));
      if (end - begin == units) return begin;
      longest = std::max(longest, end - begin);
      // The later pages of this gap have less of it before them.
      for (size_t later = page + 1; later < end / kPageUnits; ++later) {
        pages_[later].longest_gap = end - later * kPageUnits;
      }
      begin = skip(true, end, page_end);
    }
    pages_[page].longest_gap = longest;
    return std::nullopt;
  }

  // Passes units that are taken, or units that are free, as far as `end`.
  [[nodiscard]] size_t skip(bool taken, size_t unit, size_t end) const {
    for (; unit < end; unit = (unit | 63) + 1) {
      const uint64_t others = (taken ? ~taken_[unit / 64] : taken_[unit / 64]) >> (unit % 64);
      if (others != 0) return std::min(end, unit + std::countr_zero(others));
    }
    return end;
  }

  Mapping mapping_;
  std::byte* begin_;
  size_t units_;
  std::vector<uint64_t> taken_;
  std::vector<Page> pages_;
  size_t longest_gap_ = SIZE_MAX;  // No gap is longer.
};

BlockHeap::BlockHeap() = default;
BlockHeap::~BlockHeap() = default;

BlockHeap::Region* BlockHeap::add_region(size_t bytes) try {
  bytes = std::max(kRegionBytes, round_up(bytes, kPageBytes));
  const size_t mapped = bytes + kPageBytes;
  void* address = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) return nullptr;
  Mapping mapping(static_cast<std::byte*>(address), {mapped});
  auto region = std::make_unique<Region>(std::move(mapping), bytes);
  const auto place = std::ranges::lower_bound(regions_, region->begin(), std::greater(), &Region::begin);
  return regions_.insert(place, std::move(region))->get();
} catch (const std::bad_alloc&) {
  return nullptr;
}

std::byte* BlockHeap::allocate(size_t bytes, Growth growth) {
  const size_t units = bytes / kUnitBytes;
  std::optional<size_t> first;
  const auto found = std::ranges::find_if(
      regions_, [&](const auto& each) { return (first = each->find_gap(units)).has_value(); });
  Region* region = first ? found->get() : growth == Growth::kAllowed ? add_region(bytes) : nullptr;
  if (region == nullptr) return nullptr;
  const size_t start = first.value_or(0);

  size_t new_pages = 0;
  region->for_each_page(start, units, [&](const Region::Page& page, size_t /*count*/) {
    new_pages += page.is_resident ? 0 : 1;
  });
  if (new_pages > 0 && growth == Growth::kForbidden) return nullptr;
  region->flip(start, units);
  region->for_each_page(start, units, [&](Region::Page& page, size_t count) {
    idle_pages_ -= page.is_idle() ? 1 : 0;
    page.taken_units += count;
    page.is_resident = true;
  });
  resident_pages_ += new_pages;

  const size_t spare = std::max(kSparePages, resident_pages_ / kSpareShare);
  if (new_pages > 0 && idle_pages_ > spare) release_idle(std::min(new_pages, idle_pages_ - spare));
  return region->begin() + start * kUnitBytes;
}

void BlockHeap::free(std::byte* block, size_t bytes) noexcept {
  Region& region = **std::ranges::lower_bound(regions_, block, std::greater(), &Region::begin);
  const size_t first = (block - region.begin()) / kUnitBytes;
  region.flip(first, bytes / kUnitBytes);
  region.note_gap(first, bytes / kUnitBytes);
  region.for_each_page(first, bytes / kUnitBytes, [&](Region::Page& page, size_t count) {
    page.taken_units -= count;
    idle_pages_ += page.is_idle() ? 1 : 0;
  });
}

void BlockHeap::trim(size_t spare_bytes) noexcept {
  if (const size_t spare = spare_bytes / kPageBytes; idle_pages_ > spare) release_idle(idle_pages_ - spare);
}

// From the end, where a block is least likely to go.
void BlockHeap::release_idle(size_t pages) noexcept {
  for (size_t r = regions_.size(); pages > 0 && r-- > 0;) {
    Region& region = *regions_[r];
    for (size_t p = region.pages().size(); pages > 0 && p-- > 0;) {
      if (!region.pages()[p].is_idle()) continue;
      madvise(region.begin() + p * kPageBytes, kPageBytes, MADV_DONTNEED);
      region.pages()[p].is_resident = false;
      --pages;
      --idle_pages_;
      --resident_pages_;
    }
    if (std::ranges::none_of(region.pages(), &Region::Page::is_resident)) {
      regions_.erase(regions_.begin() + static_cast<ptrdiff_t>(r));
    }
  }
}

}  // namespace rabbet
