// Schemas and arrays as the C structures that their receiver owns.
#include "vector/arrow/export.h"

#include <algorithm>

#include "base/calendar.h"
#include "vector/arrow/format.h"

namespace rabbet {
namespace {

// The children of an exported schema or array. A receiver may move any of them out, and then owns it.
template <typename Node>
class Children {
 public:
  explicit Children(size_t count) : nodes_(count) {
    for (Node& node : nodes_) pointers_.push_back(&node);
  }
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;
  ~Children() {
    for (Node& node : nodes_) {
      if (node.release != nullptr) node.release(&node);
    }
  }

  Node& operator[](size_t index) { return nodes_[index]; }

  // Completes `out`, which from now on owns `owner` and with it these children.
  template <typename Owner>
  void hand_over(std::unique_ptr<Owner> owner, Node& out) {
    out.n_children = static_cast<int64_t>(nodes_.size());
    out.children = pointers_.data();
    out.private_data = owner.release();
    out.release = [](Node* node) {
      delete static_cast<Owner*>(node->private_data);
      node->release = nullptr;
    };
  }

 private:
  std::vector<Node> nodes_;
  std::vector<Node*> pointers_;
};

std::string format_of(const Type& type, const std::string& timezone, bool as_durations) {
  switch (type.id()) {
    case TypeId::kNull: return "n";
    case TypeId::kBoolean: return "b";
    case TypeId::kTinyInt: return "c";
    case TypeId::kSmallInt: return "s";
    case TypeId::kInteger: return "i";
    case TypeId::kBigInt: return "l";
    case TypeId::kHugeInt: return "d:38,0";
    case TypeId::kUTinyInt: return "C";
    case TypeId::kUSmallInt: return "S";
    case TypeId::kUInteger: return "I";
    case TypeId::kUBigInt: return "L";
    case TypeId::kDecimal:
      return "d:" + std::to_string(type.precision()) + "," + std::to_string(type.scale());
    case TypeId::kFloat: return "f";
    case TypeId::kDouble: return "g";
    case TypeId::kVarchar:
    case TypeId::kJson: return "u";
    case TypeId::kBlob: return "z";
    case TypeId::kUuid: return "w:16";
    case TypeId::kDate: return "tdD";
    case TypeId::kTime: return "ttu";
    case TypeId::kTimestampS: return "tss:";
    case TypeId::kTimestampMs: return "tsm:";
    case TypeId::kTimestamp: return "tsu:";
    case TypeId::kTimestampNs: return "tsn:";
    case TypeId::kTimestampTz: return "tsu:" + timezone;
    case TypeId::kInterval: return as_durations ? "tDu" : "tin";
    case TypeId::kList: return "+l";
    case TypeId::kStruct: return "+s";
    case TypeId::kMap: return "+m";
  }
  RABBET_UNREACHABLE();
}

bool is_tuple(const Type& type) {
  return type.id() == TypeId::kStruct && !type.fields().empty() &&
         std::ranges::all_of(type.fields(), &std::string::empty, &Field::name);
}

// A key and a value that name the type where its format does not.
std::pair<std::string_view, std::string_view> label_of(const Type& type) {
  if (type.id() == TypeId::kUuid) return {kArrowExtensionKey, "arrow.uuid"};
  if (type.id() == TypeId::kJson) return {kArrowExtensionKey, "arrow.json"};
  if (type.id() == TypeId::kHugeInt) return {kArrowTypeKey, "HUGEINT"};
  if (is_tuple(type)) return {kArrowTypeKey, "TUPLE"};
  return {};
}

// A count of pairs, then each text after its length.
std::string metadata_of(const Type& type) {
  const auto [key, value] = label_of(type);
  if (key.empty()) return {};
  std::string metadata;
  const auto add_count = [&](int32_t count) {
    metadata.append(reinterpret_cast<char*>(&count), sizeof(count));
  };
  add_count(1);
  for (const std::string_view text : {key, value}) {
    add_count(static_cast<int32_t>(text.size()));
    metadata += text;
  }
  return metadata;
}

void export_schema(const std::string& name, const Type& type, const std::string& timezone, bool as_durations,
                   ArrowSchema& out) {
  struct Owner {
    std::string name;
    std::string format;
    std::string metadata;
    Children<ArrowSchema> children;
  };
  const std::span<const Field> fields = type.fields();
  std::unique_ptr<Owner> owner(new Owner{name, format_of(type, timezone, as_durations), metadata_of(type),
                                         Children<ArrowSchema>(fields.size())});
  const std::string element_name = type.id() == TypeId::kMap ? "entries" : "item";
  const bool is_unnamed = is_tuple(type);  // Receivers keep only one field of each name.
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::string field_name = is_unnamed ? "v" + std::to_string(i + 1) : fields[i].name;
    export_schema(type.id() == TypeId::kStruct ? field_name : element_name, fields[i].type, timezone,
                  as_durations, owner->children[i]);
  }
  if (type.id() == TypeId::kMap) owner->children[0].flags = owner->children[0].children[0]->flags = 0;
  out = {.format = owner->format.c_str(),
         .name = owner->name.c_str(),
         .metadata = owner->metadata.empty() ? nullptr : owner->metadata.data(),
         .flags = ARROW_FLAG_NULLABLE};
  Children<ArrowSchema>& children = owner->children;
  children.hand_over(std::move(owner), out);
}

// Arrow's intervals are laid out as ours, but count nanoseconds.
Buffer intervals_as(const ArrowBuffers& array, bool as_durations) {
  const auto* valid = array.buffers[0].as<uint8_t>();
  Buffer out = Buffer::allocate(array.rows * (as_durations ? sizeof(int64_t) : sizeof(Interval)));
  for (int64_t row = 0; row < array.rows; ++row) {
    const bool is_valid = valid == nullptr || ((valid[row / 8] >> (row % 8)) & 1) != 0;
    const Interval interval = is_valid ? array.buffers[1].as<Interval>()[row] : Interval{};
    const Int128 wide = as_durations ? interval.length_micros() : Int128{interval.micros} * kNanosPerMicro;
    const auto count = static_cast<int64_t>(wide);
    if (count != wide) {
      throw Error(ErrorKind::kOutOfRange, std::string("an interval is too long to be counted in ") +
                                              (as_durations ? "microseconds" : "Arrow's nanoseconds"));
    }
    if (as_durations) {
      out.as<int64_t>()[row] = count;
    } else {
      out.as<Interval>()[row] = {interval.months, interval.days, count};
    }
  }
  return out;
}

}  // namespace

void export_arrow_fields(std::span<const Field> fields, const std::string& timezone, bool as_durations,
                         ArrowSchema& out) {
  export_schema("", Type::structure({fields.begin(), fields.end()}), timezone, as_durations, out);
}

void export_arrow_buffers(const ArrowBuffers& array, bool as_durations, ArrowArray& out) {
  constexpr size_t kMaxBuffers = 3;
  struct Owner {
    Children<ArrowArray> children;
    Buffer buffers[kMaxBuffers];
    const void* pointers[kMaxBuffers] = {};
  };
  if (array.holds_end_of_day) {
    throw Error(ErrorKind::kConversion, "Arrow and Python cannot hold the time 24:00:00")
        .hint("Cast the column to VARCHAR.");
  }
  std::unique_ptr<Owner> owner(new Owner{Children<ArrowArray>(array.children.size())});
  for (size_t i = 0; i < array.buffers.size(); ++i) {
    owner->buffers[i] =
        array.holds_intervals && i == 1 ? intervals_as(array, as_durations) : array.buffers[i];
    owner->pointers[i] = owner->buffers[i].as();
  }
  for (size_t i = 0; i < array.children.size(); ++i) {
    export_arrow_buffers(array.children[i], as_durations, owner->children[i]);
  }
  out = {.length = array.rows,
         .null_count = array.nulls,
         .n_buffers = static_cast<int64_t>(array.buffers.size()),
         .buffers = owner->pointers};
  Children<ArrowArray>& children = owner->children;
  children.hand_over(std::move(owner), out);
}

}  // namespace rabbet
