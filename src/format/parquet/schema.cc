#include "format/parquet/schema.h"

#include <simdutf.h>

#include <unordered_set>

#include "base/ascii.h"
#include "base/error.h"
#include "base/limits.h"

namespace rabbet::parquet {
namespace {

using Kind = Annotation::Kind;
using Unit = Annotation::Unit;

constexpr int kMaxSchemaDepth = 100;  // Levels then fit a byte.

struct StorageForm {
  TypeId type;
  uint32_t value_bytes;
};

StorageForm form_of(const SchemaElement& element) {
  switch (*element.storage) {
    case Storage::kBoolean: return {TypeId::kBoolean, 1};
    case Storage::kInt32: return {TypeId::kInteger, 4};
    case Storage::kInt64: return {TypeId::kBigInt, 8};
    case Storage::kInt96: return {TypeId::kTimestamp, 12};
    case Storage::kFloat: return {TypeId::kFloat, 4};
    case Storage::kDouble: return {TypeId::kDouble, 8};
    case Storage::kByteArray: return {TypeId::kBlob, 0};
    case Storage::kFixedBytes:
      if (element.fixed_bytes <= 0 || element.fixed_bytes > INT32_MAX) break;
      return {TypeId::kBlob, static_cast<uint32_t>(element.fixed_bytes)};
  }
  fail_corrupt("column " + quote(element.name) + " has no valid physical type");
}

std::optional<Type> integer_type(const Annotation& annotation, Storage storage) {
  if (storage != (annotation.bits == 64 ? Storage::kInt64 : Storage::kInt32)) return std::nullopt;
  switch (annotation.bits) {
    case 8: return annotation.is_signed ? TypeId::kTinyInt : TypeId::kUTinyInt;
    case 16: return annotation.is_signed ? TypeId::kSmallInt : TypeId::kUSmallInt;
    case 32: return annotation.is_signed ? TypeId::kInteger : TypeId::kUInteger;
    case 64: return annotation.is_signed ? TypeId::kBigInt : TypeId::kUBigInt;
    default: return std::nullopt;
  }
}

Type decimal_type(const SchemaElement& element) {
  const int64_t precision = element.annotation.precision;
  const int64_t scale = element.annotation.scale;
  if (precision < 1 || scale < 0 || scale > precision) {
    fail_corrupt("decimal column " + quote(element.name) + " has no valid precision and scale");
  }
  if (precision > kMaxDecimalDigits) return TypeId::kDouble;
  return Type::decimal(static_cast<int>(precision), static_cast<int>(scale));
}

// Nothing if the annotation is unknown or does not suit the storage, which the format says to read past.
std::optional<Type> annotated_type(const SchemaElement& element) {
  const Annotation& annotation = element.annotation;
  const Storage storage = *element.storage;
  const bool is_bytes = storage == Storage::kByteArray || storage == Storage::kFixedBytes;
  const int64_t fixed_bytes = storage == Storage::kFixedBytes ? element.fixed_bytes : 0;
  const auto when = [](bool suits, TypeId type) { return suits ? std::optional<Type>(type) : std::nullopt; };
  switch (annotation.kind) {
    case Kind::kString: return when(is_bytes, TypeId::kVarchar);
    case Kind::kJson: return when(is_bytes, TypeId::kJson);
    case Kind::kUuid: return when(fixed_bytes == 16, TypeId::kUuid);
    case Kind::kFloat16: return when(fixed_bytes == 2, TypeId::kFloat);
    case Kind::kInterval: return when(fixed_bytes == 12, TypeId::kInterval);
    case Kind::kDate: return when(storage == Storage::kInt32, TypeId::kDate);
    case Kind::kNull: return when(storage == Storage::kInt32, TypeId::kInteger);
    case Kind::kInteger: return integer_type(annotation, storage);
    case Kind::kTime:
      return when(storage == (annotation.unit == Unit::kMillis ? Storage::kInt32 : Storage::kInt64),
                  TypeId::kTime);
    case Kind::kTimestamp:
      // No type has both nanoseconds and a zone, and it is the nanoseconds that keep values distinct.
      if (annotation.unit == Unit::kNanos) return when(storage == Storage::kInt64, TypeId::kTimestampNs);
      return when(storage == Storage::kInt64, annotation.is_utc ? TypeId::kTimestampTz : TypeId::kTimestamp);
    case Kind::kDecimal:
      if (is_bytes) return decimal_type(element);
      if (storage != Storage::kInt32 && storage != Storage::kInt64) return std::nullopt;
      if (annotation.precision > kMaxDecimalDigits) {
        fail_corrupt("column " + quote(element.name) + " has too many digits");
      }
      return decimal_type(element);
    default: return std::nullopt;
  }
}

// SQL names ignore case, so a name that repeats gets a number.
void make_names_distinct(std::vector<SchemaNode>& nodes) {
  std::unordered_set<std::string> taken;
  size_t repeats = 0;
  for (SchemaNode& node : nodes) {
    const std::string name = node.name;
    while (!taken.insert(to_lower(node.name)).second) node.name = name + "_" + std::to_string(++repeats);
  }
}

// Walks the elements, which list the tree depth first.
class SchemaConverter {
 public:
  explicit SchemaConverter(std::span<const SchemaElement> elements) : elements_(elements) {}

  Schema convert() {
    schema_.columns = fields(take(), {});
    if (!elements_.empty()) fail_corrupt("its schema has elements outside the tree");
    return std::move(schema_);
  }

 private:
  struct Place {
    std::string path;
    uint8_t definition = 0;
    uint8_t repetition = 0;
    int depth = 0;

    [[nodiscard]] Place below(const SchemaElement& element) const {
      if (depth >= kMaxSchemaDepth) {
        throw Error(ErrorKind::kNotSupported,
                    "its schema is nested more than " + std::to_string(kMaxSchemaDepth) + " levels deep");
      }
      constexpr size_t kMaxPathBytes = 1024;
      return {(path.empty() ? "" : path.substr(0, kMaxPathBytes) + ".") + std::string(element.name),
              static_cast<uint8_t>(definition + (element.repetition != Repetition::kRequired ? 1 : 0)),
              static_cast<uint8_t>(repetition + (element.repetition == Repetition::kRepeated ? 1 : 0)),
              depth + 1};
    }
  };

  const SchemaElement& take() {
    if (elements_.empty()) fail_corrupt("its schema ends early");
    const SchemaElement& element = elements_.front();
    if (!simdutf::validate_utf8(element.name.data(), element.name.size())) {
      fail_corrupt("a column's name is not UTF-8");
    }
    elements_ = elements_.subspan(1);
    return element;
  }

  std::vector<SchemaNode> fields(const SchemaElement& group, const Place& place) {
    std::vector<SchemaNode> nodes;
    for (uint32_t i = 0; i < group.children; ++i) nodes.push_back(field(place));
    make_names_distinct(nodes);
    return nodes;
  }

  // The next element. One that is repeated with no list around it is a list of itself.
  SchemaNode field(const Place& parent) {
    const SchemaElement& element = take();
    if (element.repetition > Repetition::kRepeated) {
      fail_corrupt("column " + quote(element.name) + " has no valid repetition");
    }
    SchemaNode node = value(element, parent.below(element));
    return element.repetition == Repetition::kRepeated ? list_of(element, parent, std::move(node)) : node;
  }

  // One occurrence of `element`, whose own levels `place` includes.
  SchemaNode value(const SchemaElement& element, const Place& place) {
    if (element.children == 0) return leaf(element, place);
    const bool wraps_repeated =
        element.children == 1 && !elements_.empty() && elements_.front().repetition == Repetition::kRepeated;
    if (wraps_repeated && element.annotation.kind == Kind::kList) return list(element, place);
    if (wraps_repeated && element.annotation.kind == Kind::kMap) return map(element, place);
    return structure(element, place);
  }

  SchemaNode leaf(const SchemaElement& element, const Place& place) {
    if (!element.storage) fail_corrupt("column " + quote(place.path) + " has neither a type nor fields");
    check_column_count(schema_.leaves.size() + 1, "it");
    const StorageForm form = form_of(element);
    const std::optional<Type> annotated = annotated_type(element);
    const Type type = annotated.value_or(form.type);
    schema_.leaves.push_back({place.path, type, *element.storage, form.value_bytes,
                              annotated ? element.annotation : Annotation{}, place.definition,
                              place.repetition, annotated || element.annotation.kind == Kind::kNone});
    return {std::string(element.name), type, place.definition, 0, schema_.leaves.size() - 1,
            schema_.leaves.size()};
  }

  SchemaNode structure(const SchemaElement& element, const Place& place) {
    std::vector<SchemaNode> children = fields(element, place);
    const size_t first_leaf = children.front().first_leaf;
    std::vector<Field> members;
    members.reserve(children.size());
    for (const SchemaNode& child : children) members.push_back({child.name, child.type});
    return {std::string(element.name),
            Type::structure(std::move(members)),
            place.definition,
            0,
            first_leaf,
            schema_.leaves.size(),
            std::move(children)};
  }

  static SchemaNode list_of(const SchemaElement& element, const Place& place, SchemaNode item) {
    SchemaNode node = {std::string(element.name), Type::list(item.type),
                       place.definition,          static_cast<uint8_t>(place.repetition + 1),
                       item.first_leaf,           item.end_leaf};
    node.children.push_back(std::move(item));
    return node;
  }

  // The repeated element is normally a wrapper around the item, but older writers made it the item itself.
  SchemaNode list(const SchemaElement& element, const Place& place) {
    const SchemaElement& repeated = take();
    const bool is_item = repeated.children != 1 || repeated.name == "array" ||
                         repeated.name == std::string(element.name) + "_tuple" ||
                         (!elements_.empty() && elements_.front().repetition == Repetition::kRepeated);
    return list_of(element, place,
                   is_item ? value(repeated, place.below(repeated)) : field(place.below(repeated)));
  }

  // A map without values is a list of its keys.
  SchemaNode map(const SchemaElement& element, const Place& place) {
    const SchemaElement& repeated = take();
    const Place inside = place.below(repeated);
    if (repeated.children == 1) return list_of(element, place, field(inside));
    if (repeated.children != 2) return list_of(element, place, value(repeated, inside));
    SchemaNode node = list_of(element, place, structure(repeated, inside));
    SchemaNode& entry = node.children.front();
    node.type = Type::map(entry.children[0].type, entry.children[1].type);
    entry.type = node.type.element();
    return node;
  }

  std::span<const SchemaElement> elements_;
  Schema schema_;
};

}  // namespace

Schema convert_schema(std::span<const SchemaElement> elements) {
  Schema schema = SchemaConverter(elements).convert();
  for (const SchemaNode& column : schema.columns) {
    if (!column.type.is_nested()) schema.leaves[column.first_leaf].is_column = true;
  }
  return schema;
}

}  // namespace rabbet::parquet
