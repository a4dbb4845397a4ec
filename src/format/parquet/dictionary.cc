#include "format/parquet/dictionary.h"

#include <array>

#include "format/parquet/encodings.h"
#include "format/parquet/kernels.h"
#include "vector/reshape.h"

namespace rabbet::parquet {
namespace {

constexpr size_t kSmallPageBytes = size_t{32} << 10;

}  // namespace

void Dictionary::load(Decompressor& decompressor, size_t end_row) {
  const size_t page_bytes = page_.header.uncompressed_bytes;
  size_t wanted = SIZE_MAX;
  if (page_bytes > kSmallPageBytes && end_row < size() * 3 / 4) {
    const size_t width = pages_.leaf().value_bytes;
    // Strings differ in length, so they get a margin.
    wanted = width > 0 ? end_row * width : (end_row + end_row / 8 + 16) * ceil_div(page_bytes, size());
  }
  if (page_.body && (!is_partial() || wanted <= wanted_bytes_)) return;
  wanted_bytes_ = page_.body ? SIZE_MAX : wanted;
  values_.reset();
  pages_.load(page_, decompressor, wanted_bytes_);
}

PlainValues& Dictionary::values(size_t entries_needed) {
  if (!values_) {
    if (page_.header.encoding != PageEncoding::kPlain &&
        page_.header.encoding != PageEncoding::kPlainDictionary) {
      fail_corrupt("its dictionary is not plain");
    }
    Buffer page = page_.body;
    if (page.size() <= kSmallPageBytes && !is_partial()) {
      memo_key_.emplace(page.as<char>(), page.size());
      // A small dictionary may be kept for long, and should not hold on to the block that it was read with.
      page = Buffer::allocate(page.size(), pages_.pool());
      memo_key_->copy(page.as<char>(), page.size());
    }
    const Leaf& leaf = pages_.leaf();
    values_.emplace(leaf, to_plain(leaf, PageEncoding::kPlain, std::move(page), size(), pages_.pool()),
                    size(), pages_.pool(),
                    is_partial() ? PlainValues::Extent::kPrefix : PlainValues::Extent::kWhole);
  }
  if (values_->size() >= entries_needed) return *values_;
  Decompressor decompressor;
  load(decompressor);
  decompressor.finish();
  return values(entries_needed);
}

uint32_t Dictionary::check(Rows codes) const {
  if (codes.empty()) return 0;
  const uint32_t highest = highest_code(codes.data(), codes.size());
  if (highest >= size()) fail_corrupt("a code is outside the dictionary");
  return highest;
}

Vector Dictionary::take(Rows codes) {
  return values(codes.empty() ? 0 : size_t{check(codes)} + 1).take(codes);
}

DictionaryPtr Dictionary::make_vector(bool with_null) {
  const Type& type = pages_.leaf().type;
  if (size() == 0 && with_null) return std::make_shared<const Vector>(flatten(Vector::nulls(type, 1)));
  Vector entries = values(size()).take(0, size(), pages_.pool());
  if (with_null) {
    // The NULL's slot repeats a value, which keeps the range tight.
    entries = concatenate(type, std::array{entries, entries.slice(0, 1)}, pages_.pool());
    entries.mutable_validity()[size()] = 0;
  }
  return std::make_shared<const Vector>(std::move(entries));
}

const DictionaryPtr& Dictionary::vector(bool with_null) {
  const auto suits = [&](const DictionaryPtr& vector) {
    return vector && (!with_null || vector->size() > size());
  };
  if (suits(vector_)) return vector_;
  values(size());
  if (memo_ == nullptr || !memo_key_) return vector_ = make_vector(with_null);
  if (memo_->leaf != &pages_.leaf() || memo_->entries != size() || memo_->page != *memo_key_ ||
      !suits(memo_->vector)) {
    *memo_ = {&pages_.leaf(), size(), *memo_key_, make_vector(with_null)};
  }
  return vector_ = memo_->vector;
}

}  // namespace rabbet::parquet
