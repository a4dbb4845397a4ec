#include "format/json/shape.h"

#include <algorithm>

#include "vector/names.h"

namespace rabbet::json {

using enum TypeId;

namespace {

void make_map(Shape& shape) {
  Shape values;
  for (const Shape::Member& member : shape.members) values.merge(member.shape);
  shape.members = {{"", std::move(values)}};
  shape.member_by_key.clear();
  shape.is_map = true;
}

}  // namespace

Shape& Shape::member(std::string_view key, size_t max_members) {
  if (const auto found = member_by_key.find(key); found != member_by_key.end())
    return members[found->second].shape;
  if (!is_map && members.size() == max_members) make_map(*this);
  if (!is_map) {
    member_by_key.emplace(key, members.size());
    members.push_back({std::string(key), {}});
  }
  return members.back().shape;
}

void Shape::merge(const Shape& other, size_t max_members) {
  scalars |= other.scalars;
  strings |= other.strings;
  has_objects |= other.has_objects;
  if (other.is_map && !is_map) make_map(*this);
  for (const Member& each : other.members) member(each.key, max_members).merge(each.shape);
  if (other.element.empty()) return;
  element.resize(1);
  element.front().merge(other.element.front());
}

void Shape::sort_late_members(const Shape& sample) {
  const Shape none;
  if (!element.empty())
    element.front().sort_late_members(sample.element.empty() ? none : sample.element.front());
  const size_t early = is_map == sample.is_map ? sample.members.size() : 0;
  std::ranges::sort(std::span(members).subspan(early), {}, &Member::key);
  for (size_t i = 0; i < members.size(); ++i) {
    members[i].shape.sort_late_members(i < early ? sample.members[i].shape : none);
    if (!is_map && i >= early) member_by_key[members[i].key] = i;
  }
}

Type Shape::type(const Spelling& spelling) const {
  const int kinds =
      (scalars != 0 ? 1 : 0) + (strings != 0 ? 1 : 0) + (has_objects ? 1 : 0) + (element.empty() ? 0 : 1);
  if (kinds != 1) return kJson;
  if (strings != 0) return choose_reading(strings, spelling).type;
  if (scalars != 0) {
    const TypeId id = choose_reading(scalars, spelling).type;
    return id == kVarchar ? kJson : id;
  }
  if (!has_objects) return Type::list(element.front().type(spelling));
  if (is_map) return Type::map(kVarchar, members.front().shape.type(spelling));
  return members.empty() ? kJson : Type::structure(fields(spelling));
}

std::vector<Field> Shape::fields(const Spelling& spelling) const {
  std::vector<Field> fields;
  for (const Member& each : members) fields.push_back({each.key, each.shape.type(spelling)});
  make_names_distinct(fields);
  return fields;
}

}  // namespace rabbet::json
