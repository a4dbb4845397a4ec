// The built-in functions that stand in FROM.
#include <algorithm>

#include "base/ascii.h"
#include "catalog/catalog.h"
#include "catalog/file_tables.h"
#include "catalog/files/file_options.h"
#include "catalog/files/file_search.h"
#include "catalog/function_table.h"
#include "catalog/range_table.h"

namespace rabbet {
namespace {

TablePtr call_range(const std::string& name, std::span<const TableArgument> arguments,
                    const FunctionContext& context) {
  std::vector<Value> values;
  for (const TableArgument& argument : arguments) {
    if (!argument.name.empty()) throw Error(ErrorKind::kBind, name + " takes no named arguments");
    values.push_back(argument.value);
  }
  return make_range_table(name, values, context);
}

TablePtr read_files(const FileTables& files, const FileFormat& format,
                    std::span<const TableArgument> arguments) {
  const auto misuse = [&] {
    const std::string function = usual_function(format);
    const std::string extension(format.extensions.substr(0, format.extensions.find(' ')));
    return Error(ErrorKind::kBind,
                 function + " takes a path, a glob or a list of them, and then options by name")
        .hint("For example: " + function + "(['a" + extension + "', 'more/*" + extension +
              "'], filename = true).");
  };
  if (arguments.empty() || !arguments[0].name.empty() || arguments[0].value.is_null()) throw misuse();
  const std::span<const TableArgument> options = arguments.subspan(1);
  if (std::ranges::count(options, "", &TableArgument::name) != 0) throw misuse();
  const Value& paths = arguments[0].value;
  std::vector<std::string> patterns;
  for (const Value& path : paths.type().id() == TypeId::kList ? paths.children() : std::vector{paths}) {
    if (path.is_null() || !path.type().is_text()) throw misuse();
    patterns.push_back(path.as_text());
  }
  if (patterns.empty()) throw misuse();
  return files.open(patterns, &format, FileOptions::parse(options));
}

}  // namespace

TablePtr Catalog::call_table_function(std::string_view name, std::span<const TableArgument> arguments,
                                      const FunctionContext& context) const {
  const std::string key = to_lower(name);
  if (key == "range" || key == "generate_series") return call_range(key, arguments, context);
  if (const FileFormat* format = format_of_function(key))
    return read_files(*parts_.files, *format, arguments);
  if (key == "rabbet_functions") {
    if (!arguments.empty()) throw Error(ErrorKind::kBind, "rabbet_functions takes no arguments");
    return make_function_table();
  }
  throw Error(ErrorKind::kCatalog, "there is no table function " + quote(name))
      .hint(suggest_closest(name, table_function_names(*this)));
}

std::vector<std::string> table_function_names(const Catalog& catalog) {
  std::vector<std::string> names = catalog.macro_names();
  names.insert(names.end(), {"generate_series", "rabbet_functions", "range", "unnest"});
  for (const FileFormat& format : file_formats()) names.push_back(usual_function(format));
  return names;
}

}  // namespace rabbet
