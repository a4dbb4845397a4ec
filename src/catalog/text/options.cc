#include "catalog/text/options.h"

#include <algorithm>

#include "base/ascii.h"
#include "catalog/files/file_options.h"
#include "function/cast.h"

namespace rabbet {
namespace {

// Places in a chunk are counted in 32 bits.
constexpr size_t kMaxBytes = size_t{1} << 30;

}  // namespace

std::optional<Value> OptionReader::value(Names names) {
  known_.insert(known_.end(), names.begin(), names.end());
  std::optional<Value> found;
  for (const TableArgument& option : options_) {
    if (std::ranges::count(names, option.name) == 0) continue;
    if (found)
      throw Error(ErrorKind::kBind,
                  "the option " + quote(*names.begin()) + " of " + function_ + " is given twice");
    if (option.value.is_null()) refuse(option.name, "other than NULL");
    found = option.value;
  }
  return found;
}

std::optional<bool> OptionReader::flag(Names names) {
  const std::optional<Value> given = value(names);
  if (!given) return std::nullopt;
  const Value flag = cast_value(Value::text(spell(*given)), TypeId::kBoolean, true);
  if (flag.is_null()) refuse(*names.begin(), "true or false");
  return flag.as_bool();
}

std::optional<std::string> OptionReader::text(Names names) {
  const std::optional<Value> given = value(names);
  if (given && !given->type().is_text()) refuse(*names.begin(), "a string");
  return given ? std::optional(given->as_text()) : std::nullopt;
}

std::optional<std::vector<std::string>> OptionReader::texts(Names names) {
  const std::optional<Value> given = value(names);
  if (!given) return std::nullopt;
  std::vector<std::string> texts;
  for (const Value& each : given->type().id() == TypeId::kList ? given->children() : std::vector{*given}) {
    if (each.is_null() || !each.type().is_text()) refuse(*names.begin(), "a string or a list of strings");
    texts.push_back(each.as_text());
  }
  return texts;
}

std::optional<size_t> OptionReader::count(Names names, size_t min, size_t max) {
  const std::optional<Value> given = value(names);
  if (!given) return std::nullopt;
  if (!given->type().is_integral() || given->as_integer() < min || given->as_integer() > max) {
    refuse(*names.begin(), "a whole number from " + std::to_string(min) + " to " + std::to_string(max));
  }
  return static_cast<size_t>(given->as_integer());
}

std::optional<std::string> OptionReader::choice(Names names, Names choices) {
  const std::optional<Value> given = value(names);
  if (!given) return std::nullopt;
  std::string chosen = to_lower(spell(*given));
  if (std::ranges::count(choices, chosen) > 0) return chosen;
  std::string listed;
  for (const std::string_view each : choices)
    listed += (listed.empty() ? "one of '" : ", '") + std::string(each) + "'";
  refuse(*names.begin(), listed);
}

std::optional<std::vector<Field>> OptionReader::types(Names names, bool may_be_list) {
  const std::optional<Value> given = value(names);
  if (!given) return std::nullopt;
  const auto misuse = [&] {
    refuse(*names.begin(), "a struct of type names, as in {'id': 'BIGINT', 'zip': 'VARCHAR'}");
  };
  const bool is_struct = given->type().id() == TypeId::kStruct;
  if (!is_struct && !(may_be_list && given->type().id() == TypeId::kList)) misuse();
  std::vector<Field> fields;
  for (const Value& each : given->children()) {
    const std::string name = is_struct ? given->type().fields()[fields.size()].name : "";
    if (each.is_null() || !each.type().is_text() || (is_struct && name.empty())) misuse();
    fields.push_back({name, type_named(each.as_text())});
  }
  return fields;
}

void OptionReader::finish() const {
  for (const TableArgument& option : options_) {
    if (std::ranges::count(known_, option.name) > 0) continue;
    throw Error(ErrorKind::kBind, function_ + " has no option " + quote(option.name))
        .hint(suggest_closest(option.name, known_));
  }
}

void OptionReader::refuse(std::string_view name, const std::string& wanted) const {
  throw Error(ErrorKind::kBind, "the option " + quote(name) + " of " + function_ + " must be " + wanted);
}

std::string OptionReader::key() const {
  std::string key = function_;
  for (const TableArgument& option : options_) {
    const std::string text = spell(option.value);
    key +=
        " " + option.name + " " + option.value.type().name() + " " + std::to_string(text.size()) + ":" + text;
  }
  return key;
}

TextOptions read_text_options(OptionReader& options, OptionReader::Names max_record_names,
                              Spelling& spelling) {
  TextOptions result;
  result.encoding = to_lower(options.text({"encoding"}).value_or(""));
  if (result.encoding == "utf-8" || result.encoding == "utf8") result.encoding.clear();
  if (result.encoding == "latin-1") result.encoding = "latin1";
  // iconv takes a suffix such as //IGNORE as leave to drop characters.
  if (result.encoding.find('/') != std::string::npos)
    options.refuse("encoding", "the name of a character set");
  result.max_record_bytes = options.count(max_record_names, 1, kMaxBytes).value_or(result.max_record_bytes);
  result.block_bytes = options.count({"buffer_size"}, 1, kMaxBytes);
  result.ignore_errors = options.flag({"ignore_errors"}).value_or(false);
  if (const auto format = options.text({"dateformat", "date_format"})) spelling.set_date_format(*format);
  if (const auto format = options.text({"timestampformat", "timestamp_format"}))
    spelling.set_timestamp_format(*format);
  // Other engines need these. Here every row counts towards the types, and a file's first bytes tell its
  // codec.
  options.value({"sample_size"});
  options.choice({"compression"}, {"auto", "auto_detect", "none", "uncompressed", "gzip", "zstd"});
  return result;
}

}  // namespace rabbet
