#include "catalog/files/file_options.h"

#include "base/ascii.h"
#include "function/cast.h"
#include "sql/parser.h"
#include "sql/type_name.h"

namespace rabbet {
namespace {

// A name without an offset would stand for another instant in each time zone.
Type partition_type(const Value& name) {
  Type type = type_named(spell(name));
  if (!type.is_nested() && type.id() != TypeId::kTimestampTz) return type;
  throw Error(ErrorKind::kBind, "hive_types cannot give a column the type " + quote(spell(name)))
      .hint("Read it as VARCHAR, and cast that.");
}

std::vector<Field> partition_types(const Value& types) {
  if (types.is_null() || types.type().id() != TypeId::kStruct) {
    throw Error(ErrorKind::kBind, "hive_types takes a struct").hint("For example: {'month': 'INTEGER'}.");
  }
  std::vector<Field> fields;
  for (const Field& field : types.type().fields()) {
    fields.push_back({field.name, partition_type(types.children()[fields.size()])});
  }
  return fields;
}

}  // namespace

FileOptions FileOptions::parse(std::span<const TableArgument> options) {
  FileOptions parsed;
  for (const TableArgument& option : options) {
    const std::string name = to_lower(option.name);
    if (name == "filename") {
      const Value& value = option.value;
      const bool is_name = value.type().is_text() && !value.is_null() && !value.as_text().empty();
      if (is_name) parsed.filename = value.as_text();
      parsed.shows_filename = is_name || as_switch(option);
    } else if (name == "hive_partitioning") {
      parsed.hive_partitioning = as_switch(option);
    } else if (name == "hive_types_autocast") {
      parsed.infers_hive_types = as_switch(option);
    } else if (name == "hive_types") {
      parsed.hive_types = partition_types(option.value);
    } else if (name == "union_by_name") {
      as_switch(option);  // Columns always match by name.
    } else {
      parsed.of_format.push_back({name, option.value});
    }
  }
  return parsed;
}

Type type_named(const std::string& name) try {
  return bind_type(parse_type_name(name));
} catch (const Error& error) {
  // Its place is in `name`, not in the statement.
  throw Error(ErrorKind::kBind, quote(name) + " is not a type").hint(error.hint());
}

bool as_switch(const TableArgument& option) {
  const Value value =
      option.value.type().is_nested() ? Value() : cast_value(option.value, TypeId::kBoolean, true);
  if (value.is_null())
    throw Error(ErrorKind::kBind, "the option " + quote(option.name) + " takes true or false");
  return value.as_bool();
}

}  // namespace rabbet
