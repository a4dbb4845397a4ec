#include "vector/arrow/format.h"

#include <algorithm>
#include <charconv>
#include <span>

#include "base/bits.h"
#include "base/calendar.h"
#include "base/error.h"
#include "vector/names.h"

namespace rabbet {
namespace {

using enum ArrowFormat::Layout;

constexpr size_t kMaxTypeDepth = 100;

struct PlainFormat {
  std::string_view name;
  ArrowFormat::Layout layout;
  TypeId type;
  size_t width = 0;
  int64_t factor = 1;
  int64_t divisor = 1;
};

constexpr PlainFormat kPlainFormats[] = {
    {"n", kNull, TypeId::kNull},
    {"b", kBits, TypeId::kBoolean},
    {"c", kIntegers, TypeId::kTinyInt, 1},
    {"s", kIntegers, TypeId::kSmallInt, 2},
    {"i", kIntegers, TypeId::kInteger, 4},
    {"l", kIntegers, TypeId::kBigInt, 8},
    {"C", kIntegers, TypeId::kUTinyInt, 1},
    {"S", kIntegers, TypeId::kUSmallInt, 2},
    {"I", kIntegers, TypeId::kUInteger, 4},
    {"L", kIntegers, TypeId::kUBigInt, 8},
    {"e", kReals, TypeId::kFloat, 2},
    {"f", kReals, TypeId::kFloat, 4},
    {"g", kReals, TypeId::kDouble, 8},
    {"u", kStrings, TypeId::kVarchar, 4},
    {"U", kStrings, TypeId::kVarchar, 8},
    {"vu", kStringViews, TypeId::kVarchar, 16},
    {"z", kStrings, TypeId::kBlob, 4},
    {"Z", kStrings, TypeId::kBlob, 8},
    {"vz", kStringViews, TypeId::kBlob, 16},
    {"tdD", kIntegers, TypeId::kDate, 4},
    {"tdm", kIntegers, TypeId::kDate, 8, 1, kMicrosPerDay / kMicrosPerMilli},
    {"tts", kIntegers, TypeId::kTime, 4, kMicrosPerSecond},
    {"ttm", kIntegers, TypeId::kTime, 4, kMicrosPerMilli},
    {"ttu", kIntegers, TypeId::kTime, 8},
    {"ttn", kIntegers, TypeId::kTime, 8, 1, kNanosPerMicro},
    {"tss:", kIntegers, TypeId::kTimestampS, 8},
    {"tsm:", kIntegers, TypeId::kTimestampMs, 8},
    {"tsu:", kIntegers, TypeId::kTimestamp, 8},
    {"tsn:", kIntegers, TypeId::kTimestampNs, 8},
    // With a zone after the colon.
    {"tss", kIntegers, TypeId::kTimestampTz, 8, kMicrosPerSecond},
    {"tsm", kIntegers, TypeId::kTimestampTz, 8, kMicrosPerMilli},
    {"tsu", kIntegers, TypeId::kTimestampTz, 8},
    {"tsn", kIntegers, TypeId::kTimestampTz, 8, 1, kNanosPerMicro},
    // Durations, which become intervals of so many microseconds.
    {"tDs", kIntegers, TypeId::kInterval, 8, kMicrosPerSecond},
    {"tDm", kIntegers, TypeId::kInterval, 8, kMicrosPerMilli},
    {"tDu", kIntegers, TypeId::kInterval, 8},
    {"tDn", kIntegers, TypeId::kInterval, 8, 1, kNanosPerMicro},
    {"tiM", kIntervals, TypeId::kInterval, 4},
    {"tiD", kIntervals, TypeId::kInterval, 8},
    {"tin", kIntervals, TypeId::kInterval, 16},
    {"+l", kLists, TypeId::kList, 4},
    {"+L", kLists, TypeId::kList, 8},
    {"+vl", kListViews, TypeId::kList, 4},
    {"+vL", kListViews, TypeId::kList, 8},
    {"+m", kLists, TypeId::kMap, 4},
    {"+s", kStruct, TypeId::kStruct},
    {"+r", kRuns, TypeId::kNull},
};

[[noreturn]] void refuse(std::string_view format) {
  throw Error(ErrorKind::kNotSupported, "no type matches the Arrow format " + quote(format));
}

// Those after the colon in "d:15,2", "d:15,2,64" or "w:16".
std::vector<int32_t> numbers_in(std::string_view format) {
  std::vector<int32_t> numbers;
  const char* end = format.data() + format.size();
  for (const char* at = format.data() + format.find(':'); at != end;) {
    const auto [next, error] = std::from_chars(at + 1, end, numbers.emplace_back());
    if (error != std::errc()) refuse(format);
    at = next;
  }
  return numbers;
}

// A count of pairs, and then each text after its length.
std::string_view metadata_value(const ArrowSchema& schema, std::string_view wanted) {
  if (schema.metadata == nullptr) return {};
  const char* next = schema.metadata + sizeof(int32_t);
  const auto read_text = [&] {
    const std::string_view text(next + sizeof(int32_t), load<int32_t>(next));
    next = text.end();
    return text;
  };
  for (auto pairs = load<int32_t>(schema.metadata); pairs > 0; --pairs) {
    const std::string_view key = read_text();
    const std::string_view value = read_text();
    if (key == wanted) return value;
  }
  return {};
}

// Arrow's scale may be negative, or more than the precision.
ArrowFormat decimal_format(std::string_view format) {
  const std::vector<int32_t> numbers = numbers_in(format);
  if (numbers.size() < 2) refuse(format);
  const int32_t bits = numbers.size() > 2 ? numbers[2] : 128;
  const int64_t zeros = std::max<int64_t>(-int64_t{numbers[1]}, 0);
  const int64_t precision = std::max<int64_t>(numbers[0] + zeros, numbers[1]);
  if (numbers[0] < 1 || precision > kMaxDecimalDigits ||
      (bits != 32 && bits != 64 && bits != 128 && bits != 256)) {
    refuse(format);
  }
  return {kIntegers, Type::decimal(precision, std::max(numbers[1], 0)), static_cast<size_t>(bits / 8),
          kPowersOfTen[zeros]};
}

// A nested type is left without its fields.
ArrowFormat own_format(std::string_view format) {
  for (const auto& [name, layout, type, width, factor, divisor] : kPlainFormats) {
    if (type == TypeId::kTimestampTz ? format.starts_with(name) : format == name) {
      return {layout, type, width, factor, divisor};
    }
  }
  if (format.starts_with("d:")) return decimal_format(format);
  const bool is_list = format.starts_with("+w:");
  if (!is_list && !format.starts_with("w:")) refuse(format);
  const int32_t width = numbers_in(format).front();
  if (width < 0) refuse(format);
  return {is_list ? kFixedLists : kFixedStrings, is_list ? TypeId::kList : TypeId::kBlob,
          static_cast<size_t>(width)};
}

void apply_metadata(const ArrowSchema& schema, ArrowFormat& format) {
  const std::string_view extension = metadata_value(schema, kArrowExtensionKey);
  if (extension == "arrow.json" && format.type == TypeId::kVarchar) format.type = TypeId::kJson;
  if (extension == "arrow.uuid" && format.layout == kFixedStrings && format.width == sizeof(Int128)) {
    format = {kUuids, TypeId::kUuid, sizeof(Int128)};
  }
  if (metadata_value(schema, kArrowTypeKey) == "HUGEINT" &&
      format.type == Type::decimal(kMaxDecimalDigits, 0)) {
    format.type = TypeId::kHugeInt;
  }
}

// Arrow allows any names, but SQL could not reach a field whose name another has in any letter case.
Type struct_type(const ArrowSchema& schema, std::vector<Field> fields) {
  if (metadata_value(schema, kArrowTypeKey) == "TUPLE") {
    for (Field& field : fields) field.name.clear();
  } else if (!std::ranges::all_of(fields, &std::string::empty, &Field::name)) {
    make_names_distinct(fields);
  }
  return Type::structure(std::move(fields));
}

ArrowFormat format_at_depth(const ArrowSchema& schema, size_t depth) {
  if (depth > kMaxTypeDepth)
    throw Error(ErrorKind::kNotSupported, "an Arrow type is nested more than 100 deep");
  ArrowFormat format = own_format(schema.format);
  if (schema.dictionary != nullptr) {
    if (!format.type.is_integral()) refuse(schema.format);
    const ArrowFormat entries = format_at_depth(*schema.dictionary, depth + 1);
    return {.layout = kDictionary, .type = entries.type, .children = {format, entries}};
  }
  std::vector<Field> fields;
  for (const ArrowSchema* child : std::span(schema.children, schema.n_children)) {
    format.children.push_back(format_at_depth(*child, depth + 1));
    fields.push_back({child->name != nullptr ? child->name : "", format.children.back().type});
  }
  const auto require = [&](bool condition) {
    if (!condition) refuse(schema.format);
  };
  if (format.layout == kRuns) {
    require(fields.size() == 2 && format.children[0].layout == kIntegers && fields[0].type.is_integral());
    format.type = fields[1].type;
  } else if (format.layout == kStruct) {
    require(!fields.empty());
    format.type = struct_type(schema, std::move(fields));
  } else if (format.type.id() == TypeId::kMap) {
    require(fields.size() == 1 && format.children[0].layout == kStruct &&
            fields[0].type.fields().size() == 2);
    format.type = Type::map(fields[0].type.fields()[0].type, fields[0].type.fields()[1].type);
    format.children[0].type = format.type.element();  // Producers name the fields as they like.
  } else if (format.type.id() == TypeId::kList) {
    require(fields.size() == 1);
    format.type = Type::list(fields[0].type);
  } else {
    apply_metadata(schema, format);
  }
  return format;
}

}  // namespace

ArrowFormat ArrowFormat::of(const ArrowSchema& schema) { return format_at_depth(schema, 0); }

size_t ArrowFormat::bytes_of(const ArrowArray& array) const {
  if (layout == kDictionary) return children[0].bytes_of(array) + children[1].bytes_of(*array.dictionary);
  size_t bytes = array.length * width + array.length / 8;
  if (layout == kStrings && array.length > 0) {
    const auto offset = [&](int64_t row) {
      const char* at = static_cast<const char*>(array.buffers[1]) + (array.offset + row) * width;
      return width == sizeof(int32_t) ? load<int32_t>(at) : load<int64_t>(at);
    };
    bytes += offset(array.length) - offset(0);
  }
  for (int64_t i = 0; layout == kStringViews && i + 3 < array.n_buffers; ++i) {
    bytes += load<int64_t>(static_cast<const int64_t*>(array.buffers[array.n_buffers - 1]) + i);
  }
  for (size_t i = 0; i < children.size(); ++i) bytes += children[i].bytes_of(*array.children[i]);
  return bytes;
}

}  // namespace rabbet
